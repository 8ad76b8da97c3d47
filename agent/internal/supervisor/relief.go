package supervisor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/usagelimit"
	"github.com/slotkit/slotkit/internal/work"
)

// A slot whose agent is at its usage limit releases its card when a slot of another agent can relieve it.

// longLimit is how long a card may wait for a limit, to keep its conversation, while the other agent's slots are busy.
const longLimit = 15 * time.Minute

// stalledCard is a card whose slot waits for a usage limit.
type stalledCard struct {
	agent    string
	planning bool          // its session only drafts a plan
	wait     time.Duration // so far, and still to come
	// hasLabels is false where they cannot be read. It may ask the forge.
	hasLabels func(wanted []string) bool
}

// peer is a running slot of the clone.
type peer struct {
	agent    string
	labels   []string
	planning bool
	waiting  bool // for a card, with nothing known against its account
	paused   bool // by its agent's limit, or by a fault
	leaving  bool // it takes no further card
}

// canRelieve reports whether a card is better off in the queue, for this slot to take, than with its conversation.
func (p peer) canRelieve(c stalledCard) bool {
	switch {
	case p.agent == c.agent, p.paused, p.leaving, p.planning && !c.planning:
		return false
	case !p.waiting && c.wait <= longLimit:
		return false
	}
	return len(p.labels) == 0 || c.hasLabels(p.labels)
}

// peerOf reads another slot, which has shown a status.
func peerOf(other session.Slot, status session.Status) peer {
	p := peer{agent: drivers.KindOf(status.Agent), labels: splitLabels(status.Label), planning: status.Planning}
	_, limited := usagelimit.At(p.agent, time.Now())
	standing, _ := trouble.List(other.State) // `mage asks` reports what cannot be read
	loggedOut := slices.ContainsFunc(standing, func(t trouble.Trouble) bool { return t.Cause == trouble.AccountOf(p.agent) })
	p.waiting = status.Phase == session.Waiting && !loggedOut
	p.paused = limited || status.Phase == session.Paused
	p.leaving = other.StopRequested() || status.Once && status.Phase != session.Waiting
	return p
}

// findRelief returns the agent of a slot that can take over the card that this one holds, or "".
func (s *slot) findRelief(ctx context.Context, held *work.Session) string {
	for _, other := range session.All(s.State) {
		status, err := other.Status().Read()
		if err != nil || drivers.Wrote(s.driver, status.Agent) || !other.Running() {
			continue
		}
		limit, holds := usagelimit.At(s.kind(), time.Now())
		stalled := s.stalled(ctx, held)
		stalled.agent = s.kind() // the record's may be another, after a restart
		stalled.wait = limit.Until.Sub(cmp.Or(s.failures.limitedSince, time.Now()))
		if p := peerOf(other, status); holds && p.canRelieve(stalled) {
			return p.agent
		}
	}
	return ""
}

// mayRelieve reports whether this slot, which waits, would take over a card should its slot meet a usage limit. A
// draining slot stays for that, even at a limit of its own, which may end first. It does not stay for a card that
// waits for a person or on a fault.
func (s *slot) mayRelieve(ctx context.Context, c card.Claim) bool {
	owner := session.Slot{N: c.Owner.Slot, State: s.State}
	if c.State != card.Working || c.Owner != s.queue().Slot(owner.N) || owner.N == 0 || slices.Contains(s.skip, c.Card) {
		return false
	}
	status, err := owner.Status().Read()
	if err != nil || drivers.Wrote(s.driver, status.Agent) || !owner.Running() {
		return false
	}
	// In this order, since a failed turn is in the record first, and stays there until the limit is stored.
	need := attention.Of(owner).State
	held, _ := work.Read(owner) // its own slot reports the error
	_, limited := usagelimit.At(status.Agent, time.Now())
	limited = limited || held.Failure.Cause == driver.RateLimited && !held.Judged
	if need == attention.NeedsYou && held.Failure.Cause != driver.RateLimited || status.Phase == session.Paused && !limited {
		return false
	}
	stalled := s.stalled(ctx, held)
	stalled.agent = drivers.KindOf(status.Agent)
	return peer{agent: s.kind(), labels: s.queue().Only, planning: s.Plan, waiting: true}.canRelieve(stalled)
}

func (s *slot) stalled(ctx context.Context, held *work.Session) stalledCard {
	hasLabels := func(wanted []string) bool { return s.readLabels(ctx, held.Card).HasLabels(wanted) }
	return stalledCard{planning: held.Planning, hasLabels: hasLabels}
}

// labelled is a card as read for its labels.
type labelled struct {
	card.Entry
	due time.Time // when to read it again
}

// readLabels spares the forge a request each second, all through a limit. A card that cannot be read has no labels.
func (s *slot) readLabels(ctx context.Context, number int) card.Entry {
	if known := s.labelled[number]; time.Now().Before(known.due) {
		return known.Entry
	}
	q := s.queue()
	e, err := q.Get(ctx, number)
	logging.Dropped(err, "read a card's labels", "slot", s.N, "card", number)
	s.labelled[number] = labelled{e, time.Now().Add(slowPolls * q.Pace())}
	return e
}

// releaseTo releases the card for a slot of another agent.
func (s *slot) releaseTo(ctx context.Context, held *work.Session, agent string) error {
	ours := s.driver.Profile().Name
	s.console.say("%s is at its usage limit, and a slot that runs %s can take card #%d.", ours, drivers.Of(agent).Profile().Name, held.Card)
	return s.release(ctx, held, ours+" reached its usage limit with the card unfinished: go on from the branch and the ledger")
}

// release gives up a card between two sessions, at no cost in attempts. The next round vacates the worktree.
func (s *slot) release(ctx context.Context, held *work.Session, reason string) error {
	q := s.queue()
	if err := held.Tree(q.Workspace).Save(ctx); err != nil {
		return err
	}
	_, err := held.Dispose(ctx, q, lifecycle.Disposition{Action: lifecycle.Release, Reason: reason, Unfinished: true})
	return work.IgnoreLost(err)
}
