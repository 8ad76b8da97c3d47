package systest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// fire is a script line that sends the hook an event as the session's client would, and keeps the answer in a file.
func fire(p slottest.Project, prefix string, ev claude.Event, answer string) string {
	raw, err := json.Marshal(ev)
	testrig.Must(p.T, err)
	p.Write("../"+answer+".sh", fmt.Sprintf("%s slotkit hook > %s <<'EOF'\n%s\nEOF\n", prefix, p.Path(answer), raw))
	return "run sh " + p.Path(answer+".sh")
}

func TestHookIsSilentOutsideASlot(t *testing.T) {
	p := project(t)
	p.Add("Mend the roof")
	hook := p.Command("slotkit", "hook")
	hook.Stdin = strings.NewReader(`{"hook_event_name":"UserPromptSubmit","prompt":"/slotkit:work-queue"}`)
	out, err := hook.CombinedOutput()
	testrig.Must(t, err)
	testrig.Equal(t, string(out), "")
	testrig.Equal(t, p.Card(1).State, "ready")
}

func TestSessionClaimsOnlyOnce(t *testing.T) {
	p := project(t)
	loop := claude.Event{Name: claude.UserPromptSubmit, Prompt: claude.LoopPrompt}
	p.Add("Mend the roof", "run echo slate > roof.txt", fire(p, "", loop, "again"), strings.Replace(fire(p, "", loop, "after"), "run", "late", 1))
	p.Add("Paint the door")
	p.Slotkit("slot", "--once")
	testrig.Contains(t, p.Read("../again"), "Card #1")
	testrig.Equal(t, p.Read("../after"), "")
	testrig.Equal(t, p.Card(2).Attempts, 0)
}

func TestOnlyTheLoopsPromptClaims(t *testing.T) {
	p := project(t)
	p.Configure(fmt.Sprintf(`agent.command = ["sh", "-c", "exec %s stand-in --plugin-dir $2 --settings $4 --session-id $6 -- 'please /slotkit:work-queue'", "sh"]`, testrig.Binary(t)))
	p.Add("Mend the roof")
	p.Terminal("slotkit", "slot").WaitFor("stand-in has no card")
	testrig.Equal(t, p.Card(1).State, "ready")
}

func TestEndSessionRefuses(t *testing.T) {
	p := project(t)
	p.Refused(1, "not a slot's session", "end-session")
	p.Add("Mend the roof", "run echo slate > roof.txt", "run slotkit end-session",
		"late CLAUDE_PID=$$ slotkit end-session", "late sh "+p.Path("earlier.sh"), "late sh "+p.Path("orphan.sh"))
	p.Write("../earlier.sh", "SLOTKIT_LAUNCH=earlier slotkit end-session")
	// It has the session's variables, but is no longer under the session's process.
	p.Write("../orphan.sh", fmt.Sprintf("(sh -c 'sleep 0.2; slotkit end-session; echo $? > %s' > %s 2>&1 &)\nuntil [ -s %[1]s ]; do sleep 0.1; done\n", p.Path("code"), p.Path("orphan")))
	out := p.Drain()
	testrig.Contains(t, out, "card #1 is not finished")
	testrig.Equal(t, strings.Count(out, "not the session that the slot started"), 2)
	testrig.Contains(t, p.Read("../orphan"), "not the session that the slot started")
	testrig.Equal(t, p.Card(1).State, "done")
}

func TestNestedClientChangesNothingButIsGuarded(t *testing.T) {
	p := project(t)
	stash := claude.Event{Name: claude.PreToolUse, ToolCall: claude.ToolCall{ToolName: "Bash", ToolInput: []byte(`{"command":"git stash"}`)}}
	p.Add("Mend the roof", "run echo slate > roof.txt", fire(p, "CLAUDE_PID=$$", claude.Event{Name: claude.SessionStart, SessionID: "nested"}, "start"),
		fire(p, "CLAUDE_PID=$$", claude.Event{Name: claude.Stop}, "stop"), fire(p, "CLAUDE_PID=$$", stash, "stash"),
		fire(p, "SLOTKIT_STATE="+p.Path("nowhere"), claude.Event{Name: claude.PreToolUse, ToolCall: claude.ToolCall{ToolName: "Read"}}, "unchecked"))
	p.Drain()
	testrig.Equal(t, p.Read("../start")+p.Read("../stop"), "")
	testrig.Lacks(t, p.Record(1).SessionID, "nested")
	testrig.Contains(t, p.Read("../stash"), `"deny"`)
	testrig.Contains(t, p.Read("../unchecked"), `"deny"`)
}

func TestStoppedSessionIsNudgedThenNeedsAPerson(t *testing.T) {
	p := project(t)
	p.Add("Mend the roof", "stall")
	term := p.Terminal("slotkit", "slot")
	testrig.Eventually(t, "the stall among the asks", func() bool { return strings.Contains(p.Slotkit("asks", "--json"), "I cannot decide.") })
	testrig.Equal(t, strings.Count(term.Output(), "Card #1 is not finished"), 2)
	testrig.Equal(t, p.Card(1).State, "working")
}

func TestLongBriefGoesInAFile(t *testing.T) {
	p := project(t)
	p.Slotkit("card", "add", "Mend the roof", "--body", strings.Repeat("Words. ", 2000)+"\n\n```stand-in\nrun echo end > roof.txt\n"+
		fire(p, "", claude.Event{Name: claude.SessionStart, Source: "compact"}, "again")+"\n```")
	p.Drain()
	testrig.Equal(t, p.Read("roof.txt"), "end\n")
	if again := p.Read("../again"); len(again) > claude.MaxContext || !strings.Contains(again, "Card #1") {
		t.Errorf("after compaction the session was given %d bytes: %.200s", len(again), again)
	}
}

func TestRevokedCardMovesWithItsWorkAndTheSessionIsTold(t *testing.T) {
	p := project(t)
	term := hanging(p)
	p.Slotkit("card", "revoke", "1", "--to", "2")
	term.WaitFor("was told")
	testrig.Contains(t, term.Output(), "revoked")
	term.Type("/exit\r")
	term.WaitFor("Waiting for a card.")
	p.Drain("2")
	workLanded(p)
}

func TestHeadlessSlotParksWhatNeedsAPersonAndDeniesPermissions(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	p.Add("Needs its plan approved")
	p.Slotkit("card", "add", "Asks", "--label", "plan:skip", "--body", "```stand-in\nask rm -r build\n```")
	p.Slotkit("card", "add", "Stalls", "--label", "plan:skip", "--body", "```stand-in\nstall\n```")
	p.Drain("--headless")
	testrig.Equal(t, p.Card(2).State, "done")
	testrig.Lacks(t, p.Slotkit("status"), "away")
	testrig.Equal(t, fmt.Sprint(p.AwaitAsk(3).Kind, " ", p.Card(3).Attempts), "stalled 0")
	for number, why := range map[int]string{1: "slotkit plan approve 1", 3: "I cannot decide."} {
		card := p.Card(number)
		testrig.Equal(t, card.State, "parked")
		testrig.Contains(t, card.Text, why)
	}
	p.Slotkit("plan", "approve", "1")
	p.Drain("--headless")
	testrig.Equal(t, p.Card(1).State, "done")
}

func TestSessionPushesItsOwnBranchOnlyWhileItHoldsTheClaim(t *testing.T) {
	p := project(t, `cards.lease = "10h"`)
	origin, push := p.Publish(), "git push -q origin HEAD:card/1-mend-the-roof"
	p.Write("../revoke.sh", fmt.Sprintf("cd %s && env -u SLOTKIT_SLOT slotkit card revoke 1", p.Clone("other").Root))
	p.Add("Mend the roof", "run git commit -q --allow-empty -m Held && "+push, "run git push origin HEAD", "run git push origin main:card/1-mend-the-roof",
		"run git push --no-verify origin card/1-mend-the-roof", "run sh "+p.Path("revoke.sh"), "run git commit -q --allow-empty -m Lost && "+push, "hang")
	slot := p.Start("slotkit", "slot")
	slot.WaitFor("stand-in hangs")
	testrig.Equal(t, strings.Count(slot.Output(), "slotkit refuses this"), 4)
	testrig.Equal(t, origin.Git("log", "-1", "--format=%s", "card/1-mend-the-roof"), "Held")
}

func TestSessionThatWaitsForAServerIsNudgedThenNeedsAPerson(t *testing.T) {
	p := project(t, `gate.timeout = "1s"`)
	p.Add("Mend the roof", "doze")
	term := p.Terminal("slotkit", "slot")
	testrig.Eventually(t, "the stall among the asks", func() bool { return strings.Contains(p.Slotkit("asks", "--json"), `"stalled"`) })
	testrig.Equal(t, strings.Count(term.Output(), "Card #1 is not finished"), 2)
}

func TestCardRevokedWhileThePersonIsAskedMovesOn(t *testing.T) {
	p := project(t)
	term := hanging(p)
	term.Type("/exit\r")
	term.WaitFor(question)
	p.Slotkit("card", "revoke", "1")
	workLanded(p)
}

func TestKilledPromptHookLeavesNoClaimBehind(t *testing.T) {
	p := project(t, "cards.max_attempts = 1")
	p.Add("Mend the roof")
	// The hook is killed once, by the git with which it checks the card's branch out.
	real, err := os.Readlink(p.Path("bin", "git"))
	testrig.Must(t, errors.Join(err, os.Remove(p.Path("bin", "git"))))
	testrig.Must(t, os.WriteFile(p.Path("bin", "git"), fmt.Appendf(nil, "#!/bin/sh\ncase \"$*\" in *'%s'*) mkdir %s 2> /dev/null && kill -9 $PPID && exit 1;; esac\nexec %s \"$@\"\n", checkOutOfCard, p.Path("killed"), real), 0o700))
	testrig.Contains(t, p.Drain(), "the prompt hook was killed")
	testrig.Equal(t, p.Card(1).State, "done")
}
