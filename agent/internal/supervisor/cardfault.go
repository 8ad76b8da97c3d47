package supervisor

import (
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
)

// maxUnprepared is how many different cards in a row may fail to be prepared before the machine is taken to be at fault.
const maxUnprepared = 2

// unprepared lists the cards whose worktree could not be prepared, since the slot last finished one.
type unprepared []int

// add records a failure, and reports whether it still looks like the card's own.
func (u *unprepared) add(number int) (own bool) {
	if !slices.Contains(*u, number) {
		*u = append(*u, number)
	}
	return len(*u) <= maxUnprepared
}

// blamesCard reports whether the slot goes straight on after a card that it could not prepare, as for its branch or its
// spec. A pause would end with the card's backoff, so the same card would be first again and no other would get a turn.
func (s *slot) blamesCard(number int, outcome lifecycle.Disposition) bool {
	if !outcome.Charged || outcome.Pause != lifecycle.SlotFault || !s.failures.unprepared.add(number) {
		return false
	}
	s.console.say("Card #%d: %s", number, outcome.Reason)
	return true
}

// passedOver names the cards that a fault blocks, in a sentence to append, or returns "".
func passedOver(outlook card.Outlook) string {
	if len(outlook.Faulty) == 0 {
		return ""
	}
	return fmt.Sprintf(" It passes over %s, and `%s card list` says why.", forge.Numbers(outlook.Faulty, ", "), invoked.Name())
}
