package caller

import (
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/invoked"
)

// MaySteer refuses a session that works on a card: it could otherwise write its own instructions.
func (c Caller) MaySteer() error {
	if s, ok := c.CardSession(); ok {
		return fmt.Errorf("that is for a person to do, and this session works on card #%d: "+
			"file new work with `%s card add`, or ask for the change with `%[2]s card park --reason \"...\"`", s.Card, invoked.Name())
	}
	return nil
}

// MayLand refuses a session that works on a card.
func (c Caller) MayLand() error {
	if _, ok := c.CardSession(); ok {
		return fmt.Errorf("a session does not land: run `%s pr handoff`, and the slots will", invoked.Name())
	}
	return nil
}

// MayReport refuses a session that works on a card, since a report quotes cards whose authors nobody trusts, and a
// transcript what another session was allowed to see.
func (c Caller) MayReport() error {
	if _, ok := c.CardSession(); ok {
		return fmt.Errorf("reports and transcripts are for people: `%s card list` shows the cards, and `%[1]s card log` what happened to yours",
			invoked.Name())
	}
	return nil
}

// MayClaim refuses the clone's own sessions.
func (c Caller) MayClaim() error {
	if c.Role == Agent {
		return fmt.Errorf("a slot claims the cards for its sessions, one each: finish this session with `%s end-session`, or claim from another terminal",
			invoked.Name())
	}
	return nil
}

// MayApprovePlan refuses the clone's own sessions.
func (c Caller) MayApprovePlan() error {
	if c.Role == Agent {
		return fmt.Errorf("only a person approves a plan, and this is a slot's session: ask for it with `%s plan submit`, or approve it from another terminal",
			invoked.Name())
	}
	return nil
}

// MayReview refuses every session.
func (c Caller) MayReview() error {
	if c.Role != Person {
		return errors.New("only a person records a review by hand, from a terminal of their own: a session has its work reviewed as in the skill's review step")
	}
	return nil
}

// MayRunSlots refuses every session.
func (c Caller) MayRunSlots() error {
	if c.Role != Person {
		return fmt.Errorf("a session does not start or stop slots: run `%s up` in a terminal of your own", invoked.Operator())
	}
	return nil
}

// MayRemove refuses every session.
func (c Caller) MayRemove() error {
	if c.Role != Person {
		return errors.New("only a person takes slotkit out of a repository, from a terminal of their own")
	}
	return nil
}

// MayPause refuses every session.
func (c Caller) MayPause() error {
	if c.Role != Person {
		return fmt.Errorf("only a person pauses or resumes, from a terminal of their own: a session can say why it is needed with `%s ask`", invoked.Name())
	}
	return nil
}

// MayChange refuses a session that works on another card.
func (c Caller) MayChange(number int) error {
	if s, ok := c.CardSession(); ok && s.Card != number {
		return fmt.Errorf("this session works on card #%d and cannot change #%d: leave the number out", s.Card, number)
	}
	return nil
}

// Lease returns the caller's lease on a card. For a person it has no Token when nobody holds the card.
func (c Caller) Lease(ctx context.Context, q *card.Queue, number int) (card.Lease, error) {
	if s, ok := c.CardSession(); ok {
		return s.Proof(), c.MayChange(number)
	}
	e, err := q.Get(ctx, number)
	switch {
	case err != nil:
		return card.Lease{}, err
	case e.Claim.State == "":
		return card.Lease{Card: number}, nil
	case e.Claim.AwaitsLanding() && e.Claim.Owner == q.Me:
		return card.Lease{Card: number, Token: e.Claim.Lease}, nil
	}
	return q.Own(e.Claim)
}

// Author returns in whose name the caller makes a change that needs no lease, such as a note. It refuses a session
// whose card has another holder by now.
func (c Caller) Author(ctx context.Context, q *card.Queue, number int) (card.Owner, error) {
	s, ok := c.CardSession()
	if !ok {
		return q.Me, nil
	}
	if err := c.MayChange(number); err != nil {
		return card.Owner{}, err
	}
	e, err := q.Get(ctx, number)
	if err != nil {
		return card.Owner{}, err
	}
	return q.Slot(s.Slot.N), s.Proof().Latest(e.Claim)
}
