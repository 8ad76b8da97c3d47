// Package agent runs a slot: the loop, its session's hooks, and what becomes of a card when the session ends.
package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/workspace"
)

// The ways in which a card leaves a session's hands.
const (
	handedOff = "handed-off"
	released  = "released"
	parked    = "parked"
	lost      = "lost"
)

// Held is a slot's session and the card that it was given.
type Held struct {
	Slot session.Slot
	session.Record
}

// Current returns the session that this process runs in. Its Card is 0 when it was given none.
func Current() (Held, bool) {
	slot, ok := session.Current()
	if !ok {
		return Held{}, false
	}
	rec, err := slot.Record().Read()
	return Held{slot, rec}, err == nil && rec.Launch != "" && rec.Launch == os.Getenv(session.EnvLaunch)
}

// Proof is the lease with which the session writes to its card.
func (h Held) Proof() card.Lease {
	return card.Lease{Card: h.Card, Token: h.Lease, Spent: card.Usage{Seconds: int(h.Worked.Seconds()), Cost: h.cost()}}
}

func (h Held) cost() float64 {
	meter, _ := h.Slot.Meter().Read() // without it, the cost is what was last booked
	return max(h.Cost, meter.Cost())
}

// Release gives the card up. The attempt counts, so that a hopeless card cannot go round for ever.
func (h Held) Release(ctx context.Context, q *card.Queue, reason string) (card.Claim, error) {
	c, err := q.Fail(ctx, h.Proof(), reason)
	if c.State == card.Parked {
		return c, h.settle(parked, err)
	}
	return c, h.settle(released, err)
}

// Park sets the card aside for a person.
func (h Held) Park(ctx context.Context, q *card.Queue, reason string) (card.Claim, error) {
	c, err := q.Park(ctx, h.Proof(), reason)
	return c, h.settle(parked, err)
}

// HandedOff records the outcome of a hand-off, and returns it.
func (h Held) HandedOff(outcome error) error { return h.settle(handedOff, outcome) }

// settle records how the card left the session, given the outcome of the write that was to let it go. The slot saves
// the uncommitted files once the session has ended, and no other slot takes the card until then.
func (h Held) settle(how string, outcome error) error {
	if exit.Code(outcome) == exit.NoClaim {
		how = lost
	} else if outcome != nil {
		return outcome
	}
	err := h.Update(func(r *session.Record) {
		if r.Settled == "" || r.Settled == lost && outcome == nil {
			r.Settled = how
		}
	})
	if outcome != nil {
		return outcome
	}
	return err
}

// Update changes the record, unless the slot has moved on to another session.
func (h Held) Update(change func(*session.Record)) error {
	return h.Slot.Amend(h.Launch, change)
}

// Stage shows where the card is on its way.
func (h Held) Stage(stage string, pull int) {
	_ = h.Update(func(r *session.Record) { r.Stage, r.PR = stage, max(r.PR, pull) }) // it is only shown
}

// queue opens the cards as the session's slot sees them.
func (h Held) queue(ctx context.Context) (*card.Queue, error) {
	ws, err := workspace.Open(ctx, h.Worktree)
	if err != nil {
		return nil, err
	}
	ws.Config.Base, ws.Repo.Unattended = h.Base, true
	return card.Open(ctx, ws)
}

// handouts is the folder for files that the model is asked to read.
func handouts(slot session.Slot, name ...string) string {
	return filepath.Join(slot.Path("handouts"), filepath.Join(name...))
}

// outage is the kind of Failure of a session that stopped because the forge or the remote was down.
const outage = "outage"

// Reached notes whether a command got through to the forge and the remote, and returns its outcome. A session that
// stops after one that did not is resumed later, at no cost to its card.
func (h Held) Reached(outcome error) error {
	why := ""
	if card.IsTransient(outcome) && !errors.Is(outcome, context.Canceled) {
		why = outcome.Error()
	}
	if why != h.Outage {
		_ = h.Update(func(r *session.Record) { r.Outage = why }) // without it, the session is nudged
	}
	return outcome
}
