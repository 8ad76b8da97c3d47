package card

import (
	"cmp"
	"context"
	"errors"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

// The lander's changes to a handed-off card. Each takes the claim as the lander saw it.

// ErrMovedOn is a handed-off card that another process has dealt with meanwhile.
var ErrMovedOn = errors.New("the card has moved on")

// updateHandedOff edits the claim, or returns ErrMovedOn if its state, lease or head has changed. head, unless empty,
// replaces from on its branch in the same atomic step.
func (q *Queue) updateHandedOff(ctx context.Context, seen Claim, from, head string, edit func(*Claim)) (Claim, error) {
	return q.transact(ctx, seen.Card, func(c *Claim) ([]git.Update, error) {
		if !c.AwaitsLanding() || c.State != seen.State || c.Lease != seen.Lease || c.Head != seen.Head {
			return nil, ErrMovedOn
		}
		edit(c)
		if head == "" {
			return nil, nil
		}
		if tip, err := q.Shared.Tip(ctx, c.Branch); err != nil || tip != from {
			return nil, cmp.Or(err, ErrMovedOn)
		}
		c.Head = head
		return []git.Update{{Ref: "refs/heads/" + c.Branch, Old: from, New: head}}, q.noteFork(ctx, c, head)
	})
}

// UpdateBranch moves a handed-off card's branch from one commit to another, atomically with its claim.
func (q *Queue) UpdateBranch(ctx context.Context, seen Claim, from, to string) (Claim, error) {
	return q.updateHandedOff(ctx, seen, from, to, func(*Claim) {})
}

// SetScheduled records whether the forge is set to merge a handed-off card by itself.
func (q *Queue) SetScheduled(ctx context.Context, seen Claim, scheduled bool) (Claim, error) {
	return q.updateHandedOff(ctx, seen, "", "", func(c *Claim) { c.Scheduled = scheduled })
}

// Return sends a handed-off card back to the queue, ahead of new cards, or parks it after its last attempt.
// reviews are the ids of the reviews that the reason quotes.
func (q *Queue) Return(ctx context.Context, seen Claim, reason string, reviews []int64) (Claim, error) {
	if err := q.unschedule(ctx, seen); err != nil {
		return seen, err
	}
	return q.updateHandedOff(ctx, seen, "", "", func(c *Claim) { c.returnFromLanding(reason, reviews, q.Config.Cards, now()) })
}

// ReturnForConflict is Return at no cost in attempts. It parks a card that has come back too often.
func (q *Queue) ReturnForConflict(ctx context.Context, seen Claim, reason string) (Claim, error) {
	if err := q.unschedule(ctx, seen); err != nil {
		return seen, err
	}
	return q.updateHandedOff(ctx, seen, "", "", func(c *Claim) { c.returnForConflict(reason, now()) })
}

// RecordRerun records that a failed run of a handed-off card's checks is run again, on head.
func (q *Queue) RecordRerun(ctx context.Context, seen Claim, run, head string) (Claim, error) {
	return q.updateHandedOff(ctx, seen, "", "", func(c *Claim) { c.Reruns = append(c.Reruns, Rerun{At: now(), Run: run, Head: head}) })
}

// Shelve parks a handed-off card that no session can fix.
func (q *Queue) Shelve(ctx context.Context, seen Claim, reason string) (Claim, error) {
	if err := q.unschedule(ctx, seen); err != nil {
		return seen, err
	}
	return q.updateHandedOff(ctx, seen, "", "", func(c *Claim) { c.park(reason, now()) })
}

// unschedule keeps the forge from merging a pull request that is no longer meant to land.
func (q *Queue) unschedule(ctx context.Context, c Claim) error {
	if scheduler, ok := q.Forge.(forge.Scheduler); ok && c.Scheduled {
		if err := scheduler.Unschedule(ctx, c.PR); !errors.Is(err, forge.ErrNotFound) {
			return err
		}
	}
	return nil
}
