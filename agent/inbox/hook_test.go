package inbox

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/hooktest"
)

func TestAnswersAreWhatTheClientTook(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		request, output string
		kind            Kind
		summary         string
		words           []string
	}{
		{"Bash", "allow", Permission, "Bash: touch x", []string{"allow"}},
		{"Bash", "deny", Permission, "Bash: touch x", []string{"deny", "Not that file"}},
		{"Bash.subagent", "allow", Permission, "Bash: touch sub1", []string{"1"}},
		{"AskUserQuestion", "answer_question", Question, "Which DB?", []string{"2"}},
		{"AskUserQuestion", "deny", Question, "Which DB?", []string{"deny", "Not that file"}},
		{"ExitPlanMode", "approve_plan", Plan, "Approve the plan: Plan", []string{"allow"}},
		{"ExitPlanMode", "deny", Plan, "Approve the plan: Plan", []string{"Not", "that", "file"}},
	} {
		t.Run(c.request+" "+c.output, func(t *testing.T) {
			r := start(t)
			ev := r.event("PermissionRequest." + c.request)
			hook := r.request(ev)
			ask := r.only()
			testrig.Equal(t, []any{ask.Kind, ask.Summary, ask.Slot, ask.Card, ask.Agent}, []any{c.kind, c.summary, 1, 7, ev.AgentType})
			testrig.Must(t, r.answer(ask.ID, c.words...))
			testrig.Equal(t, len(r.list()), 0)
			var got, want any
			testrig.Must(t, json.Unmarshal([]byte(hook.output()), &got))
			testrig.Must(t, json.Unmarshal(hooktest.Payload(t, "out."+c.output), &want))
			testrig.Equal(t, got, want)
			testrig.Equal(t, attention.Of(r.Slot.Slot).State == attention.NeedsYou, false)
			r.late(ask.ID, "deny")
		})
	}
}

func TestWhatEndsARequestElsewhere(t *testing.T) {
	t.Parallel()
	fire := func(name string) func(*rig, *waiting) {
		return func(r *rig, _ *waiting) { r.fire(r.event(name), time.Now()) }
	}
	for name, c := range map[string]struct {
		request string
		end     func(*rig, *waiting)
	}{
		"Yes, and the tool runs long": {"Bash", func(r *rig, _ *waiting) { r.Listed(claude.Busy, time.Now().Add(time.Millisecond)) }},
		"Yes, and the tool ended": {"Bash", func(r *rig, _ *waiting) {
			ev := r.call("Bash", `{"description": "test", "command": "touch x"}`)
			ev.Name = claude.PostToolUse
			r.fire(ev, time.Now())
		}},
		"No with feedback":   {"Bash", fire("PostToolBatch")},
		"Esc":                {"Bash", func(_ *rig, w *waiting) { w.stop() }},
		"a question":         {"AskUserQuestion", fire("PostToolUse.AskUserQuestion")},
		"a plan":             {"ExitPlanMode", fire("PostToolUse.ExitPlanMode")},
		"a subagent's tool":  {"Bash.subagent", fire("PostToolUse.Bash.subagent")},
		"a subagent's batch": {"Bash.subagent", fire("PostToolBatch.subagent")},
		"a subagent's end":   {"Bash.subagent", fire("SubagentStop.subagent")},
		"the session's end":  {"Bash.subagent", fire("SessionEnd.other")},
		"a killed client":    {"Bash", func(r *rig, _ *waiting) { r.Change(func(rec *session.Record) { rec.PID = 0 }) }},
		"a killed slot":      {"Bash", func(r *rig, _ *waiting) { r.Die() }},
		"a relaunch":         {"Bash", func(r *rig, _ *waiting) { r.Relaunch() }},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			hook := r.request(r.event("PermissionRequest." + c.request))
			c.end(r, hook)
			r.late(hook.ID, "1")
			testrig.Equal(t, hook.output(), "")
			testrig.Equal(t, len(r.list()), 0)
		})
	}
}

func TestOtherEventsLeaveARequestOpen(t *testing.T) {
	r := start(t)
	before := time.Now()
	main, sub := r.request(r.event("PermissionRequest.Bash")), r.request(r.event("PermissionRequest.Bash.subagent"))
	for name := range strings.FieldsSeq("PostToolUse.Bash Notification.permission_prompt UserPromptSubmit.typed SubagentStop.internal SessionStart.compact") {
		r.fire(r.event(name), time.Now())
	}
	r.fire(r.event("Stop"), before) // a slow hook of the turn before
	testrig.Equal(t, len(r.list()), 2)
	r.fire(r.event("Stop.subagent"), time.Now())
	testrig.Equal(t, main.output(), "")
	testrig.Equal(t, r.only().ID, sub.ID)
}

func TestAnAnswerNeverReachesALaterRequest(t *testing.T) {
	r := start(t)
	first := r.request(r.event("PermissionRequest.Bash"))
	first.stop()
	second := r.request(r.event("PermissionRequest.Bash"))
	r.late(first.ID, "allow")
	testrig.Equal(t, r.only().ID, second.ID)
	testrig.Equal(t, second.stop(), "")
}

func TestOneOfManyAnswersWins(t *testing.T) {
	r := start(t)
	hook := r.request(r.event("PermissionRequest.Bash"))
	var winners, winner atomic.Int32
	var all sync.WaitGroup
	for i := range int32(12) {
		all.Go(func() {
			if r.answer(hook.ID, fmt.Sprintf("reason %d.", i)) == nil {
				winners.Add(1)
				winner.Store(i)
			}
		})
	}
	all.Wait()
	testrig.Equal(t, winners.Load(), 1)
	testrig.Contains(t, hook.output(), fmt.Sprintf("reason %d.", winner.Load()))
}

func TestAnAnswerThatWasNotTakenIsTakenBack(t *testing.T) {
	r := start(t)
	d := desk{r.Slot.Slot, r.Rec}
	frozenHook, err := state.Acquire(d.waiter("frozen"))
	testrig.Must(t, err)
	testrig.Must(t, d.add(stored{Ask: Ask{ID: "frozen", Kind: Permission, Choices: []string{Allow}}}, ledger.Entry{Call: "Bash"}))
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = Answer(ctx, r.q, "frozen", Reply{Choice: Allow})
	fails(t, err, "was not sent")
	reply, err := d.take("frozen")
	testrig.Must(t, err)
	testrig.Equal(t, reply, nil)
	testrig.Equal(t, r.only().ID, "frozen")

	frozenHook.Release() // as by SIGKILL
	testrig.Equal(t, len(r.list()), 0)
	r.late("frozen", "allow")
}

func TestFollowingADialog(t *testing.T) {
	t.Parallel()
	asked := time.Now()
	type look struct {
		status     claude.Status
		since, now time.Duration // in milliseconds after the request
		want       presence
	}
	for name, c := range map[string]struct {
		subagent bool
		looks    []look
	}{
		"no list":              {false, []look{{"", 0, 60_000, there}}},
		"shown, then answered": {false, []look{{claude.Busy, -500, 1, unsure}, {claude.Waiting, 50, 60, there}, {claude.Busy, 90, 100, gone}}},
		"the previous dialog":  {false, []look{{claude.Waiting, -900, 1, there}, {claude.Busy, 10, 20, unsure}, {claude.Waiting, 30, 5000, there}}},
		"shown before it":      {false, []look{{claude.Waiting, -30, 1500, there}, {claude.Idle, 1600, 1610, gone}}},
		"answered unseen":      {false, []look{{claude.Busy, 20, 50, unsure}, {claude.Busy, 20, 1100, gone}}},
		"held back":            {true, []look{{claude.Busy, -500, 5000, there}, {claude.Busy, -500, 16_000, gone}}},
	} {
		d := dialog{asked: asked, subagent: c.subagent}
		for i, l := range c.looks {
			listed := claude.Activity{Status: l.status, Since: asked.Add(l.since * time.Millisecond)}
			if got := d.look(listed, asked.Add(l.now*time.Millisecond)); got != l.want {
				t.Errorf("%s, look %d: got %d, want %d", name, i, got, l.want)
			}
		}
	}
}

func TestStoredFormat(t *testing.T) {
	r := start(t)
	d := desk{r.Slot.Slot, r.Rec}
	other := r.slot(2).request(r.event("PermissionRequest.Bash"))
	testrig.Must(t, os.WriteFile(ledger.File(d.slot).Path, []byte(`{"version":2}`), 0o600))
	_, err := Await(t.Context(), d.slot, d.rec, r.event("PermissionRequest.Bash"))
	fails(t, err, "upgrade slotkit")
	asks, err := List(t.Context(), r.q)
	fails(t, err, "upgrade slotkit")
	testrig.Equal(t, asks[0].ID, other.ID)
	testrig.Must(t, r.answer(other.ID, "allow"))

	testrig.Must(t, os.WriteFile(ledger.File(d.slot).Path, []byte(`{"vers`), 0o600))
	for range 3 * keptClosed {
		id := aside.NewID()
		testrig.Must(t, d.add(stored{Ask: Ask{ID: id}}, ledger.Entry{}))
		testrig.Must(t, d.close(id, ledger.Answered))
	}
	files := func() int { entries, _ := os.ReadDir(r.Path("asks")); return len(entries) }
	testrig.Equal(t, files(), keptClosed+1)
	r.Relaunch()
	r.request(r.event("PermissionRequest.Bash"))
	testrig.Equal(t, files(), 2)
}
