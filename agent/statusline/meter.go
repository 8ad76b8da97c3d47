package statusline

import (
	"maps"
	"os"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/spending"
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
	if err != nil {
		return err
	}
	v.meter = book(was, v.in, record.Launch)
	if same(was, v.meter) {
		return nil
	}
	return slot.Meter().Update(func(m *session.Meter) error {
		*m = book(*m, v.in, record.Launch)
		return nil
	})
}

// book returns the meter with a report added.
func book(m session.Meter, in driver.Usage, launch string) session.Meter {
	m.Costs = spending.Book(m.Costs, in.SessionID, launch, in.Cost)
	m.FiveHour = latest(m.FiveHour, in.Short)
	m.Weekly = latest(m.Weekly, in.Long)
	return m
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
