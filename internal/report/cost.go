package report

import (
	"cmp"
	"math"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/journal"
)

// rounded drops what adding floats leaves beyond a millionth of a dollar.
func rounded(dollars float64) float64 { return math.Round(dollars*1e6) / 1e6 }

// cost is that of every tenure that worked in the period, and of this clone's sessions that had no card.
func (f facts) cost() (total float64) {
	for _, e := range f.entries {
		for _, tenure := range e.Claim.Tenures() {
			if f.within(f.endOfWork(e.Claim, tenure)) {
				total += tenure.Cost
			}
		}
		total += f.unbooked(e.Claim)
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

// CostOf is all that a card has cost, as a report's row has it.
func CostOf(c card.Claim, b board.Board, me card.Owner) float64 {
	return rounded(c.Cost() + facts{board: b, me: me}.unbooked(c))
}

// unbooked is what a slot of this clone has spent on a card since it last wrote to the claim.
func (f facts) unbooked(c card.Claim) float64 {
	slot, isOwn := f.ownHolder(c)
	if !isOwn || len(c.History) == 0 {
		return 0
	}
	return max(0, slot.Cost-c.History[len(c.History)-1].Cost)
}
