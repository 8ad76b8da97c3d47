// Package lifecycle is the life of a session as pure functions: Apply is the only writer of its record, and Outcome
// the only judge of what its end means for its card. Neither does I/O or reads a clock.
package lifecycle

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/journal"
)

// Event is something that happened to a session.
type Event interface{ apply(*transition) }

// Apply returns the record after an event, and what must now be done. It leaves the record that it is given unchanged.
func Apply(r session.Record, e Event, now time.Time) (session.Record, []Effect) {
	if _, launched := e.(Launched); !launched && PhaseOf(r) == Vacant {
		return r, nil
	}
	r.Mail = slices.Clone(r.Mail)
	r.Reviews = maps.Clone(r.Reviews)
	r.Read = maps.Clone(r.Read)
	t := transition{Record: r, now: now}
	e.apply(&t)
	return t.Record, t.effects
}

// transition is one Apply in progress.
type transition struct {
	session.Record
	now     time.Time
	effects []Effect
}

func (t *transition) emit(effect Effect) { t.effects = append(t.effects, effect) }

func (t *transition) entry(kind journal.Kind, format string, args ...any) journal.Event {
	e := journal.Event{At: t.now, Kind: kind, Text: fmt.Sprintf(format, args...), Card: t.Card, Session: t.SessionID, Lease: t.Lease}
	if kind == journal.Session {
		e.Agent = t.Agent
		e.Transcript = t.Transcript
		e.Worktree = t.Worktree
	}
	return e
}

func (t *transition) journal(kind journal.Kind, format string, args ...any) {
	t.emit(Journal{t.entry(kind, format, args...)})
}
