package supervisor

import (
	"maps"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/spending"
	"github.com/slotkit/slotkit/internal/work"
)

// earlierSessions is the meter's entry for what the record has, and the meter has lost.
const earlierSessions = "earlier sessions"

// resetMeter readies the meter for a new card. A conversation that goes on brings its old total in dollars, while its
// tokens are counted from the launch.
func (s *slot) resetMeter(recalled work.Conversation) error {
	return s.Meter().Update(func(m *session.Meter) error {
		m.Costs = spending.Recalled(recalled.ID, recalled.Cost)
		m.Tokens = nil
		adoptMeter(m, s.driver)
		return nil
	})
}

// raiseMeter has the next session's cost add to the card's. The meter may lack what it held before it was damaged.
func (s *slot) raiseMeter(held session.Work) error {
	return s.Meter().Update(func(m *session.Meter) error {
		m.Costs = withMissing(m.Costs, held.Cost-m.Cost())
		m.Tokens = withMissing(m.Tokens, held.Tokens-m.TokenCount())
		adoptMeter(m, s.driver)
		return nil
	})
}

func withMissing[N int64 | float64](entries map[string]N, missing N) map[string]N {
	if missing <= 0 {
		return entries
	}
	raised := map[string]N{}
	maps.Copy(raised, entries)
	raised[earlierSessions] += missing
	return raised
}

// adoptMeter drops the usage limits that another agent has left, for which this one would otherwise pause.
func adoptMeter(m *session.Meter, d driver.Driver) {
	if !drivers.Wrote(d, m.Agent) {
		m.FiveHour = session.Limit{}
		m.Weekly = session.Limit{}
	}
	m.Agent = d.Profile().Kind
}
