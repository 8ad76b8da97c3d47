package board

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/pr"
)

// Slot is one row of the board.
type Slot struct {
	Slot      int             `json:"slot"`
	Host      string          `json:"host,omitempty"`  // set for a slot of another clone
	Agent     string          `json:"agent,omitempty"` // its kind, where that is known
	Attention attention.State `json:"attention"`
	State     string          `json:"state"` // the attention of a live session, else the slot's phase or "stopped"
	Since     time.Time       `json:"since,omitzero"`
	Why       string          `json:"why,omitempty"`
	Card      *int            `json:"card"`
	Title     string          `json:"title,omitempty"`
	Stage     string          `json:"stage,omitempty"`
	PR        int             `json:"pr,omitempty"`
	Cost      float64         `json:"cost_usd"`
	Tokens    int64           `json:"tokens,omitempty"` // of the agents that report no dollars
	Dead      bool            `json:"dead,omitempty"`   // it has stopped, but not in good order
}

const stopped = "stopped"

// isListed reports whether the slot has a row of its own, and is not just named among the stopped ones.
func (s Slot) isListed() bool { return s.State != stopped || s.Card != nil || s.Dead }

// hasOtherAgent reports whether a listed slot runs an agent other than the default.
func hasOtherAgent(slots []Slot) bool {
	return slices.ContainsFunc(slots, func(s Slot) bool { return s.isListed() && !drivers.IsDefault(s.Agent) })
}

func ownSlots(clone state.Dir, claims []card.Claim) (slots []Slot, err error) {
	slots = []Slot{}
	standing, err := trouble.List(clone)
	for _, slot := range session.All(clone) {
		row, readErr := ownSlot(slot, claims)
		slots = append(slots, markTroubled(row, standing))
		err = errors.Join(err, readErr)
	}
	return slots, err
}

func ownSlot(slot session.Slot, claims []card.Claim) (Slot, error) {
	need := attention.Of(slot)
	row := Slot{Slot: slot.N, Attention: need.State, State: string(need.State), Since: need.Since, Why: need.Why}
	rec, recErr := slot.Record().Read()
	meter, meterErr := slot.Meter().Read()
	status, statusErr := slot.Status().Read()
	latest, latestErr := timesheet.Read(slot.State, slot.N)
	row.Agent = status.Agent
	current := rec.PID != 0 || rec.Holds()
	switch {
	case !slot.Running():
		// A stopped slot's record is stale if someone else has claimed the card since.
		row.State = stopped
		current = rec.Holds() && slices.ContainsFunc(claims, func(c card.Claim) bool { return c.State == card.Working && c.Lease == rec.Lease })
		if death := latest.Death(); death != "" && (current || time.Since(latest.To) < lately) {
			row.Dead = true
			row.Since = latest.To
			row.Why = death
		}
	case need.State != attention.NeedsYou && rec.PID == 0 && status.Phase != "" && status.Phase != session.InSession:
		row.State = string(status.Phase)
		row.Since = status.Since
		row.Why = status.Detail
	}
	if current {
		row.Cost = max(rec.Cost, meter.Cost())
		row.Tokens = max(rec.Tokens, meter.TokenCount())
	}
	if current && rec.Card != 0 {
		row.Card = &rec.Card
		row.Title = rec.Title
		row.Stage = cmp.Or(rec.Settled, rec.Stage)
		row.PR = rec.PR
		if row.Stage == string(lifecycle.StageChecks) {
			row.Why = cmp.Or(row.Why, pr.Awaited(slot.State, rec.Card))
		}
	}
	return row, errors.Join(recErr, meterErr, statusErr, latestErr)
}

// otherSlots returns the slots of other clones. Only their claims are visible from here.
func otherSlots(me card.Owner, claims []card.Claim) (slots []Slot) {
	for _, c := range claims {
		if c.State != card.Working || c.Owner.Slot == 0 || c.Owner.Clone == me.Clone {
			continue
		}
		row := Slot{Slot: c.Owner.Slot, Host: cmp.Or(c.Owner.Host, "another machine"), Attention: attention.Working, Since: c.Since,
			Card: &c.Card, Title: cmp.Or(c.Title, c.Branch), PR: c.PR, Cost: c.Spent().Cost}
		for _, tenure := range c.History {
			row.Agent = tenure.Agent
			if !tenure.Forgiven {
				row.Tokens += tenure.Tokens
			}
		}
		if c.Expired(time.Now()) {
			row.Attention = attention.Unknown
			row.Since = c.Expires
			row.Why = "its lease ran out"
		} else if c.Waiting {
			row.Attention = attention.NeedsYou
		}
		row.State = string(row.Attention)
		slots = append(slots, row)
	}
	slices.SortStableFunc(slots, func(a, b Slot) int { return cmp.Or(cmp.Compare(a.Host, b.Host), a.Slot-b.Slot) })
	return slots
}
