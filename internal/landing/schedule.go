package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/landing/standing"
)

const queued = "it is in the merge queue"

// scheduler returns an error for a forge that cannot merge by itself, as after forge.kind was changed.
func (t *turn) scheduler() (forge.Scheduler, error) {
	scheduler, ok := t.Queue.Forge.(forge.Scheduler)
	if !ok {
		return nil, fmt.Errorf("the %s forge has no merge queue or auto-merge: check forge.kind in slotkit.toml", t.Queue.Forge.Info().Kind)
	}
	return scheduler, nil
}

// schedule leaves the merge to the forge, and records that, so that its being dropped there is noticed.
func (t *turn) schedule(ctx context.Context, m forge.Merge) error {
	scheduler, err := t.scheduler()
	if err != nil {
		return err
	}
	if t.seen.status.Scheduled && t.claim.Scheduled {
		return nil
	}
	if !t.seen.status.Scheduled {
		if err := scheduler.Schedule(ctx, m); err != nil {
			return err
		}
	}
	// A hold or a pause that came just before has found nothing to turn off.
	c, err := t.Queue.SetScheduled(ctx, t.claim, true)
	if errors.Is(err, card.ErrMovedOn) && !c.AwaitsLanding() {
		return errors.Join(err, scheduler.Unschedule(ctx, t.PR))
	} else if err != nil {
		return err
	}
	t.claim = c
	if err := t.Queue.Shared.Sync(ctx); err != nil {
		return err
	}
	return t.restartIfPaused(ctx)
}

// awaitOwnChecks waits for the checks of a head that needs nothing else.
func (t *turn) awaitOwnChecks(ctx context.Context) error {
	s := t.seen
	m, err := t.request(ctx, s.Tree)
	if err != nil {
		return err
	}
	// Auto-merge waits for the required checks alone, runs no gate, and would turn itself off if a rebase failed.
	safe := s.Checks.RequiresCI() && !t.candidate().NeedsGate && !s.hasMerges && !t.wasRefused()
	if err := t.autoMergeIf(ctx, safe, m); err != nil {
		return err
	}
	return t.await(ctx, wait{forChecks, s.tip}, s.Pending)
}

// autoMergeIf turns auto-merge on where the repository has it and that is safe, and otherwise off.
func (t *turn) autoMergeIf(ctx context.Context, safe bool, m forge.Merge) error {
	if !safe || t.seen.status.Schedule != forge.AutoMerge {
		return t.withdraw(ctx)
	}
	err := t.schedule(ctx, m)
	if errors.As(err, new(*forge.Refusal)) { // it is then merged here, once it is green
		return nil
	}
	return err
}

// withdraw turns auto-merge off for a pull request that is no longer first in line. Left on, it could merge onto a
// base that the head was never checked with.
func (t *turn) withdraw(ctx context.Context) error {
	if t.seen.usesQueue() {
		return nil
	}
	return t.unschedule(ctx)
}

// withdrawOthers withdraws each candidate that the action does not take on towards its merge, by itself.
func (p *pass) withdrawOthers(ctx context.Context, action planner.Action) {
	goesOn := len(action.Cards) == 1 && slices.Contains([]planner.Step{planner.Prepare, planner.AwaitChecks, planner.Merge}, action.Step)
	for _, t := range p.line {
		if t.isCandidate() && (!goesOn || t.Card != action.Cards[0]) {
			t.failUnlessStale(ctx, t.withdraw(ctx))
		}
	}
}

// unschedule takes back a merge that slotkit left to the forge.
func (t *turn) unschedule(ctx context.Context) error {
	if !t.claim.Scheduled {
		return nil
	}
	scheduler, err := t.scheduler()
	if err != nil {
		return err
	}
	if err := scheduler.Unschedule(ctx, t.PR); err != nil {
		return err
	}
	t.claim, err = t.Queue.SetScheduled(ctx, t.claim, false)
	return err
}

// sightEjection reads why the merge queue no longer has a pull request that slotkit put there.
func (t *turn) sightEjection(ctx context.Context) error {
	s := &t.seen
	if !s.usesQueue() || !t.claim.Scheduled || s.status.Scheduled {
		return nil
	}
	scheduler, err := t.scheduler()
	if err != nil {
		return err
	}
	s.ejection, err = scheduler.Ejection(ctx, t.PR)
	s.ejected = standing.Count(s.ejection.Checks, t.Queue.Config.Land)
	return err
}

// handleUnscheduled deals with a pull request that the forge no longer means to merge, though nothing has failed. What a
// person stopped stays stopped.
func (t *turn) handleUnscheduled(ctx context.Context) error {
	if err := t.Queue.Shared.Sync(ctx); err != nil {
		return err
	}
	if err := t.reload(ctx); err != nil {
		return err
	}
	switch s := t.seen; {
	case !t.claim.Scheduled: // a pause has turned it off
		return git.ErrStale
	case !s.usesQueue():
		return t.park(ctx, fmt.Sprintf("someone turned off auto-merge for pull request #%d", t.PR))
	case s.ejection.Merged:
		return t.awaitMerge(ctx, "the forge is merging it")
	case s.ejection.ByPerson:
		return t.park(ctx, fmt.Sprintf("someone took pull request #%d out of the merge queue", t.PR))
	}
	return t.awaitCI(t.seen.ejected.NotStarted, func() error { return t.enqueueAgain(ctx) })
}

// enqueueAgain has the merge queue build another commit, since the one that it ejected is gone.
func (t *turn) enqueueAgain(ctx context.Context) error {
	s := t.seen
	switch {
	case len(s.Checks.NotStarted) > 0:
		return t.restart(ctx, s.Checks.NotStarted)
	case s.personMust() != "" || !s.Pending.IsZero():
		return nil
	}
	m, err := t.request(ctx, s.Tree)
	if err != nil {
		return err
	}
	return t.schedule(ctx, m)
}
