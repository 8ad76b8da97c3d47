package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/slotkit/slotkit/agent/inbox/ledger"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/lifecycle/store"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/state"
)

const (
	// takeDeadline is how long an answer lies ready for a process that is frozen or starved.
	takeDeadline = 10 * time.Second
	// confirmDeadline is how long a command waits for a session to show that an answer counted.
	confirmDeadline = 5 * time.Second
)

// ErrInside refuses an agent what only the operator may do.
var ErrInside = fmt.Errorf("an agent cannot answer asks: a person runs `%s answer` outside the slot's session", invoked.Operator())

// Answer answers an ask, and returns the reply as it was sent. No error means that this was the first answer and
// that the asker has taken it, as far as Confirmation.Err goes. One that came too late is ErrGone, and one that does not
// fit has the code exit.BadUsage. q needs no forge.
func Answer(ctx context.Context, q *card.Queue, id string, r Reply) (Reply, error) {
	c, err := Submit(ctx, q, id, r, confirmDeadline)
	return c.Reply, cmp.Or(err, c.Err())
}

// AnswerTyped answers an ask with the words of a command line, of which there is at least one.
func AnswerTyped(ctx context.Context, q *card.Queue, id string, words []string) (Ask, Reply, error) {
	c, err := SubmitTyped(ctx, q, id, words)
	return c.Ask, c.Reply, cmp.Or(err, c.Err())
}

// Submit is Answer for a caller that shows how sure the delivery is. It waits at most patience for a session to confirm.
func Submit(ctx context.Context, q *card.Queue, id string, r Reply, patience time.Duration) (Confirmation, error) {
	return answer(ctx, q, id, patience, func(Ask) (Reply, error) { return r, nil })
}

// SubmitTyped is Submit for the words of a command line.
func SubmitTyped(ctx context.Context, q *card.Queue, id string, words []string) (Confirmation, error) {
	return answer(ctx, q, id, confirmDeadline, func(ask Ask) (Reply, error) { return parseReply(ask, words) })
}

func answer(ctx context.Context, q *card.Queue, id string, patience time.Duration, replyTo func(Ask) (Reply, error)) (Confirmation, error) {
	if caller.Identify(q.State).Role != caller.Person {
		return Confirmation{}, ErrInside
	}
	c, err := answerOnce(ctx, q, id, patience, replyTo)
	if errors.Is(err, errTimedOut) { // under this very answer, and it is now listed elsewhere
		c, err = answerOnce(ctx, q, id, patience, replyTo)
	}
	if errors.Is(err, store.ErrSuperseded) {
		err = tooLate(c.Ask.ID, ledger.Abandoned)
	}
	if err == nil {
		operator.Answered(q.State, time.Now())
	}
	return c, err
}

func answerOnce(ctx context.Context, q *card.Queue, id string, patience time.Duration, replyTo func(Ask) (Reply, error)) (Confirmation, error) {
	ask, d, err := locate(ctx, q, id)
	if err != nil {
		return Confirmation{}, err
	}
	r, err := replyTo(ask)
	if err == nil {
		r, err = r.check(ask)
	}
	if err != nil {
		return Confirmation{Ask: ask, Reply: r}, err
	}
	given := time.Now() // so that the journal has the answer before what it leads to
	switch {
	case ask.Denied:
		err = answerDenial(q.State, ask, r)
	case ask.Kind == Trouble:
		err = answerBase(ctx, q, ask, r)
	case ask.isAside():
		r, err = d.answerAside(ctx, q, ask, r)
	case ask.Kind == Parked:
		err = unpark(ctx, q, ask, r)
	case ask.Kind == Stalled:
		err = d.resume(ask, r)
	case ask.Kind == Message:
		err = d.pass(ask, r)
	case d.hasDialog(ask.ID):
		return d.answerDialog(ctx, ask, r, patience) // which is journalled once it is confirmed
	default:
		err = d.answerRaised(ctx, ask, r)
	}
	c := Confirmation{Ask: ask, Reply: r}
	if lost, ok := errors.AsType[textLost](err); ok {
		c.Failure = lost.Error()
		err = nil
	}
	if err == nil {
		entry := d.journalEntry(journal.Answer, ask, r.Words())
		entry.At = given
		journal.Append(q.State, entry)
	}
	return c, err
}

// textLost is the error of an answer that has counted, though the text that came with it could not be delivered.
type textLost struct{ error }

func (d desk) hasDialog(id string) bool {
	l, _ := d.read() // the answer then fails with the error
	return l.Find(id) != nil && l.Find(id).Call != ""
}

// changeOpen changes an ask that is open and that nobody else is answering.
func (d desk) changeOpen(id string, change func(*ledger.Entry) error) error {
	return d.update(func(l *ledger.Ledger) error {
		switch e := l.Find(id); {
		case e == nil:
			return tooLate(id, ledger.Abandoned)
		case !e.Open() || e.Reply != nil:
			return tooLate(id, cmp.Or(e.Outcome, ledger.Answered))
		default:
			return change(e)
		}
	})
}

// leaveReply leaves a reply for the process that waits, and sees it taken. Otherwise it takes the reply back, so that an
// answer which was shown as failed can never apply later.
func (d desk) leaveReply(ctx context.Context, id string, r Reply) error {
	leave := func(e *ledger.Entry) error {
		e.Reply = (*ledger.Reply)(&r)
		if e.Call == "" {
			return nil
		}
		return d.handover(id).Write(handover{ID: id, Reply: r, At: time.Now(), Launched: d.rec.Started})
	}
	if err := d.changeOpen(id, leave); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, takeDeadline)
	defer cancel()
	for ; ctx.Err() == nil && state.Held(d.waiter(id)); _ = clock.Sleep(ctx, tick/10) {
		if l, _ := d.read(); !l.Find(id).Open() {
			break
		}
	}
	// The slot may have moved on, but the ledger is this launch's until the next one asks.
	var result error
	err := ledger.File(d.slot).Update(func(l *ledger.Ledger) error {
		switch e := l.Find(id); {
		case e == nil:
			result = tooLate(id, ledger.Abandoned)
		case e.Open():
			e.Reply = nil
			_ = os.Remove(d.handover(id).Path) // only an ask that has a dialog has one
			result = fmt.Errorf("slot %d did not take the answer, so it was not sent: look at its terminal, or try again", d.slot.N)
		case e.Outcome != ledger.Answered:
			result = tooLate(id, e.Outcome)
		}
		return nil
	})
	return cmp.Or(err, result)
}

// resume wakes a stalled session with the operator's words.
func (d desk) resume(ask Ask, r Reply) error {
	stalled := store.Session{Slot: d.slot, Record: d.rec}
	effects, err := stalled.Apply(lifecycle.StallAnswered{Message: fromOperator + cmp.Or(r.Text, "Go on with your card.")})
	if errors.Is(err, store.ErrUnsent) {
		return notWoken(d.slot, err)
	}
	switch _, sent := lifecycle.Find[lifecycle.Send](effects); {
	case err != nil, sent:
		return err
	case stalled.Aside != nil:
		return tooLate(ask.ID, ledger.SetAside)
	}
	return tooLate(ask.ID, ledger.Answered)
}

func unpark(ctx context.Context, claims *card.Queue, ask Ask, r Reply) error {
	q, err := card.Open(ctx, claims.Workspace)
	if err != nil {
		return err
	}
	err = q.Unpark(ctx, ask.Card, ask.Since, r.Text)
	if errors.Is(err, card.ErrMovedOn) {
		return tooLate(ask.ID, ledger.Answered)
	}
	return err
}
