package work

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/trouble"
)

// Claims is the part of card.Queue by which a tenure goes on or ends.
type Claims interface {
	ClaimOf(ctx context.Context, card int) (card.Claim, error)
	Renew(ctx context.Context, l card.Lease) (card.Claim, error)
	Retry(ctx context.Context, l card.Lease, reason string) (card.Claim, error)
	Release(ctx context.Context, l card.Lease, reason string) (card.Claim, error)
	ReleaseUnfinished(ctx context.Context, l card.Lease, reason string) (card.Claim, error)
	ReleaseOnRedBase(ctx context.Context, l card.Lease, reason, tree string) (card.Claim, error)
	RedBase(ctx context.Context) (tree string, err error)
	Fail(ctx context.Context, l card.Lease, reason string) (card.Claim, error)
	Park(ctx context.Context, l card.Lease, reason string) (card.Claim, error)
	ParkToAsk(ctx context.Context, l card.Lease, ask aside.Ask) (card.Claim, error)
	Book(ctx context.Context, l card.Lease) error
}

// Outcome is lifecycle.Outcome for this session and its claim as last fetched. reason goes with AgentGaveUp.
func (s *Session) Outcome(ctx context.Context, claims Claims, trigger lifecycle.Trigger, reason string) (lifecycle.Disposition, error) {
	circumstances := lifecycle.Circumstances{Trigger: trigger, Slot: s.Slot.N, Reason: reason}
	circumstances.Hindered = trouble.Hindered(s.Slot.State, s.Slot.N, s.Started)
	if s.Holds() {
		c, err := claims.ClaimOf(ctx, s.Card)
		if err != nil {
			return lifecycle.Disposition{}, err
		}
		circumstances.Attempts = c.Attempts
		circumstances.Excused = c.RedBase
		circumstances.RedBase, err = claims.RedBase(ctx)
		logging.Dropped(err, "tell whether the base is red", "card", s.Card) // the card must be let go all the same
	}
	return lifecycle.Outcome(withCause(s.Record), circumstances), nil
}

// withCause completes a record from the first release, which stored only a failure's code.
func withCause(r session.Record) session.Record {
	switch {
	case r.Failure.Cause != "" || r.Failure.Kind == "":
	case r.Failure.Kind == lifecycle.OutageCode:
		r.Failure.Cause = driver.Unavailable
	default:
		r.Failure.Cause = drivers.Of(r.Agent).CauseOf(r.Failure.Kind)
	}
	return r
}

// Dispose makes the write to the claim that a disposition calls for, if any, and records where that leaves the card.
// The error is card.ErrClaimLost when the card was no longer the session's.
func (s *Session) Dispose(ctx context.Context, claims Claims, d lifecycle.Disposition) (card.Claim, error) {
	var write func(context.Context, card.Lease, string) (card.Claim, error)
	switch {
	case d.Action == lifecycle.Retry:
		write = claims.Retry
	case d.Action == lifecycle.Release && d.RedBase != "":
		write = func(ctx context.Context, l card.Lease, reason string) (card.Claim, error) {
			return claims.ReleaseOnRedBase(ctx, l, reason, d.RedBase)
		}
	case d.Action == lifecycle.Release && d.Charged:
		write = claims.Fail
	case d.Action == lifecycle.Release && d.Unfinished:
		write = claims.ReleaseUnfinished
	case d.Action == lifecycle.Release:
		write = claims.Release
	case d.Action == lifecycle.Park && d.Ask != nil:
		write = func(ctx context.Context, l card.Lease, _ string) (card.Claim, error) {
			return claims.ParkToAsk(ctx, l, *d.Ask)
		}
	case d.Action == lifecycle.Park:
		write = claims.Park
	default:
		return card.Claim{}, nil
	}
	slog.Info("dispose of a card", "slot", s.Slot.N, "card", s.Card, "action", d.Action, "charged", d.Charged, "reason", d.Reason)
	c, err := write(ctx, s.Proof(), d.Reason)
	switch {
	case err == nil && c.State == card.Working:
		return c, nil
	case c.State == card.Parked:
		return c, s.settle(lifecycle.Parked, err)
	}
	return c, s.settle(lifecycle.Released, err)
}

// GiveUp releases the card at the agent's request.
func (s *Session) GiveUp(ctx context.Context, claims Claims, reason string) (card.Claim, error) {
	d, err := s.Outcome(ctx, claims, lifecycle.AgentGaveUp, reason)
	if err != nil {
		return card.Claim{}, err
	}
	return s.Dispose(ctx, claims, d)
}

// Park sets the card aside for a person, at the agent's request.
func (s *Session) Park(ctx context.Context, claims Claims, reason string) (card.Claim, error) {
	return s.Dispose(ctx, claims, lifecycle.Disposition{Action: lifecycle.Park, Reason: reason})
}

// SetAside ends the session's work with an ask that it does not wait for. ParkWithAsk or the slot then parks the card.
func (s *Session) SetAside(ask aside.Ask) error {
	if _, err := s.Apply(lifecycle.AskSetAside{Aside: session.Aside{Ask: ask}}); err != nil {
		return err
	}
	if s.Aside == nil || s.Aside.ID != ask.ID {
		return exit.Describe(card.ErrClaimLost, "card #%d is no longer this session's to change: `%s card show` has its history", s.Card, invoked.Name())
	}
	s.Journal(journal.Ask, fmt.Sprintf("%s %s: %s", ask.Kind, ask.ID, ask.Summary))
	return nil
}

// ParkWithAsk parks the card with the ask that the record has set aside, without waiting for the session's end. It does
// nothing when there is none, or when the card is parked already.
func (s *Session) ParkWithAsk(ctx context.Context, claims Claims) error {
	d := lifecycle.Outcome(s.Record, lifecycle.Circumstances{})
	if d.Ask == nil {
		return nil
	}
	_, err := s.Dispose(ctx, claims, d)
	return err
}

// Renew extends the lease, and records a loss.
func (s *Session) Renew(ctx context.Context, claims Claims) (card.Claim, error) {
	c, err := claims.Renew(ctx, s.Proof())
	if err != nil {
		err = s.settle(lifecycle.Lost, err)
	}
	return c, err
}

// HandedOff records the result of a hand-off, and returns it.
func (s *Session) HandedOff(result error) error { return s.settle(lifecycle.HandedOff, result) }

// settle records how the card left the session, given the result of the write that was to let it go. The slot saves
// the uncommitted files once the session has ended, and no other slot takes the card until then.
func (s *Session) settle(how lifecycle.Settlement, result error) error {
	if errors.Is(result, card.ErrClaimLost) {
		s.Try(lifecycle.Settled{How: lifecycle.Lost})
	}
	if result != nil {
		return result
	}
	if _, err := s.Apply(lifecycle.Settled{How: how}); !errors.Is(err, store.ErrSuperseded) {
		return err
	}
	return nil // the write counts, and the slot's next session finds the card gone
}

// IgnoreLost passes over the error for a card that is no longer the slot's.
func IgnoreLost(err error) error {
	if errors.Is(err, card.ErrClaimLost) {
		return nil
	}
	return err
}
