package attention

import (
	"cmp"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/state"
)

// The sources of marks, besides each subagent and each ask that Raise was told of.
const (
	mainAgent = "main"
	notice    = "notice" // a reminder, which does not say whose dialog it means
)

// reports is the latest report from each source in one launch. Only the latest counts, so the order in which hooks
// get to write does not matter.
type reports struct {
	Launch string
	Marks  map[string]mark
}

type mark struct {
	Attention
	At time.Time
	// OverridesIdle is set when the mark holds although the client lists itself as idle.
	OverridesIdle bool `json:"Firm,omitempty"`
	// While is the lock with whose release the mark ends, if there is one.
	While string `json:",omitempty"`
}

func fileOf(slot session.Slot) state.Slate[reports] {
	return state.Slate[reports]{Path: slot.Path("attention.json"), Version: 1}
}

// Observe records a session's event. at is when its hook started.
func Observe(slot session.Slot, rec session.Record, ev driver.Event, at time.Time) error {
	source, m := markOf(ev)
	if m.State == "" {
		return nil
	}
	return write(slot, rec, source, m, at)
}

// Raise records that the session waits for the answer to an ask that has no dialog.
func Raise(slot session.Slot, rec session.Record, ask, why string) error {
	return write(slot, rec, "ask "+ask, mark{Attention: needsYou(Request, why), OverridesIdle: true}, time.Now())
}

// Await records a request that has no dialog, for as long as its hook holds a lock. The model may go on meanwhile, and
// the client may kill the hook with no event.
func Await(slot session.Slot, rec session.Record, ev driver.Event, lock string) error {
	return write(slot, rec, lock, mark{Attention: needsYou(Request, requestOf(ev)), OverridesIdle: true, While: lock}, time.Now())
}

// Lower undoes Raise.
func Lower(slot session.Slot, rec session.Record, ask string) error {
	return write(slot, rec, "ask "+ask, mark{Attention: Attention{State: Working}}, time.Now())
}

// markOf says what an event means. The mark has no state when the event changes nothing.
func markOf(ev driver.Event) (source string, m mark) {
	source = cmp.Or(ev.Subagent.ID, mainAgent)
	switch ev.Kind {
	case driver.Started:
		if ev.Origin != driver.Compacted {
			m.State = Idle
		}
	case driver.Exited:
		if ev.Exit == driver.ClientEnded || ev.Exit == driver.PersonLeft {
			m.State = Ended
		}
	case driver.Prompted, driver.ToolWanted, driver.Denied, driver.ToolDone, driver.PlanApproved, driver.ToolsDone:
		m.State = Working
	case driver.SubagentEnded:
		if !ev.FromMainAgent() && ev.Subagent.Name != "" {
			m.State = Idle
		}
	case driver.Asked:
		if !ev.Request.NoDialog { // see Await
			m.Attention = needsYou(Request, requestOf(ev))
		}
	case driver.TurnEnded:
		m.State = Idle
		if ev.Background {
			m = mark{Attention: Attention{State: Working, Why: "in the background"}, OverridesIdle: true}
		}
	case driver.TurnFailed:
		m.Attention = Attention{State: Idle, Why: ev.Failure.Message}
		if ev.Failure.Cause == driver.AccountProblem {
			m = mark{Attention: needsYou(Terminal, cmp.Or(ev.Failure.Message, ev.Failure.Code)), OverridesIdle: true}
		}
	case driver.DialogOpen:
		return notice, mark{Attention: needsYou(Request, ev.Text)}
	case driver.InputNeeded:
		return notice, mark{Attention: needsYou(Terminal, ev.Text)}
	case driver.WentIdle:
		return notice, mark{Attention: Attention{State: Idle}}
	}
	return source, m
}

func requestOf(ev driver.Event) string {
	switch ev.Request.Kind {
	case driver.Questions:
		return "a question"
	case driver.Plan:
		return "a plan to approve"
	}
	return "permission for " + ev.Tool.Name
}

func write(slot session.Slot, rec session.Record, source string, m mark, at time.Time) error {
	m.At, m.Since = at, at
	return fileOf(slot).Update(func(r *reports) error {
		if r.Launch != rec.Launch || r.Marks == nil {
			if current, _ := slot.Record().Read(); current.Launch != rec.Launch {
				return nil // a hook that outlived its session
			}
			*r = reports{rec.Launch, map[string]mark{}}
		}
		r.put(source, m)
		return nil
	})
}

func (r reports) put(source string, m mark) {
	old := r.Marks[source]
	// A time ahead of the clock means that the clock was set back, and must not silence every later event.
	if old.At.After(m.At) && time.Until(old.At) < time.Minute {
		return
	}
	if old.State == m.State && m.State != NeedsYou {
		m.Since = old.Since
	}
	r.Marks[source] = m
}
