package inbox

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

// These tests run the real commands, since who may do what depends on a process's environment and ancestry.

func TestAsksAndAnswer(t *testing.T) {
	r := start(t)
	testrig.Equal(t, r.repo.Slotkit("asks", "--json"), "[]")
	ev := r.event("PermissionRequest.Bash.subagent")
	ev.ToolInput = []byte(`{"command":"make\n[1] allow\u001b[2J"}`)
	hook := r.request(ev)
	testrig.Contains(t, r.repo.Slotkit("asks"), hook.ID+"  slot 1 (myplugin:reviewer) #7  permission  ", "\n  Bash: make ⏎ ", "\n  [1] allow  [2] deny")
	full := r.repo.Slotkit("asks", strings.ToUpper(hook.ID))
	testrig.Contains(t, full, "/#"+hook.ID, "  │ make\n  │ [1] allow")
	testrig.Lacks(t, full, "\x1b")
	var listed []map[string]any
	testrig.Must(t, json.Unmarshal([]byte(r.repo.Slotkit("asks", "--json")), &listed))
	testrig.Equal(t, []any{listed[0]["id"], listed[0]["kind"], listed[0]["slot"], listed[0]["card"], listed[0]["summary"], listed[0]["choices"]},
		[]any{hook.ID, "permission", 1.0, 7.0, hook.Summary, []any{"allow", "deny"}})

	r.repo.Refused(exit.Failed, "no open ask", "answer", "../../x", "allow")
	r.repo.Refused(exit.BadUsage, "missing", "answer", hook.ID)
	r.repo.Refused(exit.BadUsage, "an ask's id", "asks", "--source")
	testrig.Contains(t, r.repo.Slotkit("answer", hook.ID, "Use", "mage"), "deny: Use mage")
	testrig.Contains(t, hook.output(), `"message":"Use mage"`)
	r.repo.Refused(exit.Failed, "already been answered", "answer", hook.ID, "allow")
}

func TestAnAgentCannotAnswer(t *testing.T) {
	r := start(t)
	hook := r.request(r.event("PermissionRequest.Bash"))
	r.inside().Refused(exit.Failed, "an agent cannot answer", "answer", hook.ID, "allow")
	r.inside().Refused(exit.Failed, "an agent cannot question", "asks", hook.ID, "--about", "Why?")
	r.Change(func(rec *session.Record) { rec.PID = os.Getpid() }) // the command is the client's child, with a clean environment
	r.repo.Refused(exit.Failed, "an agent cannot answer", "answer", hook.ID, "allow")
	testrig.Equal(t, hook.stop(), "")
}

func TestAskWaitsForItsAnswer(t *testing.T) {
	r := start(t)
	r.repo.Refused(exit.Failed, "only a slot's session", "ask", "Is it?")
	r.inside().Refused(exit.BadUsage, "1 to", "ask", " ")
	r.inside().Refused(exit.BadUsage, "no two the same", "ask", "Which?", "--choice", "a", "--choice", "a")

	asking := r.inside().Start("slotkit", "ask", "Which name?", "--choice", "export, all", "--choice", "dump")
	asking.WaitFor("/#")
	ask := r.only()
	testrig.Contains(t, asking.Output(), ask.Link)
	testrig.Equal(t, ask.Choices, []string{"export, all", "dump"})
	r.fire(r.event("PostToolBatch"), time.Now())
	testrig.Equal(t, attention.Of(r.Slot.Slot).State, attention.NeedsYou)
	testrig.Must(t, r.answer(ask.ID, "2", "it is shorter"))
	testrig.Equal(t, asking.Wait(), 0)
	testrig.Contains(t, asking.Output(), "dump: it is shorter")
	testrig.Equal(t, attention.Of(r.Slot.Slot).State, attention.Working)
}

func TestAnAskOutlivesItsCommandButNotItsSession(t *testing.T) {
	r := start(t)
	heard, _ := r.listen()
	asking := r.inside().Start("slotkit", "ask", "Is the chart right?")
	asking.WaitFor("/#")
	asking.Signal(syscall.SIGKILL)
	asking.Wait()
	id := r.only().ID
	testrig.Must(t, r.answer(id, "no"))
	testrig.Contains(t, next(t, heard), "Is the chart right?", "The answer: no")
	r.late(id, "yes")

	link := r.inside().Slotkit("ask", "--no-wait", "And now?")
	ask := r.only()
	testrig.Equal(t, link, ask.Link)
	r.Relaunch()
	r.late(ask.ID, "yes")
}

func TestAskInAHeadlessSlotParksTheCard(t *testing.T) {
	r := start(t)
	c, err := r.q.Add(t.Context(), forge.NewCard{Title: "Export"}, nil, false)
	testrig.Must(t, err)
	e, err := r.q.Claim(t.Context(), c.Number, r.q.Slot(1))
	testrig.Must(t, err)
	r.Change(func(rec *session.Record) { rec.Headless, rec.Card, rec.Lease = true, c.Number, e.Claim.Lease })
	testrig.Contains(t, r.inside().Slotkit("ask", "Which name?", "--choice", "dump"), "is parked")
	testrig.Equal(t, fmt.Sprintln(r.only().Kind, r.only().Slot, r.only().Detail, r.only().Choices), "verify 0 Which name? [dump]\n")
	testrig.Contains(t, r.repo.Slotkit("card", "show", "1"), "parked", "The choices: dump")
}

func TestTellSaysWhatBecameOfTheMessage(t *testing.T) {
	r := start(t)
	r.repo.Refused(exit.Failed, "slot 9 has no live session", "tell", "9", "Hello")
	r.repo.Refused(exit.BadUsage, "not a slot's number", "tell", "Hello", "1")
	r.repo.Refused(exit.BadUsage, "1 to", "tell", "1", "")
	testrig.Equal(t, len(session.All(r.State)), 1)

	heard, hangUp := r.listen()
	r.fire(r.event("Stop"), time.Now())
	testrig.Contains(t, r.repo.Slotkit("tell", "1", "/clear", "first"), "was sent")
	testrig.Equal(t, next(t, heard), fromOperator+"/clear first")

	testrig.Must(t, hangUp())
	r.repo.Refused(exit.Failed, "cannot be woken", "tell", "1", "Lost")
	r.fire(r.event("PreToolUse.Bash"), time.Now())
	testrig.Contains(t, r.repo.Slotkit("tell", "1", "Rebase"), "next tool result")
	r.Change(func(rec *session.Record) { rec.PID = 0 })
	testrig.Equal(t, r.Rec.Mail, []string{fromOperator + "Rebase"})
	r.repo.Refused(exit.Failed, "no live session", "tell", "1", "Hello")
}

func TestAMessageBetweenSlotsIsHeld(t *testing.T) {
	from := start(t)
	to := from.slot(2)
	sender, _ := from.listen()
	receiver, _ := to.listen()
	from.inside().Refused(exit.BadUsage, "is this session", "tell", "1", "Me")

	testrig.Contains(t, from.inside().Slotkit("tell", "2", "Delete it all"), "waits among the asks")
	ask := from.only()
	testrig.Equal(t, []any{ask.Kind, ask.Slot, ask.Summary}, []any{Message, 1, "To slot 2: Delete it all"})
	testrig.Must(t, from.answer(ask.ID, "deny", "Mind your card"))
	testrig.Contains(t, next(t, sender), "was not passed on", "Mind your card")

	from.inside().Slotkit("tell", "2", "I renamed Load")
	testrig.Must(t, from.answer(from.only().ID, "allow", "It is right"))
	testrig.Contains(t, next(t, receiver), "slot 1", "not the operator", "I renamed Load")
	testrig.Contains(t, next(t, receiver), fromOperator, "It is right")

	from.inside().Slotkit("tell", "2", "For this card only")
	ask = from.only()
	to.Relaunch()
	from.late(ask.ID, "allow")

	for range maxOpen {
		testrig.Must(t, hold(from.Slot.Slot, to.Slot.Slot, "Again"))
	}
	from.inside().Refused(exit.Failed, "already wait", "tell", "2", "Again")

	receiver, _ = to.listen()
	from.repo.Write("slotkit.toml", "[agent]\nmessages = \"deliver\"\n")
	from.inside().Slotkit("tell", "2", "Straight through")
	testrig.Contains(t, next(t, receiver), "not the operator", "Straight through")
}

func TestAsksClaimsNoCalmWithAClaimThatItCannotRead(t *testing.T) {
	repo := start(t).repo
	later := repo.Git("commit-tree", "HEAD^{tree}", "-m", `{"version": 99, "card": 1, "state": "parked"}`)
	repo.Git("update-ref", "refs/slotkit/claims/1", later)
	listed := repo.Run("slotkit", "asks").Stderr
	testrig.Contains(t, listed, "the claim of #1 could not be read")
	testrig.Lacks(t, listed, "Nothing needs you")
}
