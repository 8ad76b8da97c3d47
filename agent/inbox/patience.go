package inbox

import (
	"errors"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

// An ask holds its slot only for so long. Then a permission is denied, and any other ask takes its card out of the slot.

// unanswered is what the model is told of an ask that has timed out.
func unanswered(how ledger.Outcome) string {
	if how == ledger.SetAside {
		return "Nobody is there to answer now, so slotkit sets the card aside with this ask and saves your work. " +
			"The card's next session gets the answer. Stop here: call no more tools."
	}
	return "Nobody is there to allow this, so it is denied. Go on with what runs unasked, as the brief lists it. " +
		"Never disguise, rename or wrap the command to get it through. If the card cannot be finished without it, " +
		"run `" + invoked.Agent() + " card park --reason \"...\"` and name the command, leaving out any secret."
}

// wait is an ask that holds a slot.
type wait struct {
	kind     Kind
	lasted   time.Duration
	patience time.Duration // agent.patience
	away     bool
}

// over reports whether the ask has waited long enough. A permission needs no other work to time out, since its own
// session is the work.
func (w wait) over(otherWork func() bool) bool {
	limit := w.patience
	if w.away {
		limit = min(limit, operator.AwayPatience)
	}
	return limit > 0 && w.lasted >= limit && (w.kind == Permission || otherWork())
}

// nobodyWaits reports whether a session's ask times out as it is asked.
func nobodyWaits(rec session.Record, kind Kind) bool {
	return rec.Headless || rec.Planning && kind == Plan
}

// ask opens an ask that its session waits for.
func (d desk) ask(s stored, e ledger.Entry) error {
	if err := d.add(s, e); err != nil || !nobodyWaits(d.rec, s.Kind) {
		return err
	}
	_, err := d.timeOut(s)
	return err
}

// TimeOut ends the waits of a slot's session that have outlasted patience. otherWork reports whether the slot has
// anything else to do, and is called only when that matters. A session with no card is a person's, and may wait.
func TimeOut(slot session.Slot, patience time.Duration, otherWork func() bool) error {
	d, err := deskOf(slot)
	if err != nil || d.rec.Card == 0 || d.rec.PID == 0 || d.rec.Aside != nil {
		return err
	}
	asks, err := ofSlot(slot)
	for _, ask := range asks {
		away := !operator.AwaySince(slot.State).IsZero()
		unattended := nobodyWaits(d.rec, ask.Kind)
		if !d.holdsUp(ask) || !unattended && !(wait{ask.Kind, time.Since(ask.Since), patience, away}).over(otherWork) {
			continue
		}
		timedOut, failure := d.end(ask)
		if timedOut && !unattended {
			operator.TimedOut(slot.State, time.Now())
		}
		err = errors.Join(err, failure)
	}
	return err
}

// holdsUp reports whether the session does nothing until the ask is answered.
func (d desk) holdsUp(ask Ask) bool {
	switch ask.Kind {
	case Message:
		return false
	case Permission:
		return true
	case Stalled, Terminal:
		return d.rec.Holds()
	}
	return d.rec.Holds() && (state.Held(d.waiter(ask.ID)) || !d.rec.Expecting.IsZero())
}

// end times out an ask of any kind, and reports whether that came before every answer.
func (d desk) end(ask Ask) (bool, error) {
	live := store.Session{Slot: d.slot, Record: d.rec}
	switch ask.Kind {
	case Stalled:
		_, err := live.Apply(lifecycle.AskSetAside{Aside: session.Aside{Ask: asideOf(stored{Ask: ask})}, Stall: true})
		return live.Aside != nil, err
	case Terminal:
		why := fmt.Sprintf("Its session waited %s in its terminal, at something that cannot be answered from elsewhere: %s",
			text.Span(time.Since(ask.Since)), ask.Detail)
		_, err := live.Apply(lifecycle.LimitReached{Halt: session.Halt{Why: why, Park: true}})
		return err == nil, err
	}
	s, err := d.text(ask.ID).Read()
	if err != nil {
		return false, err
	}
	return d.timeOut(s)
}

// timeOut closes an ask of the ledger, unless an answer is first. The ask is stored in its next place before it leaves
// this one, so that the list always has it.
func (d desk) timeOut(s stored) (bool, error) {
	outcome := ledger.SetAside
	if s.Kind == Permission {
		outcome = ledger.TimedOut
	}
	err := d.changeOpen(s.ID, func(e *ledger.Entry) (err error) {
		if outcome == ledger.TimedOut {
			err = keepDenial(d.slot.State, s)
		} else {
			err = d.setAside(s, e.Call)
		}
		e.Close(outcome)
		return err
	})
	if errors.Is(err, ErrGone) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	d.journal(journal.Answer, s.Ask, string(outcome))
	if s.Kind == Permission {
		d.journalDenial(s.Ask, "nobody answered in time")
		return true, nil
	}
	return true, attention.Lower(d.slot, d.rec, s.ID)
}

func (d desk) setAside(s stored, call string) error {
	live := store.Session{Slot: d.slot, Record: d.rec}
	if _, err := live.Apply(lifecycle.AskSetAside{Aside: session.Aside{Ask: asideOf(s), Call: call}}); err != nil {
		return err
	}
	if live.Aside == nil || live.Aside.ID != s.ID { // the card has left the session, or leaves it with another ask
		return ErrGone
	}
	return nil
}
