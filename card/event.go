package card

import (
	"fmt"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/spec"
)

// The wording of a card's events, both for the journal and for those that Log fills in from a claim.

// retryAuthor signs the note that a retry leaves in the ledger.
const retryAuthor = "slotkit"

func retryText(note Note) string { return note.Text + " (costs an attempt)" }

func approvalText(a spec.Approval) string {
	return fmt.Sprintf("%s approved by %s", a.Path, a.Approver())
}

func referralText(r review.Referral) string { return "the plan was left to a person. " + r.Text }

func roundText(byHand review.Round) string {
	if byHand.Verdict == review.Pass {
		return "the review was passed by hand by " + byHand.By
	}
	return fmt.Sprintf("the review was failed by hand by %s: %s", byHand.By, byHand.Findings)
}

// record notes an event, which belongs to the open tenure if there is one.
func (c *Claim) record(kind journal.Kind, text string, at time.Time) {
	var tenure Tenure
	if open := c.openTenure(); open != nil {
		tenure = *open
	}
	c.events = append(c.events, tenure.event(kind, text, at))
}

// emit appends the events of a claim that has been written to the journal.
func (q *Queue) emit(c *Claim) {
	for _, event := range c.events {
		event.Card = c.Card
		journal.Append(q.State, event)
	}
	c.events = nil
}

func (t Tenure) event(kind journal.Kind, text string, at time.Time) journal.Event {
	return journal.Event{At: at, Kind: kind, Text: text, Slot: t.Slot, Session: t.Session, Lease: t.Lease}
}

func (t Tenure) claimEvent() journal.Event {
	text := "claimed by " + t.By
	if t.Attempt > 0 {
		text += fmt.Sprintf(", attempt %d", t.Attempt)
	}
	claimed := t.event(journal.Claim, text, t.Started)
	claimed.Agent = t.Agent
	return claimed
}

func (t Tenure) handOffEvent() journal.Event {
	return t.event(journal.HandOff, "handed off "+t.pullName(), t.HandedOff)
}

// endEvent describes the tenure's ending. outcome is its Outcome, or the longer text that it was cut from.
func (t Tenure) endEvent(outcome string) journal.Event {
	because := ": " + outcome
	if outcome == "" || outcome == string(t.Ending) {
		because = ""
	}
	switch t.Ending {
	case endHandedOff:
		return t.handOffEvent()
	case endReleased, endRevoked:
		return t.event(journal.Release, string(t.Ending)+" (costs no attempt)"+because, t.Ended)
	case endFailed, endExpired:
		return t.event(journal.Release, string(t.Ending)+" (costs an attempt)"+because, t.Ended)
	case endReturned:
		return t.event(journal.Return, "returned from landing (costs an attempt)"+because, t.Ended)
	case endConflict, endReviewed:
		return t.event(journal.Return, "returned from landing (costs no attempt)"+because, t.Ended)
	case endParked:
		return t.event(journal.Park, outcome, t.Ended)
	case endMerged:
		return t.event(journal.Landing, "merged "+t.pullName(), t.Ended)
	case endClosed:
		return t.event(journal.Close, "closed without a merge", t.Ended)
	}
	return t.event(journal.Release, "back in the queue"+because, t.Ended)
}

func (t Tenure) pullName() string {
	if t.PR == 0 {
		return "its pull request"
	}
	return fmt.Sprintf("pull request #%d", t.PR)
}
