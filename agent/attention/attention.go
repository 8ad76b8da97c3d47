// Package attention tells whether a slot works, rests or needs a person, from its hooks' reports and from the
// client's own list of sessions.
package attention

import (
	"cmp"
	"maps"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
)

// State is a slot's attention.
type State string

// The states.
const (
	Unknown  State = "unknown" // nothing was reported, which is not idle
	Working  State = "working"
	NeedsYou State = "needs-you"
	Idle     State = "idle"
	Ended    State = "ended"
)

// Cause is the way in which a slot needs a person.
type Cause string

// The causes.
const (
	Request  Cause = "request"  // one that a hook or `mage ask` has put among the asks
	Dialog   Cause = "dialog"   // one that the client lists as open, which may or may not be such a request
	Terminal Cause = "terminal" // something that can only be dealt with in the slot's terminal
	Stalled  Cause = "stalled"  // the session stopped with its card unfinished
)

// Attention is a state, since when it holds, and why.
type Attention struct {
	State State
	Since time.Time // zero when that is not known
	Why   string    `json:",omitempty"` // may hold the agent's text
	Cause Cause     `json:",omitempty"` // set with NeedsYou
}

const (
	// startDeadline is how long a client may take to report its start. No hook fires during a start-up dialog.
	startDeadline = 10 * time.Second
	// listLag is how long the client's list may take to catch up with a hook.
	listLag = 2 * time.Second
)

func needsYou(cause Cause, why string) Attention {
	return Attention{State: NeedsYou, Why: why, Cause: cause}
}

func (a Attention) since(t time.Time) Attention {
	a.Since = t
	return a
}

// Of returns a slot's attention. It reads a few small files, and starts no process.
func Of(slot session.Slot) Attention {
	rec, err := slot.Record().Read()
	if err != nil {
		return Attention{State: Unknown, Why: err.Error()}
	}
	if !slot.Running() {
		return between(rec, time.Time{})
	}
	status, _ := slot.Status().Read() // without it, the session's own reports decide
	switch {
	case status.NeedsYou:
		return needsYou(Terminal, status.Detail).since(status.Since)
	case rec.PID == 0 && status.Phase == session.InSession && !rec.Reported:
		return Attention{State: Unknown, Since: rec.Started}
	case rec.PID == 0:
		return between(rec, status.Since)
	}
	r, err := fileOf(slot).Read()
	if err != nil {
		return Attention{State: Unknown, Why: err.Error()}
	}
	if r.Launch != rec.Launch {
		r = reports{}
	}
	maps.DeleteFunc(r.Marks, func(_ string, m mark) bool { return m.While != "" && !state.Held(m.While) })
	agent := drivers.Of(rec.Agent)
	if rec.Plain && !rec.Reported && agent.Profile().StartsAtPrompt {
		return Attention{State: Idle, Since: rec.Started}
	}
	return decide(rec, r, driver.ActivityOf(agent, rec.Registry, rec.PID, rec.Started), time.Now())
}

// between is the attention of a slot that has no live session.
func between(rec session.Record, since time.Time) Attention {
	if rec.Launch == "" {
		return Attention{State: Unknown, Since: since}
	}
	return Attention{State: Ended, Since: since}
}

// decide is the attention of a live session.
func decide(rec session.Record, r reports, listed driver.Activity, now time.Time) Attention {
	if len(r.Marks) == 0 {
		if rec.Reported || rec.Headless || now.Sub(rec.Started) < startDeadline {
			return Attention{State: Unknown, Since: rec.Started}
		}
		why := "the session has not started: a dialog about trust, settings or login may be open, or its hooks are turned off; see `" + invoked.Operator() + " doctor`"
		return needsYou(Terminal, why).since(rec.Started.Add(startDeadline))
	}
	turn := r.turn()
	if turn.State == Ended {
		return turn.Attention
	}
	if need, ok := r.need(listed); ok {
		if need.Cause == Request && !need.OverridesIdle && listed.Status == driver.Waiting {
			need.Cause = Dialog // which stays open, should its hook be gone
		}
		return need.Attention
	}
	if listed.Status == driver.Waiting {
		return needsYou(Dialog, cmp.Or(listed.WaitingFor, "a dialog is open")).since(listed.Since)
	}
	a := reconcile(turn, listed, now)
	if (a.State == Idle || turn.OverridesIdle) && rec.Stalled != "" && rec.Holds() {
		return needsYou(Stalled, rec.Stalled).since(a.Since)
	}
	return a
}

// turn is the latest report on the main agent.
func (r reports) turn() mark {
	m, ok := r.Marks[mainAgent]
	if n := r.Marks[notice]; n.State == Idle && n.At.After(m.At) && m.State != Idle && m.State != Ended && !m.OverridesIdle {
		return n // the end of the turn was never reported
	} else if !ok {
		m.State = Unknown
	}
	return m
}

// need returns the oldest need of a person that nothing later has ended.
func (r reports) need(listed driver.Activity) (oldest mark, found bool) {
	turn := r.turn()
	for source, m := range r.Marks {
		over := false
		switch {
		case m.State != NeedsYou:
			continue
		case m.OverridesIdle && source != mainAgent: // Lower ends it
		case listed.Status != "" && listed.Status != driver.Waiting && listed.Since.After(m.At):
			over = !m.OverridesIdle || listed.Status == driver.Busy
		case source == notice:
			over = r.saidAfter(m.At)
		default: // no subagent outlasts a turn that left nothing in the background
			over = turn.State == Idle && turn.At.After(m.At)
		}
		if !over && (!found || m.Since.Before(oldest.Since)) {
			oldest, found = m, true
		}
	}
	return oldest, found
}

func (r reports) saidAfter(t time.Time) bool {
	for _, m := range r.Marks {
		if m.At.After(t) {
			return true
		}
	}
	return false
}

// reconcile compares the hooks' last report with the client's list, which also knows of Esc, and of a stop that
// another hook refused.
func reconcile(turn mark, listed driver.Activity, now time.Time) Attention {
	newer := listed.Since.After(turn.At)
	state := turn.State
	switch {
	case listed.Status == driver.Idle && newer && !turn.OverridesIdle:
		state = Idle
	case listed.Status == driver.Background && newer, listed.Status == driver.Busy && (newer || now.Sub(turn.At) > listLag):
		state = Working
	}
	if state == turn.State {
		return turn.Attention
	}
	return Attention{State: state, Since: listed.Since}
}
