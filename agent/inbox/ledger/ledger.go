// Package ledger is the file that says which of a session's asks are open. Every hook reads it.
package ledger

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/state"
)

// Ledger is the asks of one launch. Every change is made under its lock, and an ask that was closed stays so:
// that is what makes the first answer the only one.
type Ledger struct {
	Launch  string
	Entries []*Entry
}

// Entry is an ask's state. Its text lies in a file of its own, since every hook reads the ledger.
type Entry struct {
	ID      string
	Kind    string
	Since   time.Time
	AgentID string `json:",omitempty"`
	Call    string `json:",omitempty"` // the fingerprint of the tool call, for an ask that has a dialog
	// NoDialog is set where only the hook waits on the call, so that nothing but its answer decides it.
	NoDialog bool `json:",omitempty"`

	Reply    *Reply    `json:",omitempty"` // left for the waiting process
	Outcome  Outcome   `json:",omitempty"` // empty while it is open
	ClosedAt time.Time `json:",omitzero"`
}

// Outcome is how an ask was closed. It is worded for someone whose answer came too late.
type Outcome string

// The outcomes.
const (
	Answered    Outcome = "it has already been answered"
	InTerminal  Outcome = "it was answered or dismissed in the terminal"
	Abandoned   Outcome = "its session no longer waits for it"
	Withdrawn   Outcome = "its card was taken from its session"
	SetAside    Outcome = "nobody answered in time, so its card was set aside with it"
	TimedOut    Outcome = "nobody answered in time, so it was denied"
	Unconfirmed Outcome = "the session shows no sign of your answer, so it was probably allowed in the terminal first"
)

// Open reports whether the ask is there, and still waits.
func (e *Entry) Open() bool { return e != nil && e.Outcome == "" }

// Close closes the ask, unless it is closed already.
func (e *Entry) Close(how Outcome) {
	if e.Open() {
		e.Outcome = how
		e.ClosedAt = time.Now()
		e.Reply = nil
	}
}

// Find returns an ask, or nil.
func (l Ledger) Find(id string) *Entry {
	if i := slices.IndexFunc(l.Entries, func(e *Entry) bool { return e.ID == id }); i >= 0 {
		return l.Entries[i]
	}
	return nil
}

// Reply is an inbox.Reply as it is stored.
type Reply struct {
	Choice  string   `json:"choice,omitempty"`  // one of Ask.Choices; Deny also declines a question
	Text    string   `json:"text,omitempty"`    // see Ask.TextHint
	Answers []string `json:"answers,omitempty"` // one for each of Ask.Questions
}

// File is a slot's ledger, of whichever launch asked last.
func File(slot session.Slot) state.File[Ledger] {
	return state.File[Ledger]{Path: slot.Path("asks.json"), Version: 1}
}

// Read returns the asks of one launch.
func Read(slot session.Slot, launch string) (Ledger, error) {
	l, err := File(slot).Read()
	if l.Launch != launch {
		l = Ledger{}
	}
	return l, err
}
