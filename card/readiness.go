package card

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/text"
)

// Whether a card is ready is decided here, with no I/O: by place from the card and its claim, then by judge from
// what is known of its author and its blockers.

// place decides what a card and its claim alone can tell. An entry that comes out Ready has yet to be judged.
func place(card forge.Card, c Claim, merged bool, readyLabel string, me Owner, now time.Time) Entry {
	c.Card = card.Number
	e := Entry{Card: card, Claim: c, State: Ready, Priority: priorityOf(card.Labels)}
	// In its own clone a slot's lock tells whether it lives, and its worktree must be saved before its card moves on.
	abandoned := c.Expired(now) && c.Owner.Clone != me.Clone
	switch {
	case card.Closed:
		e.State = Done
	case merged:
		e.State, e.Why = Done, "merged, though still open"
	case c.err != nil:
		e.State, e.Why = Blocked, c.err.Error()
	case c.isSplit():
		e.State, e.Why = Blocked, c.Reason
	case c.State == Parked && !c.isRelabelled(card, readyLabel):
		e.State, e.Why = Parked, firstLine(c.Reason)
	case c.State == HandedOff, c.State == Working && !abandoned:
		e.State = c.State
	case !card.HasLabel(readyLabel):
		e.State, e.Why = Draft, firstLine(c.Reason)
	case abandoned:
		e.Why = c.expiryReason()
	case now.Before(c.NotBefore) && c.For != Owner{}:
		e.Why = fmt.Sprintf("kept for %s", c.For)
	case now.Before(c.NotBefore):
		e.Why = fmt.Sprintf("next attempt in %s: %s", text.Span(c.NotBefore.Sub(now)), firstLine(c.Reason))
	case c.Reason != "":
		e.Why = "last time: " + firstLine(c.Reason)
	}
	return e
}

// facts is what is known of authors and blockers so far.
type facts struct {
	*survey
	merged   func(card int) bool
	suspects map[int]string
}

// question is a fact that the forge must still be asked for. The zero value is none.
type question struct {
	kind   questionKind
	author string
	card   int
}

type questionKind int

const (
	noQuestion  questionKind = iota
	askTrust                 // is author trusted?
	askOpen                  // is card, a blocker, open?
	askLinks                 // what are all of card's blockers?
	askReadable              // can card, a suspect, be read now?
)

// judge decides whether a placed entry is ready, and returns the first question whose answer could change that.
// Until it is answered, a blocker counts as open, an author as trusted, a suspect as blocked, and a list of blockers as
// complete unless the forge has said otherwise.
func (f facts) judge(e Entry) (Entry, question) {
	if e.State != Ready {
		return e, question{}
	}
	why, trustKnown := f.distrust(e)
	if why != "" {
		e.State, e.Why = Draft, why
		return e, question{}
	}
	open, unknown := f.openBlockers(e.Card)
	if len(open) > 0 {
		e.State, e.Why = Blocked, "blocked by "+strings.Join(open, ", ")
	} else if e.Partial && e.OpenLinks {
		e.State, e.Why = Blocked, "blocked by a dependency"
	}
	met := f.Faults[e.Number]
	if !trustKnown {
		met = f.TrustFaults[e.Author]
	}
	switch {
	case !trustKnown && met == fault{}:
		return e, question{kind: askTrust, author: e.Author}
	case len(unknown) > 0:
		return e, question{kind: askOpen, card: unknown[0]}
	case len(open) > 0:
	case met != fault{}:
		e = e.blockedBy(met)
	case e.Partial:
		return e, question{kind: askLinks, card: e.Number}
	case f.suspects[e.Number] != "":
		e.State, e.Why = Blocked, f.suspects[e.Number]
		return e, question{kind: askReadable, card: e.Number}
	}
	return e, question{}
}

// distrust returns why a card's text must not reach an agent, or "".
func (f facts) distrust(e Entry) (why string, known bool) {
	why, known = f.Distrust[e.Author]
	switch {
	case known && why == "", e.Claim.Pin != "" && e.Claim.Pin == pinOf(e.Card):
		return "", true
	case !known:
		return "", false
	case e.Claim.Pin != "":
		why = "edited since it was made ready, and " + why
	}
	return fmt.Sprintf("%s: read it, then run `mage card ready %d`", why, e.Number), true
}

// openBlockers names the blockers that are not known to be done. unknown are those of them that nobody has looked up.
func (f facts) openBlockers(card forge.Card) (open []string, unknown []int) {
	open = slices.Clone(card.Foreign)
	for _, number := range card.Blockers() {
		isOpen, known := f.Open[number]
		switch listed := f.find(number); {
		case f.merged(number):
			isOpen = false
		case listed != nil:
			isOpen = !listed.Closed
		case !known:
			isOpen = true
			unknown = append(unknown, number)
		}
		switch met := f.Faults[number]; {
		case isOpen && known && met != fault{}:
			open = append(open, fmt.Sprintf("#%d (%s)", number, met.Why))
		case isOpen:
			open = append(open, fmt.Sprintf("#%d", number))
		}
	}
	return open, unknown
}
