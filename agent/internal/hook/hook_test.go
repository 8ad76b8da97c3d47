package hook_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/guard"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// running is a session at work on a card, whose lease no claim backs.
type running struct {
	*slottest.Slot
	repo *testrig.Repo
}

func start(t *testing.T) running {
	t.Parallel()
	repo := testrig.New(t).Init("app")
	slot := slottest.Start(repo, 1, session.Work{Card: 7, Title: "Retry uploads", Branch: "card/7-retry"})
	slot.Session.Base = "main"
	slot.Session.Guard = guard.Policy{Worktree: repo.Root, GitCommon: repo.Root + "/.git", Base: "main", Remote: "origin"}
	testrig.Must(t, slot.Record().Write(slot.Session))
	return running{slot, repo.With(slot.Env()...)}
}

// run returns all that the program printed, and its exit code.
func (r running) run(input string, args ...string) string {
	cmd := r.repo.Command("slotkit", args...)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.CombinedOutput()
	return fmt.Sprintf("%sexit %d", out, cmd.ProcessState.ExitCode())
}

func (r running) fire(event, tool, input string) string {
	return r.run(fmt.Sprintf(`{"hook_event_name": %q, "cwd": %q, "tool_name": %q, "tool_input": %s}`, event, r.repo.Root, tool, input), "hook")
}

func (r running) apply(event lifecycle.Event) {
	_, err := (&store.Session{Slot: r.Slot.Slot, Record: r.Session}).Apply(event)
	testrig.Must(r.repo.T, err)
}

const silence = "exit 0"

func TestEventsAreShownToTheOperator(t *testing.T) {
	r := start(t)
	for _, event := range []string{claude.PreToolUse, claude.PostToolUse, claude.PostToolUseFailure, claude.PostToolBatch} {
		r.Report(claude.Event{Name: claude.Stop})
		testrig.Equal(t, r.fire(event, "Bash", `{"command": "ls"}`), silence)
		testrig.Equal(t, attention.Of(r.Slot.Slot).State, attention.Working)
	}
	testrig.Equal(t, r.run(`{"hook_event_name": "Notification", "notification_type": "elicitation_dialog"}`, "hook"), silence)
	testrig.Equal(t, attention.Of(r.Slot.Slot).State, attention.NeedsYou)
}

func TestToolsAreGuarded(t *testing.T) {
	r := start(t)
	testrig.Contains(t, r.fire(claude.PreToolUse, "Bash", `{"command": "git push origin main"}`), `"deny"`, "pushes nothing but")
	testrig.Contains(t, r.fire(claude.PreToolUse, "Write", `{"file_path": ".git/config"}`), `"deny"`)
	testrig.Contains(t, r.fire(claude.PreToolUse, "Agent", `{"prompt": "Look"}`), `"run_in_background":false`)
}

func TestMailIsDeliveredOnce(t *testing.T) {
	r := start(t)
	r.apply(lifecycle.MailPosted{Message: "Use <b> & go on"})
	testrig.Contains(t, r.fire(claude.PostToolUse, "Read", "{}"), "Use <b> & go on")
	testrig.Equal(t, r.fire(claude.PostToolUse, "Read", "{}"), silence)
}

func TestAnAskClosesWhenItsToolHasRun(t *testing.T) {
	r := start(t)
	asked := r.Request("Bash", `{"command": "npm ci"}`)
	testrig.Eventually(t, "the ask", func() bool {
		l, _ := ledger.Read(r.Slot.Slot, r.Session.Launch)
		return len(l.Entries) == 1
	})
	r.fire(claude.PostToolUse, "Bash", `{"command":"npm ci"}`)
	l, err := ledger.Read(r.Slot.Slot, r.Session.Launch)
	testrig.Must(t, err)
	testrig.Equal(t, l.Entries[0].Outcome, ledger.InTerminal)
	testrig.Equal(t, <-asked, "null")
}

func TestStatuslineBooksTheCost(t *testing.T) {
	r := start(t)
	cost := `{"session_id": "session-1", "cost": {"total_cost_usd": %d}}`
	testrig.Contains(t, r.run(fmt.Sprintf(cost, 2), "statusline"), "#7 Retry uploads", "$2.00")
	testrig.Equal(t, r.run(fmt.Sprintf(cost, 3), "statusline", "--own"), silence)
	meter, err := r.Meter().Read()
	testrig.Must(t, err)
	testrig.Equal(t, meter.Cost(), 3.0)
}

func TestWhatCannotBeCheckedIsRefused(t *testing.T) {
	r := start(t)
	testrig.Contains(t, r.run("{", "hook"), "not a Claude Code event", "exit 1")
	testrig.Must(t, os.WriteFile(r.Record().Path, []byte("{"), 0o600))
	testrig.Contains(t, r.fire(claude.PreToolUse, "Bash", `{"command": "ls"}`), `"deny"`, "damaged")
	testrig.Must(t, os.RemoveAll(r.Path()))
	testrig.Contains(t, r.fire(claude.PreToolUse, "Bash", `{"command": "ls"}`), `"deny"`, "is gone")
}

// The slot ends such a session only at its next look, and a fast one could review, or hand off, before that.
func TestSessionAtALimitStartsNoMoreTools(t *testing.T) {
	r := start(t)
	r.apply(lifecycle.LimitReached{Halt: session.Halt{Why: "the day's budget was spent"}})
	for tool, input := range map[string]string{
		"Bash":  `{"command": "slotkit pr handoff"}`,
		"Write": `{"file_path": "roof.txt"}`,
		"Agent": `{"subagent_type": "slotkit:reviewer"}`,
	} {
		testrig.Contains(t, r.fire(claude.PreToolUse, tool, input), `"deny"`, "reached a limit")
	}
}

func TestEventsThatNeedTheCardSayWhatIsWrongWithIt(t *testing.T) {
	r := start(t)
	testrig.Contains(t, r.fire(claude.PreToolUse, "Bash", `{"command": "git push origin card/7-retry"}`), `"deny"`, "claim")
	testrig.Contains(t, r.fire(claude.PreToolUse, "Agent", `{"subagent_type": "slotkit:reviewer"}`), `"deny"`, "review")
	testrig.Contains(t, r.fire(claude.PostToolUse, claude.ExitPlanMode, "{}"), "spec", silence)
}

func TestStatuslineOverwritesADamagedMeter(t *testing.T) {
	r := start(t)
	testrig.Must(t, os.WriteFile(r.Meter().Path, []byte(`{"version":1,"da`), 0o600))
	testrig.Lacks(t, r.run(`{"session_id": "session-1", "cost": {"total_cost_usd": 2}}`, "statusline"), "damaged")
	meter, err := r.Meter().Read()
	testrig.Must(t, err)
	testrig.Equal(t, meter.Cost(), 2.0)
}
