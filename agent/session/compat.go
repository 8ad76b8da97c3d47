package session

import "github.com/slotkit/slotkit/agent/claude"

// Reach records a limit.
//
// Deprecated: Use [Halt.Then].
func (r *Record) Reach(h Halt) { r.Halt = r.Halt.Then(h) }

// Mine reports whether this process was started by the recorded session itself.
//
// Deprecated: Use [Record.IsClient].
func (r Record) Mine() bool { return r.IsClient(claude.PID()) }

// Amend changes the record of a launch, unless the slot has moved on to another.
//
// Deprecated: slotkit changes a record only by applying an event to it.
func (s Slot) Amend(launch string, change func(*Record)) error {
	return s.Record().Update(func(r *Record) error {
		if r.Launch == launch {
			change(r)
		}
		return nil
	})
}

// AskToStop has the slot quit once its card is finished.
//
// Deprecated: Use [Slot.RequestStop].
func (s Slot) AskToStop() error { return s.RequestStop() }

// StopAsked reports a request to stop, and leaves it standing.
//
// Deprecated: Use [Slot.StopRequested].
func (s Slot) StopAsked() bool { return s.StopRequested() }

// AskedToStop reports and clears a request to stop.
//
// Deprecated: Use [Slot.ConsumeStopRequest].
func (s Slot) AskedToStop() bool { return s.ConsumeStopRequest() }
