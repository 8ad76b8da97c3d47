package attention

import (
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/hooktest"
)

type rig struct {
	*hooktest.Slot
	t   *testing.T
	now time.Time
}

func start(t *testing.T) *rig {
	t.Parallel()
	return &rig{hooktest.Start(t, state.Dir(t.TempDir()), 1), t, time.Now().Add(-30 * time.Second)}
}

// play takes steps that lie 10 ms apart: a captured event, or "list:STATUS" for a change in the client's list.
func (r *rig) play(steps string) Attention {
	r.t.Helper()
	for step := range strings.FieldsSeq(steps) {
		r.now = r.now.Add(10 * time.Millisecond)
		if status, ok := strings.CutPrefix(step, "list:"); ok {
			r.Listed(claude.Status(status), r.now)
			continue
		}
		ev := claude.Event{Name: claude.Notification, NotificationType: "auth_success"}
		if step != "token-refresh" {
			ev = hooktest.Event(r.t, step)
		}
		testrig.Must(r.t, Report(r.Slot.Slot, r.Rec, ev, r.now))
	}
	return Of(r.Slot.Slot)
}

func TestEventsAndTheClientsList(t *testing.T) {
	t.Parallel()
	const turn = "SessionStart.startup UserPromptSubmit.typed PreToolUse.Bash "
	const asking = turn + "PermissionRequest.Bash "
	for name, c := range map[string]struct {
		steps string
		want  State
	}{
		"nothing reported":            {"", Unknown},
		"started":                     {"SessionStart.startup", Idle},
		"resumed":                     {"SessionStart.resume", Idle},
		"prompted":                    {turn, Working},
		"a permission":                {asking, NeedsYou},
		"a question":                  {turn + "PermissionRequest.AskUserQuestion", NeedsYou},
		"the tool ran":                {asking + "Notification.permission_prompt PostToolUse.Bash", Working},
		"denied by a hook":            {asking + "PostToolBatch", Working},
		"stopped":                     {turn + "Stop", Idle},
		"exited":                      {turn + "SessionEnd.prompt_input_exit", Ended},
		"ended with a dialog open":    {asking + "list:waiting SessionEnd.other Notification.idle_prompt", Ended},
		"a token refresh":             {turn + "token-refresh", Working},
		"in the middle of /clear":     {turn + "Stop SessionEnd.clear", Idle},
		"after /clear":                {turn + "SessionEnd.clear SessionStart.clear", Idle},
		"compacted in a turn":         {turn + "SubagentStop.internal SessionStart.compact", Working},
		"compacted at rest":           {turn + "Stop SubagentStop.internal SessionStart.compact", Idle},
		"a shell in the background":   {turn + "Stop.shell list:idle Notification.idle_prompt", Working},
		"an agent in the background":  {turn + "Stop.subagent", Working},
		"a monitor":                   {turn + "Stop.monitor list:shell", Working},
		"a Stop that never came":      {turn + "Notification.idle_prompt", Idle},
		"a rate limit":                {turn + "StopFailure.rate_limit", Idle},
		"not logged in":               {turn + "StopFailure.authentication_failed list:idle Notification.idle_prompt", NeedsYou},
		"logged in again":             {turn + "StopFailure.authentication_failed UserPromptSubmit.typed", Working},
		"a dialog of the client's":    {turn + "Notification.agent_needs_input", NeedsYou},
		"a dialog with no event":      {turn + "list:waiting", NeedsYou},
		"Esc in a dialog":             {asking + "list:waiting list:idle", Idle},
		"Yes, and the tool runs long": {asking + "list:waiting Notification.permission_prompt list:busy", Working},
		"Esc in a tool":               {"list:busy " + turn + "list:idle", Idle},
		"an older list":               {"list:idle " + asking, NeedsYou},
		"a Stop that a hook refused":  {"list:busy " + turn + "Stop", Working},
		"a status from the future":    {turn + "list:dreaming", Working},
		"a subagent asks":             {turn + "PermissionRequest.Bash.subagent PostToolUse.Bash Stop.subagent", NeedsYou},
		"a subagent goes on":          {turn + "PermissionRequest.Bash.subagent Notification.permission_prompt PostToolUse.Bash.subagent", Working},
		"a subagent works on":         {asking + "PreToolUse.Bash.subagent SubagentStop.subagent", NeedsYou},
		"a subagent's end was lost":   {turn + "PermissionRequest.Bash.subagent Stop", Idle},
	} {
		t.Run(name, func(t *testing.T) { testrig.Equal(t, start(t).play(c.steps).State, c.want) })
	}
}

func TestSinceIsWhenTheStateBegan(t *testing.T) {
	r := start(t)
	r.play("SessionStart.startup UserPromptSubmit.typed")
	began := r.now
	testrig.Equal(t, r.play("PreToolUse.Bash PostToolUse.Bash").Since.Equal(began), true)
	r.play("Stop")
	began = r.now
	testrig.Equal(t, r.play("list:idle Notification.idle_prompt").Since.Equal(began), true)
}

func TestOnlyALiveSessionIsBelieved(t *testing.T) {
	r := start(t)
	testrig.Equal(t, Of(session.Slot{N: 2, State: r.State}).State, Unknown)
	r.play("PermissionRequest.Bash")
	old := r.Rec

	r.Relaunch()
	testrig.Equal(t, r.play("").State, Unknown)
	r.play("SessionStart.startup")
	testrig.Must(t, Report(r.Slot.Slot, old, hooktest.Event(t, "SessionEnd.other"), time.Now()))
	r.Listed(claude.Waiting, r.Rec.Started.Add(-time.Hour)) // left by a killed client that had the same pid
	testrig.Equal(t, r.play("").State, Idle)

	r.Change(func(rec *session.Record) { rec.PID = 0 })
	testrig.Equal(t, r.play("").State, Ended)
	r.Relaunch()
	r.play("PermissionRequest.Bash")
	r.Die()
	testrig.Equal(t, r.play("").State, Ended)
}

func TestNeedsWithoutAnEvent(t *testing.T) {
	r := start(t)
	r.Change(func(rec *session.Record) { rec.Reported, rec.Started = false, time.Now().Add(time.Hour) })
	testrig.Equal(t, r.play("").State, Unknown)
	r.Change(func(rec *session.Record) { rec.Started = time.Now().Add(-time.Minute) })
	testrig.Equal(t, r.play("").Cause, Terminal)

	r.Change(func(rec *session.Record) { rec.Reported, rec.Stalled = true, "I give up." })
	testrig.Equal(t, r.play("SessionStart.startup Stop").Cause, Stalled)
	testrig.Equal(t, r.play("UserPromptSubmit.typed").State, Working)

	testrig.Must(t, Raise(r.Slot.Slot, r.Rec, "a", "Look at the chart"))
	r.Listed(claude.Busy, time.Now().Add(time.Second))
	testrig.Equal(t, r.play("PostToolUse.Bash").Why, "Look at the chart")
	testrig.Must(t, Lower(r.Slot.Slot, r.Rec, "a"))
	testrig.Equal(t, r.play("").State, Working)

	testrig.Must(t, r.Status().Write(session.Status{Phase: session.Paused, NeedsYou: true, Detail: "Not logged in"}))
	testrig.Equal(t, r.play(""), needsYou(Terminal, "Not logged in"))
}

func TestAClockSetBackSilencesNothing(t *testing.T) {
	r := start(t)
	testrig.Must(t, Report(r.Slot.Slot, r.Rec, hooktest.Event(t, "Stop"), time.Now().Add(time.Hour)))
	testrig.Equal(t, r.play("PermissionRequest.Bash").State, NeedsYou)
}

func TestStoredFormat(t *testing.T) {
	r := start(t)
	path := fileOf(r.Slot.Slot).Path
	testrig.Must(t, os.WriteFile(path, []byte(`{"vers`), 0o600))
	testrig.Equal(t, r.play("").State, Unknown)
	testrig.Equal(t, r.play("Stop").State, Idle)

	testrig.Must(t, os.WriteFile(path, []byte(`{"version":2}`), 0o600))
	testrig.Contains(t, Report(r.Slot.Slot, r.Rec, hooktest.Event(t, "Stop"), time.Now()).Error(), "newer")
	testrig.Contains(t, r.play("").Why, "upgrade slotkit")
}

func TestTheOrderOfDeliveryDoesNotMatter(t *testing.T) {
	t.Parallel()
	var events []claude.Event
	for name := range strings.FieldsSeq(`SessionStart.startup SessionStart.compact SessionEnd.clear SessionEnd.other UserPromptSubmit.typed
		PermissionRequest.Bash PermissionRequest.Bash.subagent PostToolUse.Bash PostToolUse.Bash.subagent Stop Stop.shell SubagentStop.subagent
		Notification.idle_prompt Notification.permission_prompt StopFailure.authentication_failed`) {
		events = append(events, hooktest.Event(t, name))
	}
	began := time.Now().Add(-time.Minute)
	rapid.Check(t, func(t *rapid.T) {
		history := rapid.SliceOfN(rapid.SampledFrom(events), 1, 12).Draw(t, "history")
		after := func(order []int) State {
			r := reports{Marks: map[string]mark{}}
			for _, i := range order {
				if source, m := markOf(history[i].Translate()); m.State != "" {
					m.At = began.Add(time.Duration(i) * time.Second)
					r.put(source, m)
				}
			}
			return decide(session.Record{Reported: true}, r, claude.Activity{}, time.Now()).State
		}
		var inOrder []int
		for i := range history {
			inOrder = append(inOrder, i)
		}
		repeats := rapid.SliceOf(rapid.SampledFrom(inOrder)).Draw(t, "repeats")
		if got, want := after(rapid.Permutation(append(repeats, inOrder...)).Draw(t, "order")), after(inOrder); got != want {
			t.Fatalf("the state is %s, and in order it is %s", got, want)
		}
	})
}
