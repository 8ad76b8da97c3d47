package card

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
)

// MakeReady puts a draft, parked or done card in the queue, with fresh attempts and budgets and with its history.
// pinned reports that its author is not known to be trusted, so that this text, and no later edit, may reach an agent.
func (q *Queue) MakeReady(ctx context.Context, number int) (e Entry, pinned bool, err error) {
	if e, err = q.writable(ctx, number); err != nil {
		return e, false, err
	}
	if e.gone {
		return e, false, goneError(number)
	}
	trusted, err := q.Trusts(ctx, e.Author)
	if err != nil && !errors.Is(err, ErrTrustUnknown) {
		return e, false, err
	}
	pinned = !trusted
	if pinned && q.editedSinceShown(e.Card) {
		return e, false, fmt.Errorf("card #%d was edited after you last looked at it: read `%s card show %[1]d`, then run this again",
			number, invoked.Name())
	}
	dropClosedPull, err := q.closedPullDropper(ctx, e.Claim)
	if err != nil {
		return e, false, err
	}
	_, err = q.transact(ctx, number, func(c *Claim) ([]git.Update, error) {
		if c.isSplit() {
			return nil, c.splitError()
		}
		dropClosedPull(c)
		queued := e.State == Ready || e.State == Blocked
		unchanged := queued && c.State == free && c.isFresh()
		updates, err := q.unarchive(ctx, c)
		if len(updates) > 0 { // an older slotkit deletes a claim that has nothing but forgiven history
			c.note(Note{now(), q.Me.String(), "Opened the card again."})
		}
		if pinned {
			c.Pin = pinOf(e.Card)
		}
		if !unchanged && (c.State == Parked || c.State == free) {
			c.makeReady(q.Me, now())
		}
		return updates, err
	})
	if err != nil {
		return e, false, err
	}
	defer q.forget()
	return e, pinned, q.Forge.EditCard(ctx, number, forge.Edit{Closed: new(false), AddLabels: []string{q.Config.Cards.ReadyLabel}})
}

// closedPullDropper returns a transition that forgets the claim's pull request if that was closed or deleted, so that
// the card lands through a new one. Otherwise its next claim would only park it again.
func (q *Queue) closedPullDropper(ctx context.Context, seen Claim) (func(*Claim), error) {
	why, status, err := q.ReadEnding(ctx, forge.Card{}, seen)
	if _, isFault := faultIn(err); isFault { // the next claim meets it, and blocks the card
		err = nil
	}
	return func(c *Claim) {
		if status.State != forge.PullClosed || c.PR != seen.PR || c.State == Working {
			return
		}
		if c.State == HandedOff {
			c.park(why, now())
		}
		c.PR = 0
		c.Lease = ""
		c.note(Note{now(), q.Me.String(), "It needs a new pull request: " + why + "."})
	}, err
}

// isFresh reports whether a claim has all its attempts and budgets, and no backoff.
func (c Claim) isFresh() bool { return c.Attempts == 0 && c.NotBefore.IsZero() && c.Spent() == Usage{} }

// Unpark puts a card that was parked at since back in the queue, with fresh attempts and budgets and, unless words
// is empty, a note. Of several callers one wins, and the others get ErrMovedOn. Unlike MakeReady it vouches for no
// text, since the person has seen only why the card was parked.
func (q *Queue) Unpark(ctx context.Context, number int, since time.Time, words string) error {
	note, err := newNote(q.Me, words)
	if err != nil && words != "" {
		return err
	}
	seen, err := q.ClaimOf(ctx, number)
	if err != nil {
		return err
	}
	dropClosedPull, err := q.closedPullDropper(ctx, seen)
	if err != nil {
		return err
	}
	_, err = q.changeOpen(ctx, number, func(c *Claim) error {
		if c.State != Parked || !c.Since.Equal(since) {
			return ErrMovedOn
		}
		dropClosedPull(c)
		c.makeReady(q.Me, now())
		c.addAnswer(aside.Answer{At: now(), By: q.Me.String()})
		c.Returned = len(c.History) > 0
		if words != "" {
			c.note(note)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return q.labelReady(ctx, number)
}

func (q *Queue) labelReady(ctx context.Context, number int) error {
	defer q.forget()
	if err := q.Forge.EditCard(ctx, number, forge.Edit{AddLabels: []string{q.Config.Cards.ReadyLabel}}); err != nil {
		return fmt.Errorf("card #%d may lack the ready label, which `%s card ready %[1]d` adds: %[3]w", number, invoked.Name(), err)
	}
	return nil
}
