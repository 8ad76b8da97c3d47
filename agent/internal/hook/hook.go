// Package hook answers the events of a slot's session. Each runs in a process of its own, which the client starts.
package hook

import (
	"context"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/work"
)

// Hook is one event, and the session in which it was fired.
type Hook struct {
	*work.Session
	Driver  driver.Driver
	Event   driver.Event
	Unread  error // why the session has no record
	Started time.Time
	// MayPush says why the card's branch may not be pushed by hand now. By default it renews the lease, so that the
	// claim cannot run out first.
	MayPush func() error
}

// Read takes a hook's input. Outside a slot it reads nothing, and returns nil.
func Read(d driver.Driver, input io.Reader) (*Hook, error) {
	if !session.Inside() {
		return nil, nil
	}
	started := time.Now()
	event, err := d.Decode(input)
	if err != nil {
		return nil, err
	}
	slot, known := session.Current()
	if known {
		logging.To(slot.State)
	}
	read := store.Read
	if event.Kind == driver.Started && slot.Running() {
		read = store.ReadLaunched
	}
	stored, unread := read(slot)
	return &Hook{Session: &work.Session{Session: stored}, Driver: d, Event: event, Unread: unread, Started: started}, nil
}

// Answer acts on the event. The guard also judges the calls of a nested client and of teammates; all else is only for
// the slot's own client.
func (h *Hook) Answer(ctx context.Context) driver.Reply {
	switch h.Event.Kind {
	case driver.ToolWanted:
		if err := h.guard(ctx); err != nil {
			h.journalRefusal(err)
			return refuse("slotkit refuses this: " + err.Error())
		}
	case driver.Prompted:
		if h.Unread != nil {
			return refuse("slotkit: " + h.Unread.Error())
		}
	case driver.Started:
		h.unwrap()
	case driver.Exited:
		if id := h.Event.Conversation.ID; id != "" && id != h.SessionID { // one that a person has cleared
			return driver.Reply{}
		}
	}
	if h.Unread != nil || !h.IsClient(h.Driver.ClientPID()) {
		return driver.Reply{}
	}
	if h.Event.Kind == driver.TurnEnded {
		return h.turnEnded(ctx)
	}
	if h.Event.Kind == driver.TurnFailed {
		defer h.Report() // the record comes first, since it tells the inbox that the slot deals with the failure
	} else {
		h.Report()
	}
	return h.dispatch(ctx)
}

func (h *Hook) dispatch(ctx context.Context) driver.Reply {
	switch ev := h.Event; ev.Kind {
	case driver.Started:
		return h.started(ctx)
	case driver.Prompted:
		return h.prompted(ctx)
	case driver.ToolWanted:
		if ev.Tool.Action == driver.StartReviewer && h.Holds() {
			return h.reviewRequested(ctx)
		}
		if ev.Tool.Action == driver.PresentPlan && ev.FromMainAgent() && h.Holds() {
			return h.planPresented(ctx)
		}
		return driver.Reply{Verb: driver.Proceed}
	case driver.Asked:
		return h.asked(ctx)
	case driver.Denied:
		logging.Dropped(inbox.ListDenial(h.Slot, h.Record, ev), "list a denied call", "slot", h.Slot.N, "card", h.Card)
	case driver.ToolDone:
		h.noteRead()
		return h.Inform(nil)
	case driver.ToolsDone:
		if ev.FromMainAgent() {
			h.TryIfNeeded(lifecycle.ToolsDone{})
		}
	case driver.PlanApproved:
		return h.Inform(h.planApproved(ctx))
	case driver.SubagentStarted:
		if ev.Subagent.Reviewer {
			h.Try(lifecycle.ReviewerStarted{Reviewer: ev.Subagent.ID})
		}
	case driver.SubagentEnded:
		h.subagentEnded(ctx)
	case driver.TurnFailed:
		if ev.FromMainAgent() {
			h.Try(lifecycle.TurnFailed{Failure: ev.Failure})
		}
	case driver.Exited:
		if ev.Exit == driver.PersonLeft || ev.Exit == driver.PersonClosed {
			h.Try(lifecycle.PersonLeft{})
		}
	}
	return driver.Reply{}
}

func refuse(why string) driver.Reply { return driver.Reply{Verb: driver.Refuse, Text: why} }

// unwrap finds the client behind an agent.command that wraps it.
func (h *Hook) unwrap() {
	client := h.Driver.ClientPID()
	ours := h.Unread == nil && h.Launch == os.Getenv(session.EnvLaunch) && h.Slot.Running()
	if ours && proc.Descends(client, h.PID) && proc.Descends(os.Getpid(), client) {
		h.TryIfNeeded(lifecycle.Unwrapped{PID: client})
	}
}

// Report shows the event to the operator. A failure to do so never fails the session.
func (h *Hook) Report() {
	logging.Dropped(attention.Observe(h.Slot, h.Record, h.Event, h.Started), "record the session's attention", "slot", h.Slot.N)
	logging.Dropped(ledger.CloseEnded(h.Slot, h.Record, h.Event, h.Started), "close the session's asks", "slot", h.Slot.N)
}

// Inform gives the main agent news and its mail, along with a tool's result.
func (h *Hook) Inform(news []string) driver.Reply {
	if !h.Event.FromMainAgent() {
		return driver.Reply{}
	}
	if deliver, ok := lifecycle.Find[lifecycle.Deliver](h.TryIfNeeded(lifecycle.ToolDone{Call: h.Event.Tool.Key})); ok {
		news = append(news, deliver.Mail...)
	}
	if len(news) == 0 {
		return driver.Reply{}
	}
	return driver.Reply{Verb: driver.Inform, Text: strings.Join(news, "\n\n")}
}

// turnEnded ends a session that has finished, and tells one that has not to go on.
func (h *Hook) turnEnded(ctx context.Context) driver.Reply {
	h.awaitCommands(ctx)
	asking := attention.Of(h.Slot).Cause == attention.Request
	effects := h.Try(lifecycle.TurnEnded{LastWords: h.Event.Text, Background: h.Event.Background, Asking: asking})
	if goOn, ok := lifecycle.Find[lifecycle.Continue](effects); ok {
		return driver.Reply{Verb: driver.Continue, Text: goOn.Prompt}
	}
	h.Report()
	if h.Headless && h.Stalled != "" { // its client is about to exit
		logging.Dropped(inbox.TimeOut(h.Slot, 0, nil), "set a stalled card aside", "slot", h.Slot.N) // it is then parked
	}
	if _, end := lifecycle.Find[lifecycle.EndClient](effects); end && !h.Headless && caller.UnderClient(h.Record) {
		logging.Dropped(syscall.Kill(h.PID, syscall.SIGTERM), "end the client", "slot", h.Slot.N) // the slot then ends it
	}
	return driver.Reply{}
}
