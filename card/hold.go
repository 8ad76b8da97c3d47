package card

import "github.com/slotkit/slotkit/forge"

// isRelabelled reports whether a person has put the ready label back on a parked card.
func (c Claim) isRelabelled(card forge.Card, readyLabel string) bool {
	return c.State == Parked && c.Unlabelled && card.HasLabel(readyLabel)
}
