package card

import (
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/git"
)

// MakeReady puts a draft, parked or done card in the queue, with fresh attempts and budgets and with its history.
// pinned reports that its author is not trusted, so that this text, and no later edit, may reach an agent.
func (q *Queue) MakeReady(ctx context.Context, number int) (e Entry, pinned bool, err error) {
	if e, err = q.writable(ctx, number); err != nil {
		return e, false, err
	}
	pinned = !q.isTrusted(ctx, e.Author)
	if pinned && q.editedSinceShown(e.Card) {
		return e, false, fmt.Errorf("card #%d was edited after you last looked at it: read `mage card show %[1]d`, then run this again", number)
	}
	_, err = q.transact(ctx, number, func(c *Claim) ([]git.Update, error) {
		if c.isSplit() {
			return nil, c.splitError()
		}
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
	_, err = q.changeOpen(ctx, number, func(c *Claim) error {
		if c.State != Parked || !c.Since.Equal(since) {
			return ErrMovedOn
		}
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
	return q.Forge.EditCard(ctx, number, forge.Edit{AddLabels: []string{q.Config.Cards.ReadyLabel}})
}
