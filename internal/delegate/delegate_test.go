package delegate

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/usagelimit"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// double is the real driver with a client that only answers as it is told. internal/e2e runs the real one.
type double struct {
	driver.Driver
	opinion driver.Opinion
	err     error
	calls   int
}

func (d *double) CanDelegate(context.Context, driver.Setup) error {
	d.calls++
	return d.err
}

func (d *double) Delegate(context.Context, driver.Assignment) (driver.Opinion, error) {
	d.calls++
	return d.opinion, d.err
}

type scene struct {
	ws    *workspace.Workspace
	own   *work.Session
	agent *double
}

func newScene(t *testing.T) scene {
	repo := testrig.New(t).Init("repo", "slotkit.toml", "agent.commands.codex = ['true']")
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, repo.Path("home"))
	}
	ws, err := workspace.Open(t.Context(), repo.Root)
	testrig.Must(t, err)
	return scene{ws, work.Of(session.Slot{N: 1, State: ws.State}, session.Record{Worktree: repo.Root}), &double{Driver: drivers.ForTasks()}}
}

func (s scene) run(t *testing.T, task Task) (string, error) {
	return Run(t.Context(), s.ws, s.own, s.agent, task)
}

func aTask() Task { return Task{Text: "Look", Timeout: time.Minute} }

func TestWhatIsRefusedStartsNoAgent(t *testing.T) {
	for want, spoil := range map[string]func(scene, *Task){
		"agent.delegate is off": func(s scene, _ *Task) { s.ws.Config.Agent.Delegate = false },
		"the task is empty":     func(_ scene, task *Task) { task.Text = " \n" },
		"over the limit":        func(_ scene, task *Task) { task.Text = strings.Repeat("x", MaxTask+1) },
		"above zero":            func(_ scene, task *Task) { task.Timeout = 0 },
		"at most 50m":           func(_ scene, task *Task) { task.Timeout = time.Hour },
		"only plans":            func(s scene, task *Task) { s.own.Planning, task.Write = true, true },
	} {
		s, task := newScene(t), aTask()
		spoil(s, &task)
		if _, err := s.run(t, task); err == nil || !strings.Contains(err.Error(), want) || s.agent.calls > 0 {
			t.Errorf("want %q, got %v after %d calls", want, err, s.agent.calls)
		}
	}
}

func TestEachTaskIsJournalledAndBooked(t *testing.T) {
	s := newScene(t)
	s.agent.opinion = driver.Opinion{Text: "\x1b[2Jx" + strings.Repeat("é", maxAnswer), Tokens: 70}
	for range 2 {
		answer, err := s.run(t, aTask())
		testrig.Must(t, err)
		testrig.Contains(t, answer, "é\n[The answer is cut here")
		testrig.Lacks(t, answer, "\x1b")
		testrig.Equal(t, len(answer) < maxAnswer+100, true)
	}
	meter, err := s.own.Slot.Meter().Read()
	testrig.Must(t, err)
	testrig.Equal(t, slices.Collect(maps.Values(meter.Tokens)), []int64{70, 70})
	events, err := journal.Read(s.ws.State)
	testrig.Must(t, err)
	testrig.Equal(t, len(events), 4)
	testrig.Contains(t, events[0].Text+events[1].Text, "a read-only task: Look", "answered (", "70 tokens")
}

func TestAFailureIsTheAgentsAlone(t *testing.T) {
	for cause, code := range map[driver.Cause]int{driver.Unavailable: exit.Failed, driver.AccountProblem: exit.NoAuth, driver.RateLimited: exit.Failed} {
		s := newScene(t)
		s.agent.err = errors.Join(context.DeadlineExceeded, driver.FailedError{Failure: driver.Failure{Cause: cause, Message: "No."}})
		_, err := s.run(t, aTask())
		testrig.Equal(t, exit.Code(err), code)
		testrig.Equal(t, card.IsTransient(err) || errors.Is(err, context.DeadlineExceeded), false)
		_, limited := usagelimit.At(config.Codex, time.Now())
		testrig.Equal(t, limited, cause == driver.RateLimited)
		_, othersLimited := usagelimit.At(config.Claude, time.Now())
		testrig.Equal(t, othersLimited, false)
		_, _ = s.run(t, aTask())
		testrig.Equal(t, s.agent.calls == 1, limited)
	}
}

func TestTheOfferStandsOnlyWhereATaskCouldRun(t *testing.T) {
	for name, c := range map[string]struct {
		change func(scene)
		kind   string
		stands bool
		probes int
	}{
		"set up":          {func(scene) {}, config.Claude, true, 1},
		"logged out":      {func(s scene) { s.agent.err = errors.New("no login") }, config.Claude, false, 1},
		"missing":         {func(s scene) { s.ws.Config.Agent.Commands[config.Codex] = []string{"gone"} }, config.Claude, false, 0},
		"turned off":      {func(s scene) { s.ws.Config.Agent.Delegate = false }, config.Claude, false, 0},
		"its own session": {func(scene) {}, config.Codex, false, 0},
	} {
		s := newScene(t)
		c.change(s)
		var offer Offer
		offer.Stands(t.Context(), s.ws, s.agent, c.kind)
		if got := offer.Stands(t.Context(), s.ws, s.agent, c.kind); got != c.stands || s.agent.calls != c.probes {
			t.Errorf("%s: %t after %d probes", name, got, s.agent.calls)
		}
	}
}
