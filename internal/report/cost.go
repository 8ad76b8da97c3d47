package report

import (
	"cmp"
	"math"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/work"
)

// rounded drops what adding floats leaves beyond a millionth of a dollar.
func rounded(dollars float64) float64 { return math.Round(dollars*1e6) / 1e6 }

// cost is that of every tenure that worked in the period, and of this clone's sessions that had no card.
func (f facts) cost() (total float64) {
	for _, e := range f.entries {
		for _, tenure := range e.Claim.Tenures() {
			if f.within(f.endOfWork(e.Claim, tenure)) {
				total += tenure.Cost + f.meters.unbooked(tenure)
			}
		}
	}
	for _, event := range f.events {
		if event.Kind == journal.Cost && event.Card == 0 {
			total += event.Cost
		}
	}
	return rounded(total)
}

// endOfWork is the latest that a tenure can have been at work.
func (f facts) endOfWork(c card.Claim, tenure card.Tenure) time.Time {
	isOpen := tenure.Outcome == ""
	end := cmp.Or(tenure.HandedOff, tenure.Ended, f.until)
	switch worked := tenure.Started.Add(tenure.Time()); {
	case isOpen && c.Expired(f.until):
		return c.Expires
	case !isOpen && tenure.Slot == 0 && worked.Before(end): // an older slotkit has dropped its slot and its end
		return worked
	}
	return end
}

// meters is what this clone's slots have spent on their latest tenures, by lease. A claim has it only after a renewal or
// the session's end, which a killed slot leaves to whoever rescues it.
type meters map[string]float64

func readMeters(clone state.Dir) meters {
	spent := meters{}
	for _, slot := range session.All(clone) {
		if s, _ := work.Read(slot); s.Lease != "" { // the board has the error
			spent[s.Lease] = s.CostNow()
		}
	}
	return spent
}

func (m meters) unbooked(tenure card.Tenure) float64 { return max(0, m[tenure.Lease]-tenure.Cost) }

func (m meters) costOf(c card.Claim) float64 {
	total := c.Cost()
	for _, tenure := range c.History {
		total += m.unbooked(tenure)
	}
	return rounded(total)
}

// CostOf is all that a card has cost, as a report's row has it.
func CostOf(c card.Claim, clone state.Dir) float64 { return readMeters(clone).costOf(c) }
