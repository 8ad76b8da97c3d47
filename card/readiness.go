package card

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// Whether a card is ready is decided here, with no I/O: by place from the card and its claim, then by judge from
// what is known of its author, its assignees and what it waits for.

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
	askLogin                 // whose is the token?
)

// judge decides whether a placed entry is ready, and returns the first question whose answer could change that.
// Until it is answered, a blocker counts as open, an author as trusted, an assignee as someone else, a suspect as
// blocked, and a list of blockers as complete unless the forge has said otherwise.
func (f facts) judge(e Entry) (Entry, question) {
	if e.State != Ready {
		return e, question{}
	}
	why, trustKnown := f.distrust(e)
	if why != "" {
		e.State, e.Why = Draft, why
		return e, question{}
	}
	reasons, unknown := f.holds(e.Card, trustKnown)
	if len(reasons) > 0 {
		e.State, e.Why = Blocked, strings.Join(reasons, "; ")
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
	case len(e.Assignees) > 0 && f.Login == "" && f.LoginFault == fault{}:
		return e, question{kind: askLogin}
	case len(e.Assignees) > 0 && f.Login == "":
		e = e.blockedBy(f.LoginFault)
	case len(unknown) > 0:
		return e, question{kind: askOpen, card: unknown[0]}
	case len(reasons) > 0:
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

// holds returns each reason for which a card waits, and the cards that must be looked up to be sure of them.
func (f facts) holds(card forge.Card, mayQuote bool) (reasons []string, unknown []int) {
	if f.isForOthers(card) { // its blockers are not worth a request
		return []string{"assigned to " + strings.Join(card.Assignees, ", ")}, nil
	}
	waits := bodyOf(card).Read()
	blockers := distinct(card.Links, waits.Blockers)
	open, unknown := f.openAmong(blockers)
	if open = slices.Concat(card.Foreign, open); len(open) > 0 {
		reasons = append(reasons, "blocked by "+strings.Join(open, ", "))
	}
	open, unknownTasks := f.openTasks(waits.Tasks)
	if len(open) > 0 {
		reasons = append(reasons, "waits for "+strings.Join(open, ", ")+" in its task list")
	}
	if card.OpenSubIssues > 0 {
		reasons = append(reasons, "waits for "+text.Count(card.OpenSubIssues, "open sub-issue"))
	}
	if waits.Unread != nil {
		reasons = append(reasons, unreadReason(card, *waits.Unread, mayQuote))
	}
	return reasons, append(unknown, unknownTasks...)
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
	return fmt.Sprintf("%s: read it, then run `%s card ready %d`", why, invoked.Name(), e.Number), true
}

// openTasks is openAmong for a task list. That can be long, so once one task is known to be open the others are not
// looked up, and only those known to be open are named.
func (f facts) openTasks(tasks []int) (open []string, unknown []int) {
	open, unknown = f.openAmong(tasks)
	if len(open) == len(unknown) {
		return open, unknown
	}
	return f.openAmong(slices.DeleteFunc(slices.Clone(tasks), func(task int) bool {
		_, isUnknown := slices.BinarySearch(unknown, task)
		return isUnknown
	}))
}

// openAmong names the cards that are not known to be done. unknown are those of them that nobody has looked up.
func (f facts) openAmong(cards []int) (open []string, unknown []int) {
	for _, number := range cards {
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
