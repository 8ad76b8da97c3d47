package ledger

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
)

// CloseEnded closes the asks that an event shows to be over. at is when its hook started: an event closes nothing
// that was asked after it.
func CloseEnded(slot session.Slot, rec session.Record, ev driver.Event, at time.Time) error {
	if ev.Kind == driver.ToolWanted { // it ends nothing, and is the hook with the most else to do
		return nil
	}
	if l, err := Read(slot, rec.Launch); err != nil || len(l.endedBy(ev, at)) == 0 {
		return err
	}
	outcome := InTerminal
	if ev.Kind == driver.Exited {
		outcome = Abandoned
	}
	return File(slot).Update(func(l *Ledger) error {
		if l.Launch != rec.Launch {
			return nil // the next launch has asked since
		}
		for _, e := range l.endedBy(ev, at) {
			e.Close(outcome)
		}
		return nil
	})
}

func (l Ledger) endedBy(ev driver.Event, at time.Time) []*Entry {
	return slices.DeleteFunc(slices.Clone(l.Entries), func(e *Entry) bool {
		return !e.Open() || e.Call == "" || e.Since.After(at) || !l.ends(ev, e)
	})
}

func (l Ledger) ends(ev driver.Event, e *Entry) bool {
	sameAgent := ev.Subagent.ID == e.AgentID && !e.NoDialog
	switch ev.Kind {
	case driver.ToolDone, driver.PlanApproved:
		return sameAgent && ev.Tool.Key == e.Call && !l.hasTwin(e)
	case driver.ToolsDone, driver.TurnEnded, driver.TurnFailed:
		return sameAgent
	case driver.SubagentEnded:
		return sameAgent && !ev.FromMainAgent()
	}
	return ev.Kind == driver.Exited
}

// hasTwin reports whether an identical call has waited beside this one. The end of either then looks the same, so the ask
// stays until its whole batch has ended.
func (l Ledger) hasTwin(e *Entry) bool {
	return slices.ContainsFunc(l.Entries, func(other *Entry) bool {
		return other != e && other.Call == e.Call && other.AgentID == e.AgentID && (other.Open() || other.ClosedAt.After(e.Since))
	})
}
