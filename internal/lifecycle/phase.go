package lifecycle

import "github.com/slotkit/slotkit/agent/session"

// Phase is where a session is in its life. It is derived from the record, and not stored.
type Phase string

// The phases, in order. Only Working and Waiting alternate.
const (
	Vacant     Phase = "vacant"     // the slot has never launched a session
	Launching  Phase = "launching"  // the client runs, and has not reached its first prompt
	Claiming   Phase = "claiming"   // the prompt hook is claiming a card and preparing its worktree
	Working    Phase = "working"    // on a card, or for a person
	Waiting    Phase = "waiting"    // it has stopped, for a person or for work in the background
	Ending     Phase = "ending"     // the client runs, and has nothing more to do
	Ended      Phase = "ended"      // the client is gone, and the Outcome has yet to be applied
	Reconciled Phase = "reconciled" // nothing more is owed for this session
)

// PhaseOf returns a session's phase.
func PhaseOf(r session.Record) Phase {
	switch {
	case r.Launch == "":
		return Vacant
	case r.PID == 0 && r.Judged:
		return Reconciled
	case r.PID == 0:
		return Ended
	case MustEnd(r), finished(r):
		return Ending
	case !r.Reported, !r.Tried && !r.Plain:
		return Launching
	case r.Claiming:
		return Claiming
	case r.Stalled != "", !r.Dozing.IsZero(), !r.Expecting.IsZero():
		return Waiting
	}
	return Working
}

// MustEnd reports whether a session cannot go on, so that its client is ended without waiting for its last words.
func MustEnd(r session.Record) bool {
	stopped := r.Stalled != "" || !r.Expecting.IsZero()
	return r.ClaimError != "" || r.Halt.Why != "" || !r.Plain && failed(r) || r.Aside != nil && stopped
}

// Overstays reports whether a client is only still there for its last words. One whose card has been delivered may
// keep working, since its last steps are its own; one that has lost its card may not.
func Overstays(r session.Record, working func() bool) bool {
	return Settlement(r.Settled) == Lost || !r.EndAsked.IsZero() || r.Aside != nil || r.Settled != "" && !working()
}

// finished reports whether the end of a turn is the end of the session.
func finished(r session.Record) bool {
	return !r.EndAsked.IsZero() || r.Card != 0 && !r.Holds() || r.Halt.Why != "" || r.Aside != nil
}

func failed(r session.Record) bool { return r.Failure != session.Failure{} }
