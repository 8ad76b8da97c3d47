// Package store applies lifecycle events to the record on disk, which a slot shares with its session's hooks and
// commands. It carries out the effects that are the same for all of them.
package store

import (
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/spending"
)

var (
	// ErrSuperseded refuses an event of a session that is no longer its slot's latest.
	ErrSuperseded = errors.New("the slot has moved on to another session")
	// ErrUnsent is a message that an event called for, and that the session could not be sent.
	ErrUnsent = errors.New("the session cannot be woken")

	errUnchanged = errors.New("unchanged")
)

// Session is one launch of a slot, with its record as last read or written.
type Session struct {
	Slot session.Slot
	session.Record
}

// Read returns a slot's latest session.
func Read(slot session.Slot) (Session, error) {
	record, err := slot.Record().Read()
	return Session{slot, record}, err
}

// ReadLaunched waits for a Launch in progress, and then reads the session.
func ReadLaunched(slot session.Slot) (Session, error) {
	s := Session{Slot: slot}
	err := slot.Record().Update(func(r *session.Record) error {
		s.Record = *r
		return errUnchanged
	})
	if errors.Is(err, errUnchanged) {
		err = nil
	}
	return s, err
}

// Launch starts a client and replaces the slot's record, under one lock, so that the client's first hook finds it.
func Launch(slot session.Slot, launched lifecycle.Launched, start func() (pid int, err error)) (Session, error) {
	s := Session{Slot: slot}
	_, err := s.update(func(session.Record) (_ lifecycle.Event, err error) {
		launched.PID, err = start()
		return launched, err
	})
	return s, err
}

// Apply applies an event to the stored record, and brings s up to date. It returns the effects that are the caller's
// to carry out: those that answer a hook.
func (s *Session) Apply(event lifecycle.Event) ([]lifecycle.Effect, error) {
	return s.update(func(stored session.Record) (lifecycle.Event, error) {
		if stored.Launch != s.Launch {
			return nil, ErrSuperseded
		}
		return event, nil
	})
}

// Try applies an event that the caller can do without, and logs a failure.
func (s *Session) Try(event lifecycle.Event) []lifecycle.Effect {
	effects, err := s.Apply(event)
	logging.Dropped(err, "apply an event", "event", nameOf(event), "slot", s.Slot.N, "card", s.Card)
	return effects
}

// TryIfNeeded tries a frequent event. It takes no lock when the event would not change the record as last read.
func (s *Session) TryIfNeeded(event lifecycle.Event) []lifecycle.Effect {
	if after, _ := lifecycle.Apply(s.Record, event, time.Now()); reflect.DeepEqual(after, s.Record) {
		return nil
	}
	return s.Try(event)
}

func (s *Session) update(eventFor func(stored session.Record) (lifecycle.Event, error)) ([]lifecycle.Effect, error) {
	var event lifecycle.Event
	var before, after session.Record
	var effects []lifecycle.Effect
	err := s.Slot.Record().Update(func(stored *session.Record) (err error) {
		before = *stored
		if event, err = eventFor(before); err != nil {
			return err
		}
		after, effects = lifecycle.Apply(before, event, time.Now())
		if reflect.DeepEqual(before, after) {
			return errUnchanged
		}
		*stored = after
		return nil
	})
	if err != nil && !errors.Is(err, errUnchanged) {
		return nil, err
	}
	s.Record = after
	if from, to := lifecycle.PhaseOf(before), lifecycle.PhaseOf(after); from != to {
		slog.Info("session phase", "from", from, "to", to, "event", nameOf(event), "slot", s.Slot.N, "card", s.Card)
	}
	return s.carryOut(effects)
}

func (s *Session) carryOut(effects []lifecycle.Effect) (rest []lifecycle.Effect, err error) {
	for _, effect := range effects {
		switch effect := effect.(type) {
		case lifecycle.Journal:
			effect.Slot = s.Slot.N
			journal.Append(s.Slot.State, effect.Event)
		case lifecycle.Spend:
			logging.Dropped(spending.Count(s.Slot.State, s.Slot.N, effect.Launch, effect.From, effect.To), "add to the day's cost", "slot", s.Slot.N)
		case lifecycle.Send:
			if unsent := driver.Send(drivers.Of(s.Agent), s.Socket, effect.Message); unsent != nil {
				s.Try(effect.Otherwise)
				err = fmt.Errorf("%w (%w)", ErrUnsent, unsent)
			}
			rest = append(rest, effect)
		default:
			rest = append(rest, effect)
		}
	}
	return rest, err
}

// Journal appends an event of this session's that does not change its record.
func (s *Session) Journal(kind journal.Kind, text string) {
	journal.Append(s.Slot.State, s.Event(kind, text))
}

// JournalDenial records that a call of the session's, which summary names, was refused.
func (s *Session) JournalDenial(summary, why string) {
	event := s.Event(journal.Denied, summary+": "+why)
	event.Subject = summary
	journal.Append(s.Slot.State, event)
}

// Event returns an event of this session's, for the journal.
func (s *Session) Event(kind journal.Kind, text string) journal.Event {
	return journal.Event{Kind: kind, Text: text, Card: s.Card, Slot: s.Slot.N, Session: s.SessionID, Lease: s.Lease}
}

func nameOf(event lifecycle.Event) string { return reflect.TypeOf(event).Name() }
