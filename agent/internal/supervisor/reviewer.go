package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/usagelimit"
	"github.com/slotkit/slotkit/internal/work"
)

// errReviewerAccount marks a failure of the reviewer's account, whose trouble has been raised already.
var errReviewerAccount = errors.New("the reviewer cannot use its account")

// checkReviewer refuses a slot that would build cards which nothing can review. The slot's own agent has its own checks.
func (s *slot) checkReviewer(ctx context.Context) error {
	reviewer, ok := work.ReviewerFor(s.queue(), s.kind())
	if !ok || reviewer.Kind == s.kind() || s.Plan || !s.queue().Config.Review.Required {
		return nil
	}
	if err := reviewer.Check(ctx); err != nil {
		return fmt.Errorf("review.agent in slotkit.toml has %s review each card: %w", reviewer.Name, err)
	}
	return nil
}

// awaitReviewer holds back a session that has stopped for want of a review, until the reviewer answers again. It returns
// an error for which the slot pauses, or nil once the session may go on or its card is gone.
func (s *slot) awaitReviewer(ctx context.Context, last *work.Session) error {
	kind := lifecycle.AwaitedReviewer(last.Record)
	if kind == "" || s.wasReviewedByHand(ctx, last) {
		return nil
	}
	reviewer, ok := work.ReviewerFor(s.queue(), s.kind())
	if !ok { // a person has taken review.agent out, or restarted the slot with another agent
		if !s.runsBesideOtherAgent() { // which would still need its account
			logging.Dropped(trouble.Clear(s.State, trouble.AccountOf(kind)), "clear a trouble", "slot", s.N)
		}
		return nil
	}
	if limit, holds := usagelimit.At(reviewer.Kind, time.Now()); holds {
		if err := s.waitOutReviewersLimit(ctx, last, reviewer, limit); err != nil || s.cardGone() {
			return err
		}
		return s.awaitReviewer(ctx, last)
	}
	s.show(session.Starting, "checking that "+reviewer.Name+" answers", false)
	err := reviewer.Probe(ctx, last)
	outage, isOutage := errors.AsType[work.ReviewOutage](err)
	switch {
	case !isOutage:
		return err
	case outage.Cause == driver.RateLimited, outage.Cause == driver.Unavailable:
		return exit.Describe(errTransient, "%s", outage)
	case outage.Cause == driver.AccountProblem:
		logging.Dropped(trouble.RaiseAccount(s.State, reviewer.Kind, outage.Error()), "record a trouble", "slot", s.N)
		return exit.Describe(errReviewerAccount, "%s", outage)
	}
	return outage
}

// wasReviewedByHand reports whether a person has given a verdict since the session stopped for want of one.
func (s *slot) wasReviewedByHand(ctx context.Context, held *work.Session) bool {
	c, _ := s.queue().ClaimOf(ctx, held.Card) // unread, it has no verdict
	since := held.OutageAt.Truncate(time.Second)
	return slices.ContainsFunc(c.Reviews(), func(round review.Round) bool { return round.By != "" && !round.At.Before(since) })
}

// waitOutReviewersLimit returns when the limit has ended or the card is gone, once slotkit.toml names another reviewer,
// or after a change to a card, which may be a person's verdict. Enter forgets the limit, for a person who has bought more.
func (s *slot) waitOutReviewersLimit(ctx context.Context, held *work.Session, reviewer work.Reviewer, limit usagelimit.Limit) error {
	named := s.queue().Config.Review.Agent
	if named == "" { // it is the slot's own agent, and another's slot could both finish the card and review it
		if err := s.waitOutLimits(ctx, held); err != nil || s.cardGone() {
			return err
		}
		return usagelimit.Forget(reviewer.Kind)
	}
	line := fmt.Sprintf("Card #%d is reviewed at %s: %s's usage limit: %s", held.Card, limit.Until.Local().Format("Mon 15:04"), reviewer.Name, limit.Why)
	s.show(session.Paused, line, false)
	s.spend(timesheet.Paused, held.Card)
	changed := s.queue().Changed()
	wake := func() bool {
		reconfigured := s.reload(ctx, s.queue().Main) == nil && s.queue().Config.Review.Agent != named
		return reconfigured || !s.queue().Changed().Equal(changed) || s.StopRequested() || s.cardGone()
	}
	entered := s.idle(ctx, line, limit.Until, wake)
	switch {
	case ctx.Err() != nil || s.ConsumeStopRequest():
		return errQuit
	case entered:
		return usagelimit.Forget(reviewer.Kind)
	}
	return nil
}
