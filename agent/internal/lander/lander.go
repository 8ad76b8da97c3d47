// Package lander gives the landing of pull requests a worktree, and decides when a slot makes its next pass.
package lander

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/pr"
)

// New returns a lander with a lasting worktree of its own for the gate.
func New(q *card.Queue, tell func(pr.Item)) pr.Lander {
	checker := work.LandingChecker(q)
	return pr.Lander{Queue: q, Tell: tell, Env: checker.Env, Checkout: checker.Checkout}
}

// Schedule is one slot's plan for its passes.
type Schedule struct {
	Started time.Time // when the slot did

	changed time.Time // the queue's, at the last pass
	due     time.Time
}

// Poll makes a pass if the queue has changed or one is due. Otherwise it costs one system call.
func (s *Schedule) Poll(ctx context.Context, q *card.Queue, tell func(pr.Item)) {
	changed := q.Changed()
	if changed.Equal(s.changed) && !time.Now().After(s.due) {
		return
	}
	next, err := New(q, tell).PassIfDue(ctx, s.Started)
	s.changed = changed
	s.due = time.Now().Add(q.Pace())
	if err != nil {
		logging.Dropped(err, "make a landing pass")
		return
	}
	// Without a remote, nothing changes unannounced. With one, the slots' polls bring other machines' hand-offs.
	if q.Shared.Remote == "" {
		s.due = time.Now().Add(time.Minute)
	}
	if !next.IsZero() && next.Before(s.due) {
		s.due = next
	}
}
