package card

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
)

// Lease is the proof that its holder won a card. Every write checks it against the claim, so a holder who lost the
// card cannot write.
type Lease struct {
	Card  int
	Token string
	Spent Usage // in this tenure; booked with every write
	// Session is the agent's id for its conversation, booked in the same way. It is empty for a person.
	Session string
}

// Check returns ErrClaimLost unless the lease still holds the claim.
func (l Lease) Check(c Claim) error {
	switch {
	case c.State == Working && c.Lease == l.Token:
		return nil
	case c.State == Working:
		return exit.Describe(ErrClaimLost, "the claim on card #%d is lost: %s holds it now. Your commits stay on the local branch", l.Card, c.Owner)
	case c.State == "" && l.Token == "":
		return exit.Describe(ErrClaimLost, "card #%d is not claimed: `mage card claim %[1]d` claims it", l.Card)
	case c.State == "":
		return exit.Describe(ErrClaimLost, "the claim on card #%d is lost: it was revoked, released or closed. Your commits stay on the local branch", l.Card)
	}
	return exit.Describe(ErrClaimLost, "card #%d is %s, and no longer yours to change: `mage card show %[1]d` has its history", l.Card, c.State)
}

// Latest is Check for a write that may also follow a release or a hand-off, until the card has another holder.
func (l Lease) Latest(c Claim) error {
	if c.Lease == l.Token {
		return nil
	}
	return l.Check(c)
}

// Own returns the lease of a card that a person claimed in this clone.
func (q *Queue) Own(c Claim) (Lease, error) {
	switch {
	case c.err != nil:
		return Lease{}, c.err
	case c.State == Working && c.Owner.Clone == q.Me.Clone && c.Owner.Slot == 0:
		return Lease{Card: c.Card, Token: c.Lease}, nil
	case c.State == Working:
		return Lease{}, exit.Describe(ErrClaimLost, "%s holds card #%d: `mage card revoke %[2]d` takes it back", c.Owner, c.Card)
	}
	return Lease{}, Lease{Card: c.Card}.Check(c)
}

// Amend is Change for the holder of a lease.
func (q *Queue) Amend(ctx context.Context, l Lease, edit func(*Claim) error) (Claim, error) {
	return q.amend(ctx, l, "", edit)
}

// amend also renews the lease, and pushes head, unless empty, to the card's branch in the same atomic step.
func (q *Queue) amend(ctx context.Context, l Lease, head string, edit func(*Claim) error) (Claim, error) {
	return q.transact(ctx, l.Card, func(c *Claim) (updates []git.Update, err error) {
		if err := l.Check(*c); err != nil {
			return nil, err
		}
		c.book(l)
		if !c.Expires.IsZero() {
			c.Expires = now().Add(q.Config.Cards.Lease.Duration)
		}
		if head != "" {
			if updates, err = q.stagePush(ctx, c, head); err != nil {
				return nil, err
			}
		}
		return updates, edit(c)
	})
}

// Renew extends the lease and books its usage.
func (q *Queue) Renew(ctx context.Context, l Lease) (Claim, error) {
	return q.Amend(ctx, l, func(*Claim) error { return nil })
}

// SetWaiting renews the lease, and shows other clones whether its holder waits for a person.
func (q *Queue) SetWaiting(ctx context.Context, l Lease, waiting bool) (Claim, error) {
	return q.Amend(ctx, l, func(c *Claim) error {
		c.Waiting = waiting
		return nil
	})
}

// RecordVerdict records the review of the diff with this hash.
func (q *Queue) RecordVerdict(ctx context.Context, l Lease, diff string, passed bool) (Claim, error) {
	return q.Amend(ctx, l, func(c *Claim) error {
		c.Review.Diff = diff
		c.Review.Passed = passed
		if !passed {
			c.Review.Failures++
		}
		return nil
	})
}

// Push publishes head on the card's branch, atomically with its claim.
func (q *Queue) Push(ctx context.Context, l Lease, head string) (Claim, error) {
	return q.amend(ctx, l, head, func(*Claim) error { return nil })
}

// Release gives a card back at no cost to it.
func (q *Queue) Release(ctx context.Context, l Lease, why string) (Claim, error) {
	return q.letGo(ctx, l, func(c *Claim) { c.giveBack(why) })
}

// Fail gives a card back after an attempt that counts. The next brief has the reason.
func (q *Queue) Fail(ctx context.Context, l Lease, reason string) (Claim, error) {
	return q.letGo(ctx, l, func(c *Claim) { c.fail(reason, q.Config.Cards) })
}

// Park sets a card aside for a person.
func (q *Queue) Park(ctx context.Context, l Lease, reason string) (Claim, error) {
	return q.letGo(ctx, l, func(c *Claim) { c.park(reason) })
}

// letGo ends a tenure. A slot's commits go along, so that any machine can carry on; where they cannot, they stay on
// the local branch.
func (q *Queue) letGo(ctx context.Context, l Lease, end func(*Claim)) (Claim, error) {
	edit := func(c *Claim) error { end(c); return nil }
	if head := q.unpushed(ctx, l.Card); head != "" {
		if c, err := q.amend(ctx, l, head, edit); err == nil || IsTransient(err) || errors.Is(err, ErrClaimLost) {
			return c, err
		}
	}
	return q.amend(ctx, l, "", edit)
}

// unpushed returns the tip of a slot's branch if it holds work, or "".
func (q *Queue) unpushed(ctx context.Context, card int) string {
	c, err := q.ClaimOf(ctx, card)
	if err != nil || c.Owner.Slot == 0 {
		return ""
	}
	tip, _ := q.Repo.Resolve(ctx, "refs/heads/"+c.Branch)
	base, _ := q.BaseTip(ctx)
	if landed, err := q.Repo.Contains(ctx, base, tip); landed || err != nil {
		return ""
	}
	return tip
}

// HandOff leaves a card's pull request to the lander.
func (q *Queue) HandOff(ctx context.Context, l Lease, head string) (Claim, error) {
	return q.Amend(ctx, l, func(c *Claim) error {
		c.end(HandedOff, "handed off")
		c.Delivered, c.Reason, c.Returned = head, "", false
		return nil
	})
}

// ErrMovedOn is a handed-off card that another process has dealt with meanwhile.
var ErrMovedOn = errors.New("the card has moved on")

// Landing is Change for a card that is still handed off as it was seen. head, unless empty, replaces from on its
// branch in the same atomic step.
func (q *Queue) Landing(ctx context.Context, seen Claim, from, head string, edit func(*Claim)) (Claim, error) {
	return q.transact(ctx, seen.Card, func(c *Claim) ([]git.Update, error) {
		if c.State != HandedOff || c.Lease != seen.Lease || c.Head != seen.Head {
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
		return []git.Update{{Ref: "refs/heads/" + c.Branch, Old: from, New: head}}, nil
	})
}

// Return sends a handed-off card back to the queue, ahead of new cards, or parks it after its last attempt.
// reviews are the ids of the reviews that the reason quotes.
func (q *Queue) Return(ctx context.Context, seen Claim, reason string, reviews []int64) (Claim, error) {
	if err := q.unschedule(ctx, seen); err != nil {
		return seen, err
	}
	return q.Landing(ctx, seen, "", "", func(c *Claim) {
		c.fail(reason, q.Config.Cards)
		c.Returned, c.NotBefore = true, now()
		c.See(reviews)
	})
}

// Shelve parks a handed-off card that no session can mend.
func (q *Queue) Shelve(ctx context.Context, seen Claim, reason string) (Claim, error) {
	if err := q.unschedule(ctx, seen); err != nil {
		return seen, err
	}
	return q.Landing(ctx, seen, "", "", func(c *Claim) { c.park(reason) })
}

// Retry counts another attempt within one tenure, after a session died. It parks the card when none is left.
func (q *Queue) Retry(ctx context.Context, l Lease, reason string) (Claim, error) {
	c, err := q.ClaimOf(ctx, l.Card)
	if err == nil && c.Attempts >= q.Config.Cards.MaxAttempts {
		return q.Fail(ctx, l, reason)
	}
	attempts := c.Attempts + 1
	return q.Amend(ctx, l, func(c *Claim) error {
		c.Attempts = attempts
		c.note(Note{now(), "slotkit", fmt.Sprintf("Attempt %d ended: %s", attempts-1, firstLine(reason))})
		return nil
	})
}
