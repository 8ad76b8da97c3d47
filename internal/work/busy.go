package work

import (
	"errors"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/timesheet"
)

// A command of the session shows its slot what it is busy with by a lock, which ends even if the command is killed.

func busyLock(slot session.Slot, activity timesheet.Activity) string {
	return slot.Path(string(activity) + ".lock")
}

// BusyWith books the slot's time to an activity until done is called. A nil session, which is a person's, books nothing.
func (s *Session) BusyWith(activity timesheet.Activity) (done func()) {
	if s == nil {
		return func() {}
	}
	lock, err := state.Try(busyLock(s.Slot, activity))
	if err == nil {
		return lock.Release
	}
	if !errors.Is(err, state.ErrLocked) { // by another command that does the same
		logging.Dropped(err, "show what the session is busy with", "slot", s.Slot.N)
	}
	return func() {}
}

// Busyness returns what a session that is not waiting for a person spends its time on.
func (s *Session) Busyness() timesheet.Activity {
	for _, activity := range []timesheet.Activity{timesheet.Gate, timesheet.CI} {
		if state.Held(busyLock(s.Slot, activity)) {
			return activity
		}
	}
	return timesheet.Working
}
