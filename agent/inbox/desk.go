package inbox

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/state"
)

// keptClosed is how many closed asks a ledger keeps, to tell a late answer what happened.
const keptClosed = 20

// desk is where one launch of a slot keeps its asks.
type desk struct {
	slot session.Slot
	rec  session.Record
}

// deskOf returns the desk of a slot's latest launch.
func deskOf(slot session.Slot) (desk, error) {
	rec, err := slot.Record().Read()
	return desk{slot, rec}, err
}

// live reports whether the launch is the slot's latest, and its client is still there.
func (d desk) live() bool {
	now, err := d.slot.Record().Read()
	return err == nil && now.Launch == d.rec.Launch && now.PID != 0 && d.slot.Running()
}

func (d desk) text(id string) state.File[stored] {
	return state.File[stored]{Path: d.slot.Path("asks", id+".json"), Version: 1, Strict: true}
}

// stored is what never changes of an ask.
type stored struct {
	Ask
	Transcript string `json:"transcript,omitempty"`
	// Identity, Gist and Tool find the call in the transcript, each more loosely than the last.
	Identity string `json:"identity,omitempty"`
	Gist     string `json:"gist,omitempty"`
	Tool     string `json:"tool,omitempty"`
	// Call tells one Permission from another, exactly.
	Call string `json:"call,omitempty"`
	// Spec is what a Plan would approve, if a spec has its rules.
	Spec aside.Spec `json:"spec,omitzero"`
}

// waiter is the lock that the process which waits for an ask's answer holds.
func (d desk) waiter(id string) string { return d.slot.Path("asks", id+".lock") }

func (d desk) read() (ledger.Ledger, error) { return ledger.Read(d.slot, d.rec.Launch) }

func (d desk) update(change func(*ledger.Ledger) error) error {
	return ledger.File(d.slot).Update(func(l *ledger.Ledger) error {
		if l.Launch != d.rec.Launch {
			if now, _ := d.slot.Record().Read(); now.Launch != d.rec.Launch {
				return store.ErrSuperseded
			}
			for _, e := range l.Entries {
				d.discard(e.ID)
			}
			*l = ledger.Ledger{Launch: d.rec.Launch}
		}
		return change(l)
	})
}

func (d desk) discard(id string) {
	_ = os.Remove(d.text(id).Path)
	_ = os.Remove(d.waiter(id))
	_ = os.Remove(d.handover(id).Path)
	_ = os.Remove(d.handover(id).Path + ".lock")
}

// stamp makes an ask this session's, as of now.
func (d desk) stamp(ask Ask) Ask {
	ask.ID = aside.NewID()
	ask.Slot = d.slot.N
	ask.Card = d.rec.Card
	ask.Title = d.rec.Title
	ask.Since = time.Now()
	return ask
}

// add opens an ask, and forgets the oldest closed ones.
func (d desk) add(s stored, e ledger.Entry) error {
	e.ID = s.ID
	e.Kind = string(s.Kind)
	e.Since = s.Since
	if err := d.text(s.ID).Write(s); err != nil {
		return err
	}
	change := func(l *ledger.Ledger) error {
		surplus := -keptClosed
		for _, old := range l.Entries {
			if !old.Open() {
				surplus++
			}
		}
		l.Entries = append(slices.DeleteFunc(l.Entries, func(old *ledger.Entry) bool {
			if old.Open() || surplus <= 0 {
				return false
			}
			surplus--
			d.discard(old.ID)
			return true
		}), &e)
		return nil
	}
	if err := d.update(change); err != nil { // if the ledger was damaged, the dialogs of the lost asks stay in the terminal
		d.discard(s.ID)
		return err
	}
	d.journal(journal.Ask, s.Ask, s.Summary)
	return nil
}

func (d desk) journal(kind journal.Kind, ask Ask, text string) {
	journal.Append(d.slot.State, d.journalEntry(kind, ask, text))
}

func (d desk) journalEntry(kind journal.Kind, ask Ask, text string) journal.Event {
	entry := journal.Event{Kind: kind, Text: fmt.Sprintf("%s %s: %s", ask.Kind, ask.ID, text), Card: ask.Card, Slot: ask.Slot}
	if ask.Slot == d.slot.N { // a message lies with the session that it is for, and a parked card with none
		entry.Session = d.rec.SessionID
		entry.Lease = d.rec.Lease
	}
	return entry
}

// close closes an ask, unless it is closed already.
func (d desk) close(id string, how ledger.Outcome) error {
	return d.update(func(l *ledger.Ledger) error {
		l.Find(id).Close(how)
		return nil
	})
}

// outcome says how an ask was closed, or is "" for one that is open or unknown.
func (d desk) outcome(id string) ledger.Outcome {
	l, _ := d.read() // whoever waits for the ask reports the error
	if e := l.Find(id); e != nil {
		return e.Outcome
	}
	return ""
}

// take closes an ask as answered and returns the reply that was left for it, if that is still there.
func (d desk) take(id string) (reply *Reply, err error) {
	err = d.update(func(l *ledger.Ledger) error {
		if e := l.Find(id); e.Open() && e.Reply != nil {
			reply = (*Reply)(e.Reply)
			e.Close(ledger.Answered)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return reply, nil
}
