package statusline

import (
	"errors"
	"maps"
	"os"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/state"
)

// read takes the slot's record and meter, and books the report where it comes from the slot's own session. An earlier
// launch and a nested client inherit the same variables, and get neither.
func (v *view) read(slot session.Slot) error {
	record, err := slot.Record().Read()
	if err != nil || record.Launch != os.Getenv(session.EnvLaunch) || record.SessionID != v.in.SessionID {
		return err
	}
	v.record = record
	was, err := slot.Meter().Read()
	if err != nil && !errors.Is(err, state.ErrDamaged) { // which the update overwrites
		return err
	}
	v.meter = book(was, v.in, record)
	if same(was, v.meter) {
		return nil
	}
	return slot.Meter().Update(func(m *session.Meter) error {
		*m = book(*m, v.in, record)
		return nil
	})
}

// book returns the meter with a report added. Its total never falls. A session that is resumed after a crash counts
// from zero again under the same id, so a launch's first report sets aside what the client has forgotten. One that
// is recalled may start from what it cost in an earlier tenure, which is booked already.
func book(m session.Meter, in driver.Usage, record session.Record) session.Meter {
	costs := map[string]float64{}
	maps.Copy(costs, m.Costs)
	id, forgotten := in.SessionID, in.SessionID+" before "+record.Launch
	if _, seen := costs[forgotten]; !seen {
		costs[forgotten] = max(0, costs[id]-in.Cost)
		costs[id] = 0
		if record.Recalled {
			costs[forgotten] = -in.Cost
		}
	}
	costs[id] = max(costs[id], in.Cost)
	return session.Meter{Costs: costs, FiveHour: latest(m.FiveHour, in.Short), Weekly: latest(m.Weekly, in.Long)}
}

func latest(known session.Limit, reported driver.Limit) session.Limit {
	if reported.Resets.IsZero() {
		return known
	}
	return session.Limit(reported)
}

func same(a, b session.Meter) bool {
	return maps.Equal(a.Costs, b.Costs) && a.FiveHour == b.FiveHour && a.Weekly == b.Weekly
}
