package inbox

import (
	"context"
	"slices"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/state"
)

// A session whose card is closed, parked or revoked lives on for a while, and nothing may be allowed to it meanwhile. Its
// slot takes a second or two to notice, so until then the claim decides.

// hasLostCard reports whether the slot has noticed that the session's card was taken from it.
func hasLostCard(rec session.Record) bool { return lifecycle.Settlement(rec.Settled) == lifecycle.Lost }

// withdrawal says why a session's asks no longer count, or is "". c is its card's claim, which is blank once the card is
// closed. A session that has handed its card off, or let it go by itself, keeps its asks.
func withdrawal(rec session.Record, c card.Claim) ledger.Outcome {
	isOwn := c.Lease == rec.Lease && (c.State == card.Working || c.State == card.HandedOff || c.Ask != nil)
	isTaken := rec.Holds() && rec.Lease != "" && c.Err() == nil && !isOwn
	switch {
	case !isTaken && !hasLostCard(rec):
		return ""
	case isOwn, c.Err() != nil:
		return ledger.Withdrawn
	case c.State == card.Parked:
		return "its card was parked"
	case len(c.History) == 0:
		return "its card was closed"
	}
	return ledger.Withdrawn
}

// withdrawal is that of the desk's session, by the claim as last fetched.
func (d desk) withdrawal(ctx context.Context, q *card.Queue) ledger.Outcome {
	if d.rec.Card == 0 {
		return ""
	}
	c, err := q.ClaimOf(ctx, d.rec.Card)
	if err != nil { // the slot still notices
		return ""
	}
	return withdrawal(d.rec, c)
}

// isOfSession is false for the question of a slot whose session has ended. That waits whatever becomes of the card.
func (d desk) isOfSession(ask Ask) bool { return ask.Kind != Terminal || d.rec.PID != 0 }

// DropWithdrawn removes the asks of the sessions whose cards were closed, parked or revoked. claims must be all of the
// clone's, since a closed card has none. It starts no process.
func DropWithdrawn(clone state.Dir, asks []Ask, claims []card.Claim) []Ask {
	for _, slot := range session.All(clone) {
		d, _ := deskOf(slot) // the list has the errors
		var claim card.Claim
		if i := slices.IndexFunc(claims, func(c card.Claim) bool { return c.Card == d.rec.Card }); i >= 0 {
			claim = claims[i]
		}
		if withdrawal(d.rec, claim) == "" {
			continue
		}
		own, _ := ofSlot(slot)
		for _, gone := range own {
			asks = slices.DeleteFunc(asks, func(a Ask) bool { return a.ID == gone.ID && d.isOfSession(gone) })
		}
	}
	return asks
}
