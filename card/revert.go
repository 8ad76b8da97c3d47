package card

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

// A landed card is undone by another card, which goes the usual way. The first becomes a draft that waits for it.

// Reverted is the landing that a card undoes.
type Reverted struct {
	Card   int    `json:"card"`
	PR     int    `json:"pr"`
	Commit string `json:"commit"`
}

// LandedPull returns the pull request by which a card has landed, and its claim.
func (q *Queue) LandedPull(ctx context.Context, number int) (forge.Pull, Claim, error) {
	e, err := q.writable(ctx, number)
	if err != nil {
		return forge.Pull{}, e.Claim, err
	}
	if e.gone {
		return forge.Pull{}, e.Claim, fmt.Errorf("the issue of card #%d %s, so it cannot be reopened: use `git revert` in a card of its own", number, issueGone)
	}
	_, status, err := q.ReadEnding(ctx, e.Card, Claim{PR: e.Claim.lastPull()})
	if err != nil {
		return forge.Pull{}, e.Claim, err
	}
	if status.State != forge.PullMerged {
		return forge.Pull{}, e.Claim, fmt.Errorf("card #%d is %s, with nothing landed to revert: `%s card log %[1]d` has its history%[4]s",
			number, e.State, invoked.Name(), holdAdvice(e))
	}
	if e.Claim.State != Done && e.Claim.PR != 0 { // a person has merged it, and no slot has noticed
		err = q.Finish(ctx, number, status.Pull)
	}
	return status.Pull, e.Claim, err
}

// lastPull is the card's pull request. For one that was reopened and has not been worked on since, it is the one that landed.
func (c Claim) lastPull() int {
	if last := len(c.History) - 1; c.PR == 0 && last >= 0 && c.History[last].Ending == endMerged {
		return c.History[last].PR
	}
	return c.PR
}

func holdAdvice(e Entry) string {
	if e.State != Working && e.State != HandedOff {
		return ""
	}
	return fmt.Sprintf(", and `%s card park %d` keeps it from landing", invoked.Name(), e.Number)
}

// RevertOf returns the claim, as last fetched, of the unfinished card that undoes this one.
func (q *Queue) RevertOf(ctx context.Context, number int) (c Claim, found bool, err error) {
	claims, err := q.Claims(ctx)
	if at := slices.IndexFunc(claims, func(c Claim) bool { return c.Reverts.Card == number }); at >= 0 {
		return claims[at], true, err
	}
	return Claim{}, false, err
}

// BegunDependants returns the cards in progress or in line that have this one as a blocker.
func (q *Queue) BegunDependants(ctx context.Context, number int) (cards []int, err error) {
	s, err := q.survey(ctx, forge.Query{Label: q.Config.Cards.ReadyLabel})
	if err != nil {
		return nil, err
	}
	claims, err := q.Claims(ctx)
	for _, c := range claims {
		if card := s.find(c.Card); card != nil && c.isUnderWay() && slices.Contains(card.Blockers(), number) {
			cards = append(cards, c.Card)
		}
	}
	return cards, err
}

// AddRevert files the card that undoes a landing. It needs no plan, and is urgent, so that it can fix a red base. With
// forPerson, the person in this clone holds it, even in a pause; otherwise it waits for a slot.
func (q *Queue) AddRevert(ctx context.Context, title, body string, undone Reverted, forPerson bool) (Claim, error) {
	filed, err := q.Add(ctx, forge.NewCard{Title: title, Body: body, Labels: []string{q.Config.Plan.ExemptLabel}}, new(0), true)
	if err != nil {
		return Claim{}, err
	}
	lease := rand.Text()
	c, err := q.change(ctx, filed.Number, infallible(func(c *Claim) {
		c.describe(filed)
		c.Reverts = undone
		if forPerson && c.Lease != lease {
			c.begin(q.Me, lease, branchOf(filed), q.Config.Cards, now())
		}
	}))
	if err != nil {
		return c, err
	}
	return c, q.labelReady(ctx, filed.Number)
}

// ReopenReverted makes a landed card a draft that has the reason, and waits for the card by, unless that is 0.
func (q *Queue) ReopenReverted(ctx context.Context, number, by int, reason string) error {
	said := "It had landed, and its change is no longer on the base."
	edit := forge.Edit{Closed: new(false), RemoveLabels: []string{q.Config.Cards.ReadyLabel}}
	if by != 0 {
		said = fmt.Sprintf("It had landed, and card #%d was filed to revert it.", by)
		edit.Block = []int{by}
	}
	if reason != "" {
		said += " The reason: " + reason
	}
	// The issue comes first: it counts as done for as long as the archive has it, so this can be run again.
	if err := q.Edit(ctx, number, edit, nil); err != nil {
		return err
	}
	_, err := q.transact(ctx, number, func(c *Claim) ([]git.Update, error) {
		updates, err := q.unarchive(ctx, c)
		if len(updates) == 0 && err == nil && (c.State != free || strings.HasPrefix(c.Reason, said)) {
			return nil, errUnchanged
		}
		c.refresh()
		c.Reason = text.Fit(said, maxReason)
		c.record(journal.Revert, fmt.Sprintf("reopened as a draft by %s. %s", q.Me, said), now())
		return updates, err
	})
	if site, ok := q.Forge.(commenter); ok && err == nil {
		body := displayMarker + "\n**Reopened as a draft.**" + quoteReason(said)
		logging.Dropped(site.PutComment(ctx, number, displayMarker, body), "comment on a card with its state", "card", number)
	}
	return ignoreUnchanged(err)
}
