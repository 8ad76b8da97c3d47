package card

import (
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/journal"
)

// What a claim tells of its card's past, the same in every clone.

// gaveUp starts the reason of a card that has used up its attempts, or has conflicted too often.
const gaveUp = "gave up after "

// Ending tells how a card that is done came to be so: merged or closed. It is empty for any other.
func (e Entry) Ending() Ending {
	switch {
	case e.State != Done:
		return ""
	case e.Claim.merged || !e.Closed:
		return endMerged
	}
	return endClosed
}

// IsMerged reports whether the card is done by a merge.
func (e Entry) IsMerged() bool { return e.Ending() == endMerged }

// Cost is all that the card has cost, in US dollars, whether or not it counts against its budget.
func (c Claim) Cost() float64 { return c.Spent().plus(c.Forgiven).minus(Usage{}).Cost }

// Tokens is all that the card has used of the agents that report no dollars, which Cost leaves out.
func (c Claim) Tokens() (total int64) {
	for _, tenure := range c.History {
		total += tenure.Tokens
	}
	return total
}

// Tenures is History, with what an older slotkit has dropped filled in as far as it can be.
func (c Claim) Tenures() []Tenure {
	tenures := make([]Tenure, len(c.History))
	for i := range tenures {
		tenures[i] = c.completedTenure(i)
	}
	return tenures
}

// Events is the card's log as a clone with no journal has it.
func (c Claim) Events() []journal.Event { return fillIn(nil, c) }

// HasFailed reports whether the card is parked because it has run out of attempts or of a budget.
func (c Claim) HasFailed(budget config.Budget) bool {
	limit := c.Allowance(budget).Limit
	overspent := limit > 0 && c.Spent().Time() >= limit || budget.Cost > 0 && c.Spent().Cost >= budget.Cost
	return c.State == Parked && c.Ask == nil && !c.isSplit() && (overspent || strings.HasPrefix(c.Reason, gaveUp))
}

// CameBack says when and why a card that is in the queue again left its last holder or landing. why is empty for any other,
// and for one that a person has dealt with since.
func (c Claim) CameBack() (at time.Time, why string) {
	if c.State != free || len(c.History) == 0 {
		return at, ""
	}
	last := c.completedTenure(len(c.History) - 1)
	switch {
	case last.Forgiven, last.Ending == endParked, last.Ending == endMerged, last.Ending == endClosed:
		return at, ""
	case last.Ending == endRevoked:
		return last.Ended, fmt.Sprintf("it was taken from %s", last.By)
	}
	return last.Ended, last.Outcome
}
