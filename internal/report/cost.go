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

// amount is a cost in US dollars, and in the tokens of the agents that report none.
type amount struct {
	dollars float64
	tokens  int64
}

func (s amount) plus(more amount) amount {
	return amount{s.dollars + more.dollars, s.tokens + more.tokens}
}

// rounded drops what adding floats leaves beyond a millionth of a dollar.
func (s amount) rounded() (dollars float64, tokens int64) {
	return math.Round(s.dollars*1e6) / 1e6, s.tokens
}

// cost is that of every tenure that worked in the period, and of this clone's sessions that had no card.
func (f facts) cost() (dollars float64, tokens int64) {
	var total amount
	for _, e := range f.entries {
		for _, tenure := range e.Claim.Tenures() {
			if f.within(f.endOfWork(e.Claim, tenure)) {
				total = total.plus(amount{tenure.Cost, tenure.Tokens}).plus(f.meters.unbooked(tenure))
			}
		}
	}
	for _, event := range f.events {
		if event.Kind == journal.Cost && event.Card == 0 {
			total = total.plus(amount{event.Cost, event.Tokens})
		}
	}
	return total.rounded()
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
type meters map[string]amount

func readMeters(clone state.Dir) meters {
	all := meters{}
	for _, slot := range session.All(clone) {
		if s, _ := work.Read(slot); s.Lease != "" { // the board has the error
			all[s.Lease] = amount{s.CostNow(), s.TokensNow()}
		}
	}
	return all
}

func (m meters) unbooked(tenure card.Tenure) amount {
	metered := m[tenure.Lease]
	return amount{max(0, metered.dollars-tenure.Cost), max(0, metered.tokens-tenure.Tokens)}
}

func (m meters) costOf(c card.Claim) (dollars float64, tokens int64) {
	total := amount{c.Cost(), c.Tokens()}
	for _, tenure := range c.History {
		total = total.plus(m.unbooked(tenure))
	}
	return total.rounded()
}

// CostOf is all that a card has cost, as a report's row has it.
func CostOf(c card.Claim, clone state.Dir) (dollars float64, tokens int64) {
	return readMeters(clone).costOf(c)
}
