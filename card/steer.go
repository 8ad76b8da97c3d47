package card

import (
	"cmp"
	"context"
	"fmt"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/spec"
)

// The changes that someone makes to a card without holding it.

// writable reads a card before a change in several steps, and refuses one whose claim cannot be read.
func (q *Queue) writable(ctx context.Context, number int) (Entry, error) {
	e, err := q.Get(ctx, number)
	return e, cmp.Or(err, e.Claim.err)
}

// Close closes a card without landing it. Its holder loses the claim, and its branch stays.
func (q *Queue) Close(ctx context.Context, number int) error {
	e, err := q.writable(ctx, number)
	if err != nil {
		return err
	}
	if err := q.unschedule(ctx, e.Claim); err != nil {
		return err
	}
	if !e.gone {
		if err := q.Forge.EditCard(ctx, number, forge.Edit{Closed: new(true)}); err != nil {
			return err
		}
	}
	retired, err := q.retire(ctx, number, endClosed, forge.Pull{})
	if err == nil && !retired && e.State != Done { // it was never claimed, so there is only the event
		unclaimed := Claim{Card: number}
		unclaimed.finish(endClosed, now())
		unclaimed.events[0].Subject = e.Title
		q.emit(&unclaimed)
	}
	if err == nil {
		q.settleParentOf(ctx, number)
	}
	return err
}

// SetAside parks a card, whoever holds it, and keeps the forge from merging it.
func (q *Queue) SetAside(ctx context.Context, number int, reason string) error {
	_, err := q.changeOpen(ctx, number, func(c *Claim) error {
		if c.isSplit() {
			return c.splitError()
		}
		c.hold(reason, now())
		return q.stopAutoMergeOf(ctx, *c)
	})
	return err
}

// Revoke takes a card from whoever holds it, at no cost in attempts. Unless slot is 0, it is kept for that slot of
// this clone for a while.
func (q *Queue) Revoke(ctx context.Context, number, slot int) (from Owner, err error) {
	var keepFor Owner
	if slot != 0 {
		keepFor = q.Slot(slot)
	}
	err = q.intervene(ctx, number, func(c *Claim) error {
		if !c.isUnderWay() {
			return fmt.Errorf("nobody holds card #%d: `%s card show %[1]d` says where it stands", number, invoked.Name())
		}
		from = c.Owner
		c.revoke(q.Me, keepFor, now())
		return nil
	})
	return from, err
}

// RecordApproval records the approval of a card's plan, unless may objects to the claim. A card that waited for it
// becomes ready.
func (q *Queue) RecordApproval(ctx context.Context, number int, approval spec.Approval, may func(Claim) error) error {
	waited := false
	at := now()
	_, err := q.changeOpen(ctx, number, func(c *Claim) error {
		if c.Approval != nil && c.Approval.At.Equal(at) { // a retried write
			return errUnchanged
		}
		if err := may(*c); err != nil {
			return err
		}
		waited = c.Ask.Is(aside.Plan)
		c.approve(approval, at)
		return nil
	})
	if ignoreUnchanged(err) != nil {
		return err
	}
	if !waited {
		return nil
	}
	return q.labelReady(ctx, number)
}

// RecordReferral records why an agent left a card's plan to a person, unless may objects to the claim.
func (q *Queue) RecordReferral(ctx context.Context, number int, referral review.Referral, may func(Claim) error) error {
	referral.At = now()
	referral.Text = text.Fit(referral.Text, maxReason)
	_, err := q.changeOpen(ctx, number, func(c *Claim) error {
		if err := may(*c); err != nil {
			return err
		}
		c.refer(referral)
		return nil
	})
	return err
}

// ReviewByHand records a person's review, which overrules the reviewer's on that diff.
func (q *Queue) ReviewByHand(ctx context.Context, number int, round review.Round) error {
	round.At = now()
	round.By = q.Me.String()
	_, err := q.changeOpen(ctx, number, func(c *Claim) error {
		if c.AwaitsLanding() && round.Verdict != review.Pass {
			return fmt.Errorf("card #%d waits to land, and no review is looked at there: take it back first, with `%s card park %[1]d`",
				number, invoked.Name())
		}
		c.recordRound(round)
		return nil
	})
	return err
}

// intervene applies a transition that may take a card out of landing, and stops the forge from merging it.
func (q *Queue) intervene(ctx context.Context, number int, edit func(*Claim) error) error {
	_, err := q.changeOpen(ctx, number, func(c *Claim) error {
		before := *c
		if err := edit(c); err != nil {
			return err
		}
		return q.unschedule(ctx, before)
	})
	return err
}

func goneError(number int) error {
	return fmt.Errorf("the issue of card #%d %s: `%s card close %[1]d` puts its claim away, and `%[3]s card add` files a new card",
		number, issueGone, invoked.Name())
}

// changeOpen applies a transition to a card that exists and is not done.
func (q *Queue) changeOpen(ctx context.Context, number int, edit func(*Claim) error) (Claim, error) {
	e, err := q.Get(ctx, number)
	if err != nil {
		return e.Claim, err
	}
	if e.gone {
		return e.Claim, goneError(number)
	}
	if e.State == Done {
		return e.Claim, fmt.Errorf("card #%d is done: `%s card ready %[1]d` opens it again", number, invoked.Name())
	}
	// Sessions can read a claim's title. A look-up that fails leaves the one that it has.
	isTrusted, _ := (&vetting{q: q}).trustsCard(ctx, e)
	return q.change(ctx, number, func(c *Claim) error {
		if isTrusted {
			c.describe(e.Card)
		}
		return edit(c)
	})
}
