package card

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
)

// maxRefusals is how many cards ClaimNext tries when claims fail for no known reason. One card's ref may be at fault,
// but so may the remote.
const maxRefusals = 3

// ClaimNext claims the first card of the queue that who can win, leaving out skip. A slot goes by the clone's shared
// poll, and a person by a fresh one. With nothing to claim, the error is ErrNoneReady, unless a card was passed over
// that may be ready.
func (q *Queue) ClaimNext(ctx context.Context, who Owner, skip []int) (Entry, error) {
	skip = slices.Clone(skip)
	var passedOver error
	refusals := 0
	for fresh := who.Slot == 0; refusals < maxRefusals; fresh = false {
		var s selection
		err := q.poll(ctx, fresh, func(v *view) (err error) {
			s, err = v.choose(ctx, wish{who: who, skip: skip, most: 1})
			return err
		})
		if err != nil {
			return Entry{}, err
		}
		if s.pause != nil {
			return Entry{}, pausedError(*s.pause)
		}
		if len(s.ready) == 0 {
			return Entry{}, cmp.Or(passedOver, s.undecided(), exit.Describe(ErrNoneReady, "no card is ready: `%s card list` shows where each one stands",
				invoked.Name()))
		}
		number := s.ready[0].Number
		won, err := q.take(ctx, s.ready[0], who)
		switch met, isFault := errors.AsType[fault](err); {
		case isFault:
			passedOver = cmp.Or(passedOver, met.undecided(number))
		case errors.Is(err, ErrNoneReady):
			if err := q.checkUnpaused(ctx); err != nil {
				return Entry{}, err
			}
		case err == nil, IsTransient(err), affectsEveryCard(err):
			return won, err
		default:
			logging.Dropped(err, "claim a card", "card", number)
			passedOver = cmp.Or(passedOver, err)
			refusals++
		}
		skip = append(skip, number)
	}
	return Entry{}, passedOver
}

// Claim claims one card, whatever its backoff. When it is not ready, the error is ErrNoneReady.
func (q *Queue) Claim(ctx context.Context, number int, who Owner) (Entry, error) {
	e, err := q.Get(ctx, number)
	if err != nil {
		return e, err
	}
	if e.State != Ready {
		return e, notReady(e)
	}
	if err := q.checkUnpaused(ctx); err != nil {
		return e, err
	}
	return q.take(ctx, e, who)
}

func notReady(e Entry) error {
	why := e.Why
	switch {
	case e.Undecided() != nil:
		return e.Undecided()
	case e.IsFaulty():
		return exit.Describe(ErrNoneReady, "card #%d is %s, not ready: %w", e.Number, e.State, e.fault)
	case e.State == Working:
		why = fmt.Sprintf("%s holds it; `%s card revoke %d` takes it back", e.Claim.Owner, invoked.Name(), e.Number)
	case e.Claim.Ask != nil:
		why = fmt.Sprintf("it waits for an answer, and `%s asks %s` shows the ask", invoked.Name(), e.Claim.Ask.ID)
	case e.State == Parked, why == "" && e.State != HandedOff:
		why = fmt.Sprintf("`%s card ready %d` puts it in the queue", invoked.Name(), e.Number)
	case e.State == HandedOff:
		why = "`" + invoked.Name() + " land` lands it"
	}
	return exit.Describe(ErrNoneReady, "card #%d is %s, not ready: %s", e.Number, e.State, why)
}

// take races for a card that was seen to be ready.
func (q *Queue) take(ctx context.Context, seen Entry, who Owner) (_ Entry, err error) {
	c := seen.Claim
	c.History = slices.Clone(c.History)
	c.describe(seen.Card)
	c.begin(who, rand.Text(), branchOf(seen.Card), q.Config.Cards, now())
	if c.State == Working {
		c.Given = c.briefMarks(seen.Card, nil)
		c.book(Lease{Token: c.Lease, Agent: q.Agent})
	}
	if c.State == Working && c.Approval != nil && c.PR == 0 {
		if c.StartedOn, err = q.FetchBase(ctx); err != nil {
			return seen, err
		}
	}
	if err := q.race(ctx, &c); err != nil {
		return seen, err
	}
	if c.State == Parked {
		q.emit(&c)
		q.display(ctx, c)
		return seen, exit.Describe(ErrNoneReady, "card #%d is parked: %s", seen.Number, c.Reason)
	}
	won, err := q.confirm(ctx, &c)
	if err != nil {
		if met, isFault := faultIn(err); isFault { // before the card is free, so that no poll finds it ready
			err = cmp.Or(q.addSuspect(seen.Number, met), notReady(seen.blockedBy(met)))
		}
		q.undoTake(context.WithoutCancel(ctx), seen.Claim, c.Lease)
		return seen, err
	}
	q.emit(&c)
	q.display(ctx, c)
	won.State, won.Claim = Working, c
	return won, nil
}

// race writes a claim once, and returns ErrNoneReady if another claimant was first.
func (q *Queue) race(ctx context.Context, c *Claim) error {
	if err := q.swap(ctx, c); !errors.Is(err, git.ErrStale) {
		return err
	}
	// When the reply to a winning push was lost and a note followed, the claim is no longer the commit that was sent.
	current, err := q.ClaimOf(ctx, c.Card)
	logging.Dropped(err, "read a claim after a lost race", "card", c.Card)
	if c.State != Working || current.Lease != c.Lease {
		return exit.Describe(ErrNoneReady, "card #%d went to another claimant first: `%s card claim` takes the next one", c.Card, invoked.Name())
	}
	current.events = c.events
	*c = current
	return nil
}

// undoTake puts back the claim from before a win that did not stand. If that fails, the lease runs out.
func (q *Queue) undoTake(ctx context.Context, earlier Claim, lease string) {
	q.forget()
	_, err := q.change(ctx, earlier.Card, infallible(func(current *Claim) {
		if current.Lease == lease && current.State == Working {
			earlier.commit = current.commit
			*current = earlier
		}
	}))
	logging.Dropped(err, "undo a claim", "card", earlier.Card)
}

// confirm reads a card again after winning it. Between the look and the swap it may have been edited, blocked, or
// even worked and landed, which also leaves no claim in the way.
func (q *Queue) confirm(ctx context.Context, c *Claim) (Entry, error) {
	if err := q.Shared.Sync(ctx); err != nil {
		return Entry{}, err
	}
	if err := q.checkUnpaused(ctx); err != nil {
		return Entry{}, err
	}
	e, err := q.judgeAfresh(ctx, *c)
	if err != nil {
		return e, err
	}
	if e.State != Ready {
		return e, notReady(e)
	}
	why, _, err := q.finishIfClosed(ctx, e.Card, *c)
	switch {
	case err != nil:
	case why != "":
		err = exit.Describe(ErrNoneReady, "card #%d needs no more work: %s", c.Card, why)
	default:
		err = q.markBrief(ctx, c, e.Card)
	}
	return e, err
}

// markBrief records what the holder is about to be given, unless the claim was won with that. The comments are read here and
// not only for the brief, where a failure would cost an attempt.
func (q *Queue) markBrief(ctx context.Context, c *Claim, card forge.Card) error {
	comments, err := q.holdersComments(ctx, *c)
	marks := c.briefMarks(card, comments)
	if err != nil || slices.Equal(marks, c.Given) {
		return err
	}
	marked, err := q.RecordGiven(ctx, Lease{Card: c.Card, Token: c.Lease}, marks)
	if err == nil {
		marked.events = c.events
		*c = marked
	}
	return err
}

// judgeAfresh reads a card, and judges it as if nobody held it. A fault, be it a blocker's, is an error.
func (q *Queue) judgeAfresh(ctx context.Context, c Claim) (Entry, error) {
	card, err := q.readIssue(ctx, c.Card)
	if err != nil {
		return Entry{}, err
	}
	archive, err := q.archive(ctx, only())
	if err != nil {
		return Entry{}, err
	}
	unclaimed := map[int]Claim{c.Card: {Pin: c.Pin}}
	v := q.join(newSurvey(card), unclaimed, archive)
	e, err := v.vet(ctx, 0)
	switch {
	case err != nil:
	case e.IsFaulty():
		err = e.fault
	case len(v.Faults) > 0:
		err = newFault(unreadable, "%s", e.Why)
	}
	return e, err
}
