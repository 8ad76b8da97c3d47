package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/guard"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/text"
)

// The events of a client's process, from its launch to the slot's last word on it.

// Launched is a new client. It replaces the record.
type Launched struct {
	ID       string
	Agent    string
	PID      int
	Task     driver.Task
	Headless bool
	Planning bool
	Wanted   int
	Recalled bool
	Worktree string
	Base     string
	Mode     string
	Registry string
	Nudges   int
	Guard    guard.Policy
	Skip     []int
	Labels   []string
	// Carry is set when the client takes over the last session's card.
	Carry *Carry
}

// Carry is what a slot has learnt of a card between two sessions on it.
type Carry struct {
	Attempt int
	Notes   []string // for the model, of what was repaired in the worktree
}

func (e Launched) apply(t *transition) {
	last := t.Record
	t.Record = session.Record{
		Launch:   e.ID,
		Agent:    e.Agent,
		PID:      e.PID,
		Started:  t.now,
		Plain:    e.Task == driver.Chat,
		Tried:    e.Task == driver.Resume, // its prompt must not ask for the brief, which it gets as it starts
		Headless: e.Headless,
		Planning: e.Planning,
		Wanted:   e.Wanted,
		Recalled: e.Recalled,
		Worktree: e.Worktree,
		Base:     e.Base,
		Mode:     e.Mode,
		Registry: e.Registry,
		Nudges:   e.Nudges,
		Guard:    e.Guard,
		Skip:     e.Skip,
		Labels:   e.Labels,
	}
	t.emit(Spend{Launch: e.ID}) // so that Exited can tell what is missing, even of its first cost
	if e.Carry == nil {
		return
	}
	t.Work = last.Work
	t.Planning = last.Planning
	t.Kept = false
	t.Attempt = e.Carry.Attempt
	t.CostAtLaunch = last.Cost
	t.TokensAtLaunch = last.Tokens
	t.Mail = slices.Concat(last.Mail, e.Carry.Notes)
}

// Unwrapped is the client that was found behind an agent.command that wraps it.
type Unwrapped struct{ PID int }

func (e Unwrapped) apply(t *transition) {
	if t.PID != 0 && !t.Reported {
		t.PID = e.PID
	}
}

// Started is a conversation's start, or the replacement of its context.
type Started struct {
	driver.Conversation
	Origin driver.Origin
}

func (e Started) apply(t *transition) {
	t.SessionID = e.ID
	t.Transcript = e.Transcript
	t.Socket = e.Address
	t.Reported = true
	t.PersonLeft = false // only its last conversation
	if !t.Holds() {
		return
	}
	switch {
	case e.Origin == driver.Cleared:
		t.journal(journal.Session, "a person cleared the session's context")
	case e.Origin == driver.Launched && t.Tried:
		t.journal(journal.Session, "the session resumed its conversation")
	case e.Origin == driver.Launched:
		t.journal(journal.Session, "a new session took over the card")
	}
	if t.Tried {
		t.emit(Brief{Reminder: e.Origin != driver.Launched})
	}
}

// Metered is the slot's latest measurement of the session.
type Metered struct {
	Worked  time.Duration // since the last one
	Cost    float64       // of the card, in US dollars
	Tokens  int64         // of the card, where there are no dollars
	Changed int           // files
}

func (e Metered) apply(t *transition) {
	t.Worked += e.Worked
	t.Changed = e.Changed
	t.Tokens = max(t.Tokens, e.Tokens)
	if e.Cost > t.Cost {
		t.emit(Spend{t.Launch, t.Cost - t.CostAtLaunch, e.Cost - t.CostAtLaunch})
		t.Cost = e.Cost
	}
}

// PersonLeft is a person's exit from the client.
type PersonLeft struct{}

func (PersonLeft) apply(t *transition) { t.PersonLeft = true }

// Exited is the end of the client and of all that it started.
type Exited struct {
	How string // empty when the slot did not live to see it
}

func (e Exited) apply(t *transition) {
	if t.PID == 0 {
		return
	}
	t.PID = 0
	t.Exit = e.How
	t.journal(journal.Session, "the session ended%s (%s)", circumstanceOfExit(t.Record), cmp.Or(e.How, "its slot had been killed"))
	spent := t.Cost - t.CostAtLaunch
	tokens := t.Tokens - t.TokensAtLaunch
	if spent > 0 {
		t.emit(Spend{t.Launch, spent, spent}) // a slot can be killed between the record and its effects
	}
	if spent > 0 || tokens > 0 {
		entry := t.entry(journal.Cost, "the session cost %s", text.Cost(spent, tokens))
		entry.Cost = spent
		entry.Tokens = tokens
		t.emit(Journal{entry})
	}
}

func circumstanceOfExit(r session.Record) string {
	switch {
	case r.Card == 0:
		return " with no card"
	case !r.Holds():
		return ""
	case r.Aside != nil:
		return " with its ask unanswered"
	case failed(r):
		return " after an error: " + cmp.Or(r.Failure.Message, r.Failure.Kind)
	case r.Halt.Why != "":
		return " at a limit"
	case r.PersonLeft:
		return " at a person's request, with the card unfinished"
	}
	return " with the card unfinished"
}

// OutcomeApplied says that the claim shows the session's Outcome, which is therefore never applied again.
type OutcomeApplied struct {
	Disposition Disposition
}

func (e OutcomeApplied) apply(t *transition) {
	t.Judged = true
	if e.Disposition.NewConversation {
		t.Transcript = ""
	}
}

// CardKept is a person's choice to quit the slot and leave the card with it.
type CardKept struct{}

func (CardKept) apply(t *transition) {
	t.Kept = true
	t.Judged = true
	t.journal(journal.Session, "a person quit the slot, which keeps the card")
}

// SlotRestarted is a new process for the slot.
type SlotRestarted struct{}

func (SlotRestarted) apply(t *transition) { t.Kept = false }

// Vacated says that the work is saved and out of the worktree, so other slots may take the card. A record never
// forgets a card that it still holds.
type Vacated struct{}

func (Vacated) apply(t *transition) {
	if t.Holds() || t.PID != 0 {
		return
	}
	t.Work = session.Work{}
	t.Aside = nil
	t.Plain = false
	t.Judged = true
}
