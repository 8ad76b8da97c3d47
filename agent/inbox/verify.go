package inbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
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
	r := &Raised{desk: desk{slot, rec}, Ask: Ask{ID: newID(), Kind: Verify, Slot: slot.N, Card: rec.Card, Since: time.Now(), Session: true,
		Summary: oneLine(request), Choices: choices, TextHint: "Answer in your own words", Detail: request, Format: Markdown}}
	if l, _ := r.desk.read(); count(l, Verify) >= maxOpen {
		return nil, fmt.Errorf("this session already has %d open asks: wait for their answers", maxOpen)
	}
	if r.lock, err = state.Acquire(r.desk.waiter(r.ID)); err != nil {
		return nil, err
	}
	if err = attention.Raise(slot, rec, r.ID, r.Summary); err == nil {
		err = r.desk.add(stored{Ask: r.Ask}, ledger.Entry{})
	}
	if err != nil {
		r.Leave()
		return nil, cmp.Or(err, attention.Lower(slot, rec, r.ID))
	}
	r.Link = Link(slot.State, cfg, r.ID)
	return r, nil
}

// Unattended words a request that nobody is there to answer, as the reason for parking its card.
func Unattended(request string, choices []string) (string, error) {
	request, err := checkText(request, "request")
	if len(choices) > 0 {
		request += "\nThe choices: " + strings.Join(choices, "; ")
	}
	return request, err
}

// Wait returns the answer.
func (r *Raised) Wait(ctx context.Context) (Reply, error) {
	reply, err := r.desk.wait(ctx, r.ID, func() presence { return there })
	switch {
	case reply != nil:
		return *reply, nil
	case err != nil:
		return Reply{}, err
	case ctx.Err() != nil:
		return Reply{}, fmt.Errorf("stopped waiting; ask %s stays open, and its answer will come as a message", r.ID)
	}
	return Reply{}, fmt.Errorf("ask %s was closed without an answer", r.ID)
}

// Leave stops waiting for the answer.
func (r *Raised) Leave() { r.lock.Release() }

// verify answers an ask that Raise listed.
func (d desk) verify(ctx context.Context, ask Ask, r Reply) (err error) {
	if state.Held(d.waiter(ask.ID)) {
		err = d.leaveReply(ctx, ask.ID, r)
	} else {
		err = d.changeOpen(ask.ID, func(e *ledger.Entry) error {
			e.Close(ledger.Answered)
			_, err := Send(d.slot, fmt.Sprintf("%sYou asked: %s\nThe answer: %s", fromOperator, ask.Summary, r.Words()))
			return err
		})
	}
	if err == nil {
		// The answer has gone, and must not be shown as failed.
		logging.Dropped(attention.Lower(d.slot, d.rec, ask.ID), "record the session's attention", "slot", d.slot.N)
	}
	return err
}
