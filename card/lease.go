package card

import (
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// Lease is the proof that its holder won a card. Every write checks it against the claim, so a holder who lost the
// card cannot write.
type Lease struct {
	Card  int
	Token string
	Spent Usage // in this tenure; booked with every write
	// Session is the agent's id for its conversation, booked in the same way. It is empty for a person.
	Session string
	// Agent is the kind that the session runs, and Tokens what this tenure has used of the agents that report no dollars.
	Agent  string
	Tokens int64
}

// Check returns ErrClaimLost unless the lease still holds the claim.
func (l Lease) Check(c Claim) error {
	switch {
	case c.State == Working && c.Lease == l.Token && !c.elsewhere:
		return nil
	case c.State == Working:
		return exit.Describe(ErrClaimLost, "the claim on card #%d is lost: %s holds it now. Your commits stay on the local branch", l.Card, c.Owner)
	case c.State == Parked && c.Ask == nil && c.Lease == l.Token:
		return exit.Describe(ErrClaimLost, "card #%d is parked, and no longer yours to change: %s", l.Card, text.Line(firstLine(c.Reason)))
	case c.State == free && l.Token == "":
		return exit.Describe(ErrClaimLost, "card #%d is not claimed: `%s card claim %[1]d` claims it", l.Card, invoked.Name())
	case c.State == free:
		return exit.Describe(ErrClaimLost,
			"the claim on card #%d is lost: it was revoked, released or closed. Your commits stay on the local branch", l.Card)
	}
	return exit.Describe(ErrClaimLost, "card #%d is %s, and no longer yours to change: `%s card show %[1]d` has its history",
		l.Card, c.State, invoked.Name())
}

// Latest returns ErrClaimLost once the card was revoked or has another holder. Unlike Check, it accepts a lease after
// its release or hand-off.
func (l Lease) Latest(c Claim) error {
	if c.Lease == l.Token && !c.elsewhere {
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
		return Lease{}, exit.Describe(ErrClaimLost, "%s holds card #%d: `%s card revoke %[2]d` takes it back", c.Owner, c.Card, invoked.Name())
	}
	return Lease{}, Lease{Card: c.Card}.Check(c)
}
