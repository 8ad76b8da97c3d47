package card

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
)

// The changes that the holder of a lease makes to its card. Each checks the lease, renews it and books its usage.

// amend applies a transition for the holder, and pushes head, unless empty, to the card's branch in the same atomic step.
// head must have passed preparePush.
func (q *Queue) amend(ctx context.Context, l Lease, head string, edit func(*Claim) error) (Claim, error) {
	return q.transact(ctx, l.Card, func(c *Claim) (updates []git.Update, err error) {
		if err := l.Check(*c); err != nil {
			return nil, err
		}
		c.renew(l, q.Config.Cards, now())
		if head != "" {
			if updates, err = q.stagePush(ctx, c, head); err != nil {
				return nil, err
			}
		}
		return updates, edit(c)
	})
}

// infallible adapts a transition that cannot fail.
func infallible(transition func(*Claim)) func(*Claim) error {
	return func(c *Claim) error {
		transition(c)
		return nil
	}
}

// Renew extends the lease and books its usage.
func (q *Queue) Renew(ctx context.Context, l Lease) (Claim, error) { return q.Push(ctx, l, "") }

// Push publishes head on the card's branch, atomically with its claim, once the pre-push hook has passed it.
func (q *Queue) Push(ctx context.Context, l Lease, head string) (Claim, error) {
	if head != "" {
		if err := q.preparePush(ctx, l, head); err != nil {
			return Claim{}, err
		}
	}
	return q.amend(ctx, l, head, func(*Claim) error { return nil })
}

// SetWaiting renews the lease, and shows other clones whether its holder waits for a person.
func (q *Queue) SetWaiting(ctx context.Context, l Lease, waiting bool) (Claim, error) {
	return q.amend(ctx, l, "", infallible(func(c *Claim) { c.Waiting = waiting }))
}

// RecordVerdict records the review of the diff with this hash.
func (q *Queue) RecordVerdict(ctx context.Context, l Lease, diff string, passed bool) (Claim, error) {
	return q.RecordRound(ctx, l, review.Round{At: now(), Diff: diff, Verdict: review.VerdictOf(passed)})
}

// RecordRound records a review by the holder's reviewer.
func (q *Queue) RecordRound(ctx context.Context, l Lease, round review.Round) (Claim, error) {
	return q.amend(ctx, l, "", infallible(func(c *Claim) { c.recordRound(round) }))
}

// RecordPull records the card's pull request.
func (q *Queue) RecordPull(ctx context.Context, l Lease, number int) (Claim, error) {
	return q.amend(ctx, l, "", infallible(func(c *Claim) { c.openPull(number, now()) }))
}

// HandOff leaves a card's pull request to the lander. If it changes protected files that nobody has allowed, the same
// write parks the card with that ask.
func (q *Queue) HandOff(ctx context.Context, l Lease, head string) (Claim, error) {
	return q.amend(ctx, l, "", func(c *Claim) error {
		c.handOff(head, now())
		return q.holdIfProtected(ctx, c)
	})
}

// Retry counts another attempt within one tenure, after a session died. It parks the card when none is left.
func (q *Queue) Retry(ctx context.Context, l Lease, reason string) (Claim, error) {
	seen, err := q.ClaimOf(ctx, l.Card)
	if err != nil {
		return seen, err
	}
	if seen.Attempts >= q.Config.Cards.MaxAttempts {
		return q.Fail(ctx, l, reason)
	}
	at := now() // fixed, like the attempt, so that a repeated write counts once
	return q.amend(ctx, l, "", infallible(func(c *Claim) { c.retry(seen.Attempts, reason, at) }))
}

// Release gives a card back at no cost in attempts.
func (q *Queue) Release(ctx context.Context, l Lease, why string) (Claim, error) {
	return q.endTenure(ctx, l, func(c *Claim) { c.release(endReleased, why, now()) })
}

// ReleaseUnfinished is Release for a card that another agent is to go on with. The next brief has the reason.
func (q *Queue) ReleaseUnfinished(ctx context.Context, l Lease, why string) (Claim, error) {
	return q.endTenure(ctx, l, func(c *Claim) { c.releaseUnfinished(why, now()) })
}

// Fail gives a card back after an attempt that counts. The next brief has the reason.
func (q *Queue) Fail(ctx context.Context, l Lease, reason string) (Claim, error) {
	return q.endTenure(ctx, l, func(c *Claim) { c.fail(endFailed, reason, q.Config.Cards, now()) })
}

// Park sets a card aside for a person.
func (q *Queue) Park(ctx context.Context, l Lease, reason string) (Claim, error) {
	return q.endTenure(ctx, l, func(c *Claim) { c.park(reason, now()) })
}

// endTenure pushes a slot's commits with the transition, so that any machine can carry on. Where they cannot be
// pushed, they stay on the local branch, and the ledger says so.
func (q *Queue) endTenure(ctx context.Context, l Lease, end func(*Claim)) (Claim, error) {
	head, err := q.unpushed(ctx, l.Card)
	if head != "" {
		var c Claim
		if err = q.prepareParting(ctx, l, head); err == nil {
			c, err = q.amend(ctx, l, head, infallible(end))
		}
		if err == nil || IsTransient(err) || errors.Is(err, ErrClaimLost) {
			return c, err
		}
	}
	logging.Dropped(err, "push the card's commits as its tenure ends", "card", l.Card)
	if head == "" || q.Shared.Remote == "" {
		return q.amend(ctx, l, "", infallible(end))
	}
	// The cause can quote a secret that a hook has found, so only its first line is shared.
	cause, _, _ := strings.Cut(err.Error(), "\n")
	unpushed := Note{At: now(), By: "slotkit", Text: fmt.Sprintf("Commit %s is only in the clone on %s, since it could not be pushed: %s",
		git.Short(head), q.Me.Host, text.Fit(text.Line(cause), 300))}
	return q.amend(ctx, l, "", infallible(func(c *Claim) {
		c.note(unpushed)
		end(c)
	}))
}

// prepareParting is preparePush for unfinished work. Running out of time is not transient: it would happen again.
func (q *Queue) prepareParting(ctx context.Context, l Lease, head string) error {
	bounded, cancel := context.WithTimeout(ctx, partingTime(ctx))
	defer cancel()
	err := q.preparePush(bounded, l, head)
	if err != nil && errors.Is(bounded.Err(), context.DeadlineExceeded) {
		return errors.New("the pre-push hook or an upload took too long")
	}
	return err
}

// partingTime is how long unfinished work gets for the pre-push hook and its uploads. Half of the caller's time is kept
// for letting the card go.
func partingTime(ctx context.Context) time.Duration {
	const most = 2 * time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		return min(most, time.Until(deadline)/2)
	}
	return most
}

// unpushed returns the tip of a slot's branch if it holds work, or "".
func (q *Queue) unpushed(ctx context.Context, card int) (string, error) {
	c, err := q.ClaimOf(ctx, card)
	if err != nil || c.Owner.Slot == 0 {
		return "", err
	}
	tip, err := q.Repo.Resolve(ctx, "refs/heads/"+c.Branch)
	if err != nil || tip == "" {
		return "", err
	}
	base, err := q.BaseTip(ctx)
	logging.Dropped(err, "read the base", "card", card)
	if landed, err := q.Repo.Contains(ctx, base, tip); landed || err != nil {
		return "", err
	}
	return tip, nil
}
