package card

import (
	"context"
	"errors"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/logging"
)

// A person holds a card by parking it or by removing its ready label, and lets it go on by putting the label back.

const unlabelledReason = "its ready label was removed"

// hold parks the card for a person, whoever has it, at no cost in attempts.
func (c *Claim) hold(reason string, at time.Time) {
	if c.isUnderWay() {
		c.Attempts = max(0, c.Attempts-1)
	}
	c.park(reason, at)
}

// isRelabelled reports whether a person has put the ready label back on a parked card.
func (c Claim) isRelabelled(card forge.Card, readyLabel string) bool {
	return c.State == Parked && c.Unlabelled && card.HasLabel(readyLabel)
}

// followsLabel reports whether the card is parked so that the ready label can free it. A draft that waits with an ask
// never had the label, and getting it answers nothing.
func (c Claim) followsLabel() bool {
	return c.State == Parked && !c.isSplit() && (c.Ask == nil || len(c.History) > 0)
}

// losesLabel reports whether slotkit takes the ready label off. A card that waits for an answer keeps it, since an older
// release does not put it back with the answer.
func (c Claim) losesLabel() bool { return c.followsLabel() && c.Ask == nil && !c.Unlabelled }

// holdIfUnlabelled parks a card that is in progress or in line, if it has lost its ready label.
func (q *Queue) holdIfUnlabelled(ctx context.Context, card forge.Card, seen Claim) (held bool, err error) {
	if card.HasLabel(q.Config.Cards.ReadyLabel) || !seen.isUnderWay() {
		return false, nil
	}
	_, err = q.change(ctx, seen.Card, func(c *Claim) error {
		if c.Lease != seen.Lease || !c.isUnderWay() {
			return errUnchanged
		}
		c.hold(unlabelledReason, now())
		c.Unlabelled = true
		return q.stopAutoMergeOf(ctx, *c)
	})
	return err == nil, ignoreUnchanged(err)
}

// markUnlabelled records that a parked card lacks the ready label. It returns the claim as it is now.
func (q *Queue) markUnlabelled(ctx context.Context, seen Claim) (Claim, error) {
	c, err := q.change(ctx, seen.Card, func(c *Claim) error {
		if c.State != Parked || !c.Since.Equal(seen.Since) || c.Unlabelled {
			return errUnchanged
		}
		c.Unlabelled = true
		return nil
	})
	return c, ignoreUnchanged(err)
}

// labelTakenOff follows slotkit's own removal of the ready label, which it undoes if the card has been readied meanwhile.
func (q *Queue) labelTakenOff(ctx context.Context, seen Claim) error {
	q.forget()
	c, err := q.markUnlabelled(ctx, seen)
	if err != nil || c.commit == "" || c.State == Parked && c.Ask == nil {
		return err
	}
	return q.labelReady(ctx, seen.Card)
}

// followLabel brings a claim in step with its card's ready label, as the forge has that now.
func (q *Queue) followLabel(ctx context.Context, seen Claim) error {
	card, err := q.readIssue(ctx, seen.Card)
	switch readyLabel := q.Config.Cards.ReadyLabel; {
	case errors.Is(err, forge.ErrNotFound), err == nil && card.Closed:
		_, _, err = q.FinishIfClosed(ctx, seen)
	case err != nil:
	case seen.isRelabelled(card, readyLabel):
		err = q.Unpark(ctx, seen.Card, seen.Since, "")
	case seen.isUnderWay():
		_, err = q.holdIfUnlabelled(ctx, card, seen)
	case seen.followsLabel() && !card.HasLabel(readyLabel):
		_, err = q.markUnlabelled(ctx, seen)
	}
	if errors.Is(err, ErrMovedOn) {
		return nil
	}
	return err
}

// followLabels is followLabel for the parked cards that a poll has found out of step. It reports whether to poll again.
func (q *Queue) followLabels(ctx context.Context, parked []Claim) (followed bool) {
	for _, c := range parked {
		err := q.followLabel(ctx, c)
		logging.Dropped(err, "follow a parked card's ready label", "card", c.Card)
		followed = followed || err == nil
	}
	if followed { // the poll may be what was out of step
		q.ExpirePoll()
	}
	return followed
}

// followEdit holds or readies a card whose ready label an edit has removed or added.
func (q *Queue) followEdit(ctx context.Context, number int, e forge.Edit) error {
	added := forge.Card{Labels: e.AddLabels}.HasLabel(q.Config.Cards.ReadyLabel)
	removed := forge.Card{Labels: e.RemoveLabels}.HasLabel(q.Config.Cards.ReadyLabel)
	if !added && !removed {
		return nil
	}
	c, err := q.ClaimOf(ctx, number)
	if err != nil || c.State == free {
		return err
	}
	if added && c.followsLabel() { // even if it has had the label all along
		return q.Unpark(ctx, number, c.Since, "")
	}
	return q.followLabel(ctx, c)
}
