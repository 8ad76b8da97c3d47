package inbox

import (
	"context"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/planning"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/spec"
)

const (
	// tick is how often a waiting process looks for its answer.
	tick = 100 * time.Millisecond
	// settleTime is how long the client's list must deny a dialog that it was never seen to have.
	settleTime = time.Second
	// dialogDeadline is how long a hook waits for its dialog to show. The client holds some dialogs back until the
	// hook exits, and the terminal must keep working.
	dialogDeadline = 15 * time.Second
)

// AwaitReply lists a session's request among the asks and waits. It returns the hook's reply once the ask is answered
// or has timed out, or the zero Reply when it was closed in another way or ctx ended: the client then goes by its own dialog.
func AwaitReply(ctx context.Context, slot session.Slot, rec session.Record, ev driver.Event) (driver.Reply, error) {
	if rules := operator.Granted(slot.State, callOf(ev)); rules != nil {
		infer(slot, rec, ev, driver.ToolWanted)
		return driver.Reply{Verb: driver.Allow, Rules: rules}, nil
	}
	d := desk{slot, rec}
	ask := d.stamp(describe(ev))
	ask.Session = true
	lock, err := state.Acquire(d.waiter(ask.ID))
	if err != nil {
		return driver.Reply{}, err
	}
	defer lock.Release()
	s := stored{Ask: ask, Transcript: ev.Request.Transcript, Identity: ev.Request.Identity, Gist: ev.Request.Gist, Tool: ev.Tool.Name, Call: callOf(ev)}
	if ask.Kind == Plan {
		s.Spec = specOf(ctx, rec, ev.Request.Plan)
	}
	if err := d.ask(s, ledger.Entry{AgentID: ev.Subagent.ID, Call: ev.Tool.Key, NoDialog: ev.Request.NoDialog}); err != nil {
		return driver.Reply{}, err
	}
	if ev.Request.NoDialog {
		logging.Dropped(attention.Await(slot, rec, ev, d.waiter(ask.ID)), "record the session's attention", "slot", slot.N)
	}
	watch := dialog{asked: ask.Since, subagent: !ev.FromMainAgent()}
	reply, err := d.wait(ctx, ask.ID, func() presence {
		return watch.look(driver.ActivityOf(drivers.Of(rec.Agent), rec.Registry, rec.PID, rec.Started), time.Now())
	})
	if reply != nil {
		infer(slot, rec, ev, driver.ToolWanted)
		return reply.forHook(ask, rec.Mode), nil
	}
	if ctx.Err() != nil { // the client ends the hook on Esc and on "No", which also end the turn
		err = d.close(ask.ID, ledger.InTerminal)
		infer(slot, rec, ev, driver.TurnEnded)
	}
	return d.afterClose(ask, ev), err
}

// HookWaits reports whether a hook of the session waits for the answer to a request that has no dialog.
func HookWaits(slot session.Slot, rec session.Record) bool {
	d := desk{slot, rec}
	l, _ := d.read() // a hook that cannot read it gives up too
	return slices.ContainsFunc(l.Entries, func(e *ledger.Entry) bool { return e.Open() && e.NoDialog && state.Held(d.waiter(e.ID)) })
}

// afterClose is the hook's reply to an ask that was closed with no answer from the list.
func (d desk) afterClose(ask Ask, ev driver.Event) driver.Reply {
	outcome := d.outcome(ask.ID)
	switch outcome {
	case "":
		return driver.Reply{}
	case ledger.TimedOut, ledger.SetAside:
		infer(d.slot, d.rec, ev, driver.ToolWanted)
		return driver.Reply{Verb: driver.Refuse, Text: unanswered(outcome)}
	case ledger.Withdrawn:
		infer(d.slot, d.rec, ev, driver.ToolWanted)
		d.journal(journal.Answer, ask, string(outcome))
		return driver.Reply{Verb: driver.Refuse, Text: "The card is no longer this session's. Stop here: call no more tools."}
	case ledger.InTerminal:
		operator.Answered(d.slot.State, time.Now())
	}
	d.journal(journal.Answer, ask, string(outcome))
	return driver.Reply{}
}

// infer records what follows an answer, for which the client fires no event.
func infer(slot session.Slot, rec session.Record, asked driver.Event, next driver.Kind) {
	err := attention.Observe(slot, rec, driver.Event{Kind: next, Subagent: asked.Subagent}, time.Now())
	logging.Dropped(err, "record the session's attention", "slot", slot.N)
}

// specOf returns the worktree's spec, if that is what the plan shows.
func specOf(ctx context.Context, rec session.Record, plan string) aside.Spec {
	found, err := spec.Find(ctx, &git.Repo{Root: rec.Worktree}, "", rec.Card)
	if err != nil || !(spec.Approval{Text: planning.SpecIn(plan)}).Covers(found) {
		return aside.Spec{}
	}
	return aside.Spec{Path: found.Path, Text: found.Text}
}

// wait returns the reply to an ask, or nil once it was closed in another way or ctx has ended.
func (d desk) wait(ctx context.Context, id string, look func() presence) (*Reply, error) {
	for ; ctx.Err() == nil; _ = clock.Sleep(ctx, tick) {
		l, err := d.read()
		e := l.Find(id)
		if err != nil || !e.Open() {
			return nil, err
		}
		if !d.live() {
			return nil, d.close(id, ledger.Abandoned)
		}
		if latest, _ := deskOf(d.slot); hasLostCard(latest.rec) {
			return nil, d.close(id, ledger.Withdrawn)
		}
		switch now := look(); {
		case now == gone:
			return nil, d.close(id, ledger.InTerminal)
		case now == there && e.Reply != nil:
			if reply, err := d.take(id); reply != nil || err != nil {
				return reply, err
			}
		}
	}
	return nil, nil
}

// presence is whether an answer would still reach the request.
type presence int

const (
	there presence = iota
	unsure
	gone
)

// dialog follows a request's dialog in the client's list of sessions. After a "Yes" in the terminal the hook keeps
// running and hears nothing.
type dialog struct {
	asked    time.Time
	subagent bool // in the background, it can be answered before its dialog shows
	shown    bool
}

func (d *dialog) look(listed driver.Activity, now time.Time) presence {
	switch {
	case listed.Status == "":
	case listed.Status == driver.Waiting:
		// One that was open before the request may be the previous dialog, about to close.
		d.shown = d.shown || now.Sub(d.asked) > settleTime || !listed.Since.Before(d.asked)
	case d.shown, now.Sub(d.asked) > dialogDeadline:
		return gone
	case listed.Since.After(d.asked) && now.Sub(listed.Since) > settleTime:
		return gone
	case listed.Since.After(d.asked), !d.subagent:
		return unsure
	}
	return there
}

// forHook turns a checked reply into the hook's.
func (r Reply) forHook(ask Ask, mode string) driver.Reply {
	switch {
	case r.Choice == always:
		return driver.Reply{Verb: driver.Allow, Rules: ask.Rules}
	case len(r.Answers) == 0 && r.Choice != Allow:
		return driver.Reply{Verb: driver.Refuse, Text: r.reason()}
	}
	return driver.Reply{Verb: driver.Allow, Answers: r.byQuestion(ask), Mode: mode}
}
