package card

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
)

// ClaimNext claims the first card of the queue that who can win, leaving out skip. A slot goes by the clone's shared
// poll, and a person by a fresh one. With nothing to claim, the error has the code exit.NoClaim.
func (q *Queue) ClaimNext(ctx context.Context, who Owner, skip []int) (Entry, error) {
	skip = slices.Clone(skip)
	for fresh := who.Slot == 0; ; fresh = false {
		var next *Entry
		err := q.poll(ctx, fresh, func(v *view) error {
			for _, e := range v.entries {
				if slices.Contains(skip, e.Number) || !e.due(who, now()) {
					continue
				}
				if err := v.vet(ctx, &e); err != nil || e.State == Ready {
					next = &e
					return err
				}
			}
			return exit.Describe(ErrNoneReady, "no card is ready: `mage card list` shows where each one stands")
		})
		if err != nil {
			return Entry{}, err
		}
		won, err := q.take(ctx, *next, who)
		if !errors.Is(err, ErrNoneReady) {
			return won, err
		}
		skip = append(skip, next.Number)
	}
}

// Claim claims one card, whatever its back-off. When it is not ready, the error has the code exit.NoClaim.
func (q *Queue) Claim(ctx context.Context, number int, who Owner) (Entry, error) {
	e, err := q.Get(ctx, number)
	if err != nil {
		return e, err
	}
	if e.State != Ready {
		return e, notReady(e)
	}
	return q.take(ctx, e, who)
}

func notReady(e Entry) error {
	why := e.Why
	switch {
	case e.State == Working:
		why = fmt.Sprintf("%s holds it; `mage card revoke %d` takes it back", e.Claim.Owner, e.Number)
	case e.State == Parked, why == "" && e.State != HandedOff:
		why = fmt.Sprintf("`mage card ready %d` puts it in the queue", e.Number)
	case e.State == HandedOff:
		why = "`mage land` lands it"
	}
	return exit.Describe(ErrNoneReady, "card #%d is %s, not ready: %s", e.Number, e.State, why)
}

// take races for a card that was seen to be ready.
func (q *Queue) take(ctx context.Context, seen Entry, who Owner) (Entry, error) {
	c, err := q.begin(ctx, seen, who)
	if err != nil {
		return seen, err
	}
	lease := c.Lease
	if err := q.swap(ctx, &c); errors.Is(err, git.ErrStale) {
		// When the reply to a winning push was lost and a note followed, the claim is no longer the commit that was sent.
		if c, err = q.ClaimOf(ctx, seen.Number); err != nil || c.Lease != lease {
			return seen, exit.Describe(ErrNoneReady, "card #%d went to another claimant first: `mage card claim` takes the next one", seen.Number)
		}
	} else if err != nil {
		return seen, err
	}
	if c.State == Parked {
		q.display(ctx, c)
		return seen, exit.Describe(ErrNoneReady, "card #%d is parked: %s", seen.Number, c.Reason)
	}
	won, err := q.confirm(ctx, c)
	if err != nil {
		q.forget()
		earlier := seen.Claim
		_, _ = q.Change(context.WithoutCancel(ctx), c.Card, func(current *Claim) error { // failing that, the lease runs out
			if current.Lease == lease && current.State == Working {
				earlier.commit = current.commit
				*current = earlier
			}
			return nil
		})
		return seen, err
	}
	q.display(ctx, c)
	return won, nil
}

// begin returns the claim that starts a tenure, or that parks a card whose last attempt was abandoned.
func (q *Queue) begin(ctx context.Context, e Entry, who Owner) (c Claim, err error) {
	c = e.Claim
	c.History = slices.Clone(c.History)
	if c.State == Working {
		c.fail(e.Why, q.Config.Cards)
		if c.State == Parked {
			return c, nil
		}
	}
	c.State, c.Owner, c.Lease, c.Since, c.Attempts = Working, who, rand.Text(), now(), c.Attempts+1
	c.NotBefore, c.For, c.Review.Failures = time.Time{}, Owner{}, 0
	if who.Slot != 0 {
		c.Expires = now().Add(q.Config.Cards.Lease.Duration)
	}
	if c.Branch == "" {
		c.Branch = branchOf(e.Card)
	}
	if c.History = append(c.History, Tenure{Started: c.Since, By: who.String()}); len(c.History) > maxHistory {
		c.History[1].Usage = c.History[1].plus(c.History[0].Usage)
		c.History = c.History[1:]
	}
	if c.StartedOn = ""; c.Approval != nil && c.PR == 0 {
		c.StartedOn, err = q.FetchBase(ctx)
	}
	return c, err
}

// confirm reads a card again after winning it. Between the look and the swap it may have been edited, blocked, or
// even worked and landed, which also leaves no claim in the way.
func (q *Queue) confirm(ctx context.Context, c Claim) (Entry, error) {
	if err := q.Shared.Sync(ctx); err != nil {
		return Entry{}, err
	}
	card, err := q.read(ctx, c.Card)
	if err != nil {
		return Entry{}, err
	}
	archive, err := q.archive(ctx, only())
	if err != nil {
		return Entry{}, err
	}
	v := &view{survey: newSurvey(card), q: q, merged: func(n int) bool { return archive.Has(mergedFile(n)) }}
	e := place(card, Claim{Pin: c.Pin}, v.merged(c.Card), q.Config.Cards.ReadyLabel, q.Me, now())
	if err := v.vet(ctx, &e); err != nil {
		return e, err
	}
	if e.State != Ready {
		return e, notReady(e)
	}
	if why, _, err := q.stopped(ctx, card, c); err != nil {
		return e, err
	} else if why != "" {
		return e, exit.Describe(ErrNoneReady, "card #%d needs no more work: %s", c.Card, why)
	}
	e.State, e.Claim = Working, c
	return e, nil
}
