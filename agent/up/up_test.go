package up

import (
	"os"
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/herdrtest"
)

func TestMain(m *testing.M) {
	herdrtest.RunIfCommand()
	testrig.Main(m)
}

// pose makes a slot look as its process would leave it. With no phase, that process has ended.
func pose(t *testing.T, slot session.Slot, phase session.Phase, rec session.Record) {
	testrig.Must(t, slot.Record().Write(rec))
	if phase != "" {
		lock, err := slot.Lock()
		testrig.Must(t, err)
		t.Cleanup(lock.Release)
		testrig.Must(t, slot.Status().Write(session.Status{Phase: phase}))
	}
}

func TestAnotherSlotOpensOnlyWhenAllAreBusy(t *testing.T) {
	working := session.Record{Work: session.Work{Card: 7}}
	for name, test := range map[string]struct {
		phase session.Phase
		rec   session.Record
		room  bool
	}{
		"working":         {session.InSession, working, true},
		"asking":          {session.Asking, working, true},
		"a plain session": {session.InSession, session.Record{Plain: true}, true},
		"about to claim":  {session.InSession, session.Record{}, false},
		"about to end":    {session.InSession, session.Record{Work: session.Work{Card: 7, Settled: "handed-off"}}, false},
		"starting":        {session.Starting, working, false},
		"idle":            {session.Waiting, session.Record{}, false},
		"paused":          {session.Paused, working, false},
	} {
		t.Run(name, func(t *testing.T) {
			clone := state.Dir(t.TempDir())
			pose(t, session.Slot{N: 1, State: clone}, session.InSession, working)
			pose(t, session.Slot{N: 2, State: clone}, test.phase, test.rec)
			testrig.Equal(t, takeCensus(clone).hasRoom(3, []string{"claude"}), test.room)
			testrig.Equal(t, takeCensus(clone).hasRoom(2, []string{"claude"}), false)
		})
	}
}

func TestWhichAgentTheNextSlotRuns(t *testing.T) {
	clone := state.Dir(t.TempDir())
	both := []string{"claude", "codex"}
	fresh := session.Record{}
	working := session.Record{Work: session.Work{Card: 7}} // as an older release stored it, with no kind
	testrig.Equal(t, takeCensus(clone).kindFor(fresh, both), "claude")
	pose(t, session.Slot{N: 1, State: clone}, session.InSession, working)
	testrig.Equal(t, takeCensus(clone).kindFor(fresh, both), "codex")
	testrig.Equal(t, takeCensus(clone).kindFor(working, both), "claude")
	testrig.Equal(t, takeCensus(clone).kindFor(working, []string{"codex"}), "codex")

	second := session.Slot{N: 2, State: clone}
	pose(t, second, session.Paused, fresh)
	testrig.Must(t, second.Status().Write(session.Status{Phase: session.Paused, Agent: "codex"}))
	testrig.Equal(t, takeCensus(clone).hasRoom(3, []string{"codex"}), false)
	testrig.Equal(t, takeCensus(clone).hasRoom(3, both), true)
	testrig.Equal(t, takeCensus(clone).kindFor(fresh, []string{"codex", "claude"}), "claude")
}

func TestLoadHoldsBackAllButTheFirst(t *testing.T) {
	one := census{running: []int{1}}
	testrig.Equal(t, []bool{census{}.loadAllows(9, 0.75), one.loadAllows(0.74, 0.75), one.loadAllows(0.75, 0.75)}, []bool{true, true, false})
}

func TestWithoutAMultiplexerTheCommandsArePrinted(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo")
	testrig.Equal(t, r.Slotkit("up"), "slotkit slot 1\nslotkit slot 2\nslotkit slot 3")
	testrig.Equal(t, r.Slotkit("up", "--agent", "codex", "--agent", "claude"),
		"slotkit slot 1 --agent codex\nslotkit slot 2 --agent claude\nslotkit slot 3 --agent codex")
	r.Refused(2, `"codx" is not an agent`, "up", "--agent", "claude,codx")
	clone := state.Dir(r.Path("repo", ".git", "slotkit"))
	pose(t, session.Slot{N: 1, State: clone}, session.Waiting, session.Record{})
	pose(t, session.Slot{N: 2, State: clone}, "", session.Record{Work: session.Work{Card: 7, Kept: true}})
	pose(t, session.Slot{N: 5, State: clone}, "", session.Record{Work: session.Work{Card: 8}})
	testrig.Equal(t, r.Slotkit("up", "--max", "4"), "slotkit slot 5\nslotkit slot 3\nslotkit slot 4")
	r.Refused(0, "Enough slots are running", "up", "--max", "1")
	r.Refused(2, "from 1 to 99", "up", "--max", "0")
	r.Refused(2, "above 0", "up", "--load", "NaN")
	r.With("SLOTKIT_SLOT=1").Refused(1, "a terminal of your own", "up", "--stop")
}

func TestASlotInAPaneNamesTheCommandThatOpenedIt(t *testing.T) {
	t.Setenv(invoked.Env, "")
	t.Setenv("MAGEFILE_GOCMD", "")
	script, err := writeLauncher("/repo", session.Slot{N: 1, State: state.Dir(t.TempDir())}, "")
	testrig.Must(t, err)
	testrig.Contains(t, testrig.New(t).At("/").Read(script), "export SLOTKIT_COMMAND='slotkit'\n") // whatever the multiplexer's server holds
}

func TestAMultiplexerThatFails(t *testing.T) {
	t.Parallel()
	for tmux, want := range map[string]string{
		"echo no server running; exit 1": "(exit status 1: no server running): run `slotkit up` inside a live tmux session",
		// The slot writes its status, and exits.
		`mkdir -p .git/slotkit/slots/1; ` +
			`echo '{"version":1,"data":{"Since":"2999-01-01T00:00:00Z"}}' >.git/slotkit/slots/1/status.json`: "slot 1 ended 3 times within a minute",
	} {
		r := testrig.New(t).Init("repo").With("TMUX=double")
		testrig.Must(t, os.WriteFile(r.Path("bin", "tmux"), []byte("#!/bin/sh\n"+tmux+"\n"), 0o700))
		r.Slotkit("card", "add", "One")
		r.Refused(1, want, "up")
		testrig.Equal(t, r.Read(".git/slotkit/up/slot-1.sh"), "")
	}
}
