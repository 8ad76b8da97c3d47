package pr

import (
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/news"
	"github.com/slotkit/slotkit/internal/proof"
)

// HandOff leaves the card's pull request to the lander, and returns its number. It may be run again.
func HandOff(ctx context.Context, q *card.Queue, l card.Lease) (int, error) {
	done, err := Deliver(ctx, q, Delivery{Lease: l})
	return done.Claim.PR, err
}

// Delivery is a hand-off to make.
type Delivery struct {
	Lease  card.Lease
	Prover *proof.Prover // as in a Request
	Reply  string        // to the reviewers, as Markdown
}

// Delivered is the hand-off that a Delivery led to.
type Delivered struct {
	Claim card.Claim // parked with an ask, if protected files change
	Reply *Reply     // nil unless a review waited for one
}

// Deliver is HandOff with more to give and to tell.
func Deliver(ctx context.Context, q *card.Queue, d Delivery) (done Delivered, err error) {
	l := d.Lease
	e, err := gather(ctx, q, l.Card)
	if err != nil {
		return done, err
	}
	if e.claim.AwaitsLanding() && e.claim.Lease == l.Token && e.claim.Delivered == e.head {
		return Delivered{Claim: e.claim}, nil
	}
	if err := l.Check(e.claim); err != nil {
		return done, err
	}
	if err := e.prove(ctx, q, d.Prover); err != nil {
		return done, err
	}
	if err := e.checkCurrent(ctx, q, l); err != nil {
		return done, err
	}
	e.lacks("push", pushed(e.claim, e.head))
	if err := e.refusal("its hand-off"); err != nil {
		return done, err
	}
	if err := e.refreshOpen(ctx, q); err != nil {
		return done, err
	}
	if done.Reply, err = e.reply(ctx, q, l, d.Reply); err != nil {
		return done, err
	}
	done.Claim, err = q.HandOff(ctx, l, e.head)
	return done, err
}

// checkCurrent refuses work on a card that has changed since its holder last heard. The refusal has the news, so it comes once.
func (e *evidence) checkCurrent(ctx context.Context, q *card.Queue, l card.Lease) error {
	if e.card.Closed { // which the lander finds out
		return nil
	}
	bulletin, err := q.News(ctx, e.claim, nil)
	if err != nil || bulletin.Text == "" {
		return err
	}
	if _, err := q.RecordGiven(ctx, l, bulletin.Marks); err != nil {
		return err
	}
	return &news.Refusal{Card: l.Card, Bulletin: bulletin}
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
		return fmt.Errorf("card #%d has no pull request: run `%s pr`", c.Card, invoked.Name())
	case c.Head != head:
		return fmt.Errorf("pull request #%d lacks your latest commit: run `%s pr`", c.PR, invoked.Name())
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
