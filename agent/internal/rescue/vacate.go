// Package rescue gets a card and its work out of a slot whose session is over: the slot's own, or a dead one's.
package rescue

import (
	"cmp"
	"context"
	"io"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/work"
)

// EndLeftovers ends a session whose exit its slot did not record, and all that it started.
func EndLeftovers(s *work.Session) error {
	if s.Launch == "" || s.PID == 0 {
		return nil
	}
	proc.EndMarked(session.EnvLaunch + "=" + s.Launch)
	s.Try(s.Measure())
	_, err := s.Apply(lifecycle.Exited{})
	return err
}

// Vacate leaves a slot with no work and no claim. The work is saved first, and the record is cleared last, since
// other slots keep off the card until then.
func Vacate(ctx context.Context, q *card.Queue, s *work.Session, trigger lifecycle.Trigger, log io.Writer) error {
	if err := EndLeftovers(s); err != nil {
		return err
	}
	used := s.Card != 0 || s.Plain
	if used || trigger == lifecycle.SlotDead { // a record that was lost says nothing of the worktree
		if err := s.Tree(q.Workspace).Vacate(context.WithoutCancel(ctx), log); err != nil {
			return err
		}
	}
	outcome, err := s.Outcome(ctx, q, trigger, "")
	if err != nil {
		return err
	}
	if _, err := s.Dispose(ctx, q, outcome); work.IgnoreLost(err) != nil {
		return err
	}
	if err := ReleaseUnrecorded(ctx, q, q.Slot(s.Slot.N), cmp.Or(outcome.Reason, "its session did not start")); err != nil || !used {
		return err
	}
	if s.Card != 0 {
		if err := s.BookUsage(ctx, q); err != nil {
			return err
		}
	}
	s.KeepConversation()
	logging.Dropped(q.TidyBranches(ctx), "delete the branches of merged cards") // the next call does it
	_, err = s.Apply(lifecycle.Vacated{})
	return err
}

// Releaser is the part of card.Queue that ReleaseUnrecorded needs.
type Releaser interface {
	Claims(ctx context.Context) ([]card.Claim, error)
	Release(ctx context.Context, l card.Lease, reason string) (card.Claim, error)
}

// ReleaseUnrecorded releases the claims, as last fetched, of a slot whose record holds none: a killed hook won them,
// or the record was lost. No session is known to have ended on them, so they are not charged.
func ReleaseUnrecorded(ctx context.Context, queue Releaser, slot card.Owner, why string) error {
	claims, err := queue.Claims(ctx)
	if err != nil {
		return err
	}
	for _, c := range claims {
		if c.State != card.Working || c.Owner != slot {
			continue
		}
		if _, err := queue.Release(ctx, card.Lease{Card: c.Card, Token: c.Lease}, why); work.IgnoreLost(err) != nil {
			return err
		}
	}
	return nil
}
