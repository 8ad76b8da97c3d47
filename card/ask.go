package card

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/invoked"
)

// A card that waits for an answer is parked with its ask, so that any clone can read and answer it.

// ParkToAsk sets the holder's card aside until an ask is answered. It costs no attempt.
func (q *Queue) ParkToAsk(ctx context.Context, l Lease, ask aside.Ask) (Claim, error) {
	return q.endTenure(ctx, l, func(c *Claim) { c.parkToAsk(ask, now()) })
}

// Propose is ParkToAsk for a card that no slot holds.
func (q *Queue) Propose(ctx context.Context, number int, ask aside.Ask) error {
	return q.intervene(ctx, number, func(c *Claim) error {
		if _, err := q.Own(*c); err != nil && c.State == Working {
			return err
		}
		if c.State == HandedOff {
			return fmt.Errorf("card #%d waits to land: `%s card revoke %[1]d` takes it back", number, invoked.Name())
		}
		if c.State == Working && ask.Is(aside.Plan) {
			return fmt.Errorf("you hold card #%d, and an approval would give it to a slot: approve the spec with `%s plan approve %[1]d`, or release the card first",
				number, invoked.Name())
		}
		if err := c.checkUnsplit(); err != nil {
			return err
		}
		if c.Ask != nil && c.Ask.Kind != ask.Kind {
			return fmt.Errorf("card #%d waits for another answer: give that first, as `%s asks %s` shows", number, invoked.Name(), c.Ask.ID)
		}
		c.parkToAsk(ask, now())
		return nil
	})
}

// Awaits returns ErrMovedOn unless the card waits for the ask with this id.
func (c Claim) Awaits(id string) error {
	if c.State != Parked || c.Ask == nil || c.Ask.ID != id {
		return ErrMovedOn
	}
	return nil
}

// Answer gives a card the answer to its ask, and puts it ahead of new cards. A draft, or a card that was parked before
// its ask, stays so. Of several callers one wins, and the others get ErrMovedOn.
func (q *Queue) Answer(ctx context.Context, number int, answer aside.Answer) error {
	return q.answerWith(ctx, number, answer, func(c *Claim, a aside.Answer) {
		switch {
		case c.Ask.Is(aside.Protected):
			c.withholdConsent(a)
		case c.Ask.WasParked:
			c.refuse(a)
		default:
			c.answer(a)
		}
	})
}

// AllowProtected is Answer for a person who allows the card's protected changes. The card goes back in line to land.
func (q *Queue) AllowProtected(ctx context.Context, number int, answer aside.Answer) error {
	return q.answerWith(ctx, number, answer, (*Claim).consent)
}

func (q *Queue) answerWith(ctx context.Context, number int, answer aside.Answer, transition func(*Claim, aside.Answer)) error {
	answer.At = now()
	answer.By = q.Me.String()
	_, err := q.changeOpen(ctx, number, func(c *Claim) error {
		if slices.ContainsFunc(c.Answers, func(have aside.Answer) bool { return have.At.Equal(answer.At) }) { // a retried write
			return errUnchanged
		}
		if err := c.Awaits(answer.Ask); err != nil {
			return err
		}
		if err := c.checkUnsplit(); err != nil {
			return err
		}
		transition(c, answer)
		return nil
	})
	if ignoreUnchanged(err) != nil {
		return err
	}
	q.forget()
	return nil
}
