// Package caller is the one answer to "is this command run by a person or by an agent, and with which lease?".
package caller

import (
	"os"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/work"
)

// Role is what a caller is to a clone.
type Role int

// The roles.
const (
	Person Role = iota
	// Agent runs in a session of one of the clone's slots.
	Agent
	// Visitor runs in a session of another clone's slot, such as a test that has made this repository. It uses the
	// cards as a person does, but is never the operator.
	Visitor
)

// Caller is who runs this process.
type Caller struct {
	Role Role
	Slot session.Slot // an agent's or a visitor's, where that can be told
	// Session is the slot's latest session, if this process belongs to it and not to an earlier one.
	Session *work.Session
}

// Identify finds out who runs this process in a clone. Ancestry comes first, since a script or a test runner in between
// may have cleared or changed the environment.
func Identify(clone state.Dir) Caller {
	for _, slot := range session.All(clone) {
		s, _ := work.Read(slot) // a record that cannot be read names no client
		if s.PID != 0 && slot.Running() && proc.Descends(os.Getppid(), s.PID) {
			return Caller{Role: Agent, Slot: slot, Session: s}
		}
	}
	c := FromEnvironment()
	if c.Slot.State != "" && c.Slot.State != clone {
		c.Role = Visitor
	}
	return c
}

// FromEnvironment goes by the variables that a slot gives its session, for a command that works on no clone.
func FromEnvironment() Caller {
	if !session.Inside() {
		return Caller{Role: Person}
	}
	c := Caller{Role: Agent}
	slot, known := session.Current()
	if !known {
		return c
	}
	c.Slot = slot
	if s, err := work.Read(slot); err == nil && s.Launch != "" && s.Launch == os.Getenv(session.EnvLaunch) {
		c.Session = s
	}
	return c
}

// CardSession returns the session that the caller runs in, if that was given one of this clone's cards.
func (c Caller) CardSession() (*work.Session, bool) {
	if c.Role != Agent || c.Session == nil || c.Session.Card == 0 {
		return nil, false
	}
	return c.Session, true
}

// UnderClient reports whether this process was started by a session's own client, and not by one nested inside it.
// Only then may it signal the recorded pid.
func UnderClient(record session.Record) bool {
	return record.IsClient(drivers.Of(record.Agent).ClientPID()) && proc.Descends(os.Getpid(), record.PID)
}
