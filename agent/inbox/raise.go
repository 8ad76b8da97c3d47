package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/spec"
)

// maxChoices is the limit on the choices of `mage ask`: each has one digit.
const maxChoices = 9

// Raised is an ask that a session has put to the operator.
type Raised struct {
	Ask
	desk desk
	lock *state.Lock
}

// Raise lists a session's request to verify or decide something. With no choices, they are yes and no. The ask lasts
// as long as the session: when nothing waits for it any more, the answer is sent as a message.
func Raise(slot session.Slot, rec session.Record, cfg config.Config, request string, choices []string) (*Raised, error) {
	request, err := checkText(request, "request")
	if err != nil {
		return nil, err
	}
	choices = slices.Clone(choices)
	for i, c := range choices {
		choices[i] = oneLine(c)
		if choices[i] == "" || i >= maxChoices || slices.Contains(choices[:i], choices[i]) {
			return nil, exit.Usagef("give at most %d choices, none of them empty and no two the same", maxChoices)
		}
	}
	if len(choices) == 0 {
		choices = []string{"yes", "no"}
	}
	ask := Ask{Kind: Verify, Summary: oneLine(request), Choices: choices, TextHint: "Answer in your own words", Detail: request, Format: Markdown}
	return desk{slot, rec}.raise(cfg, stored{Ask: ask})
}

// RaisePlan lists a session's spec for approval, with the text that shows it. Whoever takes the answer records the approval.
func RaisePlan(slot session.Slot, rec session.Record, cfg config.Config, s spec.Spec, shown string) (*Raised, error) {
	return desk{slot, rec}.raise(cfg, storedPlan(s, shown))
}

// ProposePlan sets a card that no slot holds aside, with its spec as the ask, unless it waits with that already.
func ProposePlan(ctx context.Context, q *card.Queue, c card.Claim, s spec.Spec, shown string) (id string, err error) {
	ask := asideOf(storedPlan(s, shown))
	if c.Ask != nil && c.Ask.Spec == ask.Spec {
		return c.Ask.ID, nil
	}
	ask.ID = aside.NewID()
	ask.At = time.Now().UTC()
	return ask.ID, q.Propose(ctx, s.Card, ask)
}

func storedPlan(s spec.Spec, shown string) stored {
	return stored{Ask: planAsk(shown), Spec: aside.Spec{Path: s.Path, Text: s.Text}}
}

func (d desk) raise(cfg config.Config, s stored) (_ *Raised, err error) {
	if l, _ := d.read(); count(l, s.Kind) >= maxOpen {
		return nil, fmt.Errorf("this session already has %d open asks: wait for their answers", maxOpen)
	}
	s.Ask = d.stamp(s.Ask)
	s.Session = true
	r := &Raised{Ask: s.Ask, desk: d}
	if r.lock, err = state.Acquire(d.waiter(r.ID)); err != nil {
		return nil, err
	}
	if err = attention.Raise(d.slot, d.rec, r.ID, r.Summary); err == nil {
		err = d.ask(s, ledger.Entry{})
	}
	if err != nil {
		r.Leave()
		return nil, cmp.Or(err, attention.Lower(d.slot, d.rec, r.ID))
	}
	r.Link = Link(d.slot.State, cfg, r.ID)
	return r, nil
}

// ErrSetAside ends the wait for an ask whose card is set aside with it.
var ErrSetAside = errors.New(unanswered(ledger.SetAside))

// Wait returns the answer, or ErrSetAside.
func (r *Raised) Wait(ctx context.Context) (Reply, error) {
	reply, err := r.desk.wait(ctx, r.ID, func() presence { return there })
	switch {
	case reply != nil:
		return *reply, nil
	case err != nil:
		return Reply{}, err
	case r.desk.outcome(r.ID) == ledger.SetAside:
		return Reply{}, ErrSetAside
	case ctx.Err() != nil:
		return Reply{}, fmt.Errorf("stopped waiting; ask %s stays open, and its answer will come as a message", r.ID)
	}
	return Reply{}, fmt.Errorf("ask %s was closed without an answer", r.ID)
}

// Leave stops waiting for the answer.
func (r *Raised) Leave() { r.lock.Release() }

// answerRaised answers an ask that a command listed.
func (d desk) answerRaised(ctx context.Context, ask Ask, r Reply) (err error) {
	if state.Held(d.waiter(ask.ID)) {
		err = d.leaveReply(ctx, ask.ID, r)
	} else {
		err = d.changeOpen(ask.ID, func(e *ledger.Entry) error {
			e.Close(ledger.Answered)
			return d.sendAnswer(ask, r)
		})
	}
	if err == nil {
		// The answer has gone, and must not be shown as failed.
		logging.Dropped(attention.Lower(d.slot, d.rec, ask.ID), "record the session's attention", "slot", d.slot.N)
	}
	return err
}

// sendAnswer wakes a session whose command waits no longer. `mage plan-check` and `mage pr` record an approved plan.
func (d desk) sendAnswer(ask Ask, r Reply) error {
	if ask.Kind == Plan && r.Choice == Allow {
		live := store.Session{Slot: d.slot, Record: d.rec}
		if _, err := live.Apply(lifecycle.PlanApproved{Plan: ask.Detail}); err != nil {
			return err
		}
	}
	_, err := Send(d.slot, fmt.Sprintf("%sYou asked: %s\nThe answer: %s", fromOperator, ask.Summary, r.forNextSession(ask)))
	return err
}
