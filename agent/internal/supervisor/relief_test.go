package supervisor

import (
	"slices"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/work"
)

func TestWhichSlotRelievesALimitedOne(t *testing.T) {
	const short, long = time.Minute, 5 * time.Hour
	for _, c := range []struct {
		name     string
		peer     peer
		wait     time.Duration
		planning bool
		want     bool
	}{
		{"one that waits", peer{agent: "claude", waiting: true}, short, false, true},
		{"a busy one, in a long limit", peer{agent: "claude"}, long, false, true},
		{"a busy one, in a short limit", peer{agent: "claude"}, short, false, false},
		{"one of the same agent", peer{agent: "codex", waiting: true}, long, false, false},
		{"one that is paused itself", peer{agent: "claude", waiting: true, paused: true}, long, false, false},
		{"one that is about to quit", peer{agent: "claude", leaving: true}, long, false, false},
		{"one whose label fits", peer{agent: "claude", labels: []string{"web"}}, long, false, true},
		{"one whose label does not", peer{agent: "claude", labels: []string{"api"}}, long, false, false},
		{"one that only plans, for a build", peer{agent: "claude", planning: true}, long, false, false},
		{"one that only plans, for a plan", peer{agent: "claude", planning: true}, long, true, true},
	} {
		hasLabels := func(wanted []string) bool { return slices.Equal(wanted, []string{"web"}) }
		if got := c.peer.canRelieve(stalledCard{agent: "codex", planning: c.planning, wait: c.wait, hasLabels: hasLabels}); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestTheMeterKeepsACardsTokensAndOnlyItsOwnAgentsLimits(t *testing.T) {
	s := &slot{Slot: session.Slot{N: 1, State: state.Dir(t.TempDir())}, driver: drivers.Of("codex")}
	full := session.Limit{Percent: 100, Resets: time.Unix(1<<32, 0).UTC()}
	read := func() []any {
		m, err := s.Meter().Read()
		testrig.Must(t, err)
		return []any{m.TokenCount(), m.Weekly}
	}
	testrig.Must(t, s.Meter().Update(func(m *session.Meter) error {
		*m = session.Meter{Agent: "codex", Tokens: map[string]int64{"a": 300}, Weekly: full}
		return nil
	}))

	testrig.Must(t, s.raiseMeter(session.Work{Tokens: 500})) // the meter has lost 200
	testrig.Must(t, s.raiseMeter(session.Work{Tokens: 500}))
	testrig.Equal(t, read(), []any{int64(500), full})

	s.driver = drivers.Default()
	testrig.Must(t, s.raiseMeter(session.Work{Tokens: 500}))
	testrig.Equal(t, read(), []any{int64(500), session.Limit{}})

	testrig.Must(t, s.resetMeter(work.Conversation{}))
	testrig.Equal(t, read(), []any{int64(0), session.Limit{}})
}
