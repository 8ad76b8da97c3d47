package pr

import (
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/proof"
)

// HandOff leaves the card's pull request to the lander, and returns its number. It may be run again.
func HandOff(ctx context.Context, q *card.Queue, l card.Lease) (int, error) {
	c, err := Deliver(ctx, q, l, nil)
	return c.PR, err
}

// Deliver is HandOff with a prover, as in a Request. It returns the claim, which is parked with an ask if protected files change.
func Deliver(ctx context.Context, q *card.Queue, l card.Lease, prover *proof.Prover) (card.Claim, error) {
	e, err := gather(ctx, q, l.Card)
	if err != nil {
		return card.Claim{}, err
	}
	if e.claim.AwaitsLanding() && e.claim.Lease == l.Token && e.claim.Delivered == e.head {
		return e.claim, nil
	}
	if err := l.Check(e.claim); err != nil {
		return card.Claim{}, err
	}
	if err := e.prove(ctx, q, prover); err != nil {
		return card.Claim{}, err
	}
	e.lacks("push", pushed(e.claim, e.head))
	if err := e.refusal("its hand-off"); err != nil {
		return card.Claim{}, err
	}
	if err := e.refreshOpen(ctx, q); err != nil {
		return card.Claim{}, err
	}
	return q.HandOff(ctx, l, e.head)
}

// refreshOpen is for commits that reached the pull request without `mage pr`, as when a card's work was saved.
func (e *evidence) refreshOpen(ctx context.Context, q *card.Queue) error {
	pull, err := q.Forge.FindPull(ctx, e.claim.Branch)
	if errors.Is(err, forge.ErrNotFound) { // merged or closed, which the lander finds out
		return nil
	} else if err == nil {
		_, err = e.refresh(ctx, q, pull)
	}
	return err
}

func pushed(c card.Claim, head string) error {
	switch {
	case c.PR == 0:
		return fmt.Errorf("card #%d has no pull request: run `mage pr`", c.Card)
	case c.Head != head:
		return fmt.Errorf("pull request #%d lacks your latest commit: run `mage pr`", c.PR)
	}
	return nil
}

// Retargeted says why a card's pull request will not land, if a person has pointed it at another branch. It is "" where
// that cannot be told, since the lander looks for itself.
func Retargeted(ctx context.Context, q *card.Queue, c card.Claim) string {
	base, baseErr := q.Base(ctx)
	pull, err := q.Forge.FindPull(ctx, c.Branch)
	if err := errors.Join(baseErr, err); err != nil {
		logging.Dropped(err, "read which branch a pull request targets", "card", c.Card)
		return ""
	}
	return standing.Retargeted(pull, base)
}
