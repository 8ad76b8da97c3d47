package card

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
)

// A card that was split closes when all its children have landed.

// finishedParent is a split card whose children are all done.
type finishedParent struct {
	Claim
	dropped []int // the children that were closed without landing
}

// finishedParents asks the forge only about children that are neither merged nor known to be open.
func (v *view) finishedParents(ctx context.Context, among func(Claim) bool) (finished []finishedParent, err error) {
	for _, c := range v.claims {
		if !c.isSplit() || !among(c) {
			continue
		}
		unmerged := slices.DeleteFunc(slices.Clone(c.Children), v.merged)
		open, err := v.anyOpen(ctx, unmerged)
		if err != nil {
			return nil, err
		}
		if !open {
			finished = append(finished, finishedParent{c, unmerged})
		}
	}
	return finished, nil
}

// anyOpen reports whether any of the cards is not done. They did exist, so one that is missing now is done.
func (v *view) anyOpen(ctx context.Context, cards []int) (bool, error) {
	// A merged card's issue is closed a moment before its claim is archived.
	if slices.ContainsFunc(cards, func(number int) bool { return v.claims[number].State == HandedOff || v.claims[number].isSplit() }) {
		return true, nil
	}
	for {
		remaining := slices.DeleteFunc(slices.Clone(cards), func(number int) bool { return v.Missing[number] })
		open, unknown := v.openAmong(remaining)
		if len(unknown) == 0 || len(open) > len(unknown) {
			return len(open) > 0, nil
		}
		if err := v.ask(ctx, question{kind: askOpen, card: unknown[0]}); err != nil {
			return false, err
		}
	}
}

// settleParent closes the card, or asks a person what to do about the children that did not land.
func (q *Queue) settleParent(ctx context.Context, parent finishedParent) error {
	archive, err := q.archive(ctx, func(int) bool { return len(parent.dropped) > 0 })
	if err != nil {
		return err
	}
	dropped := slices.DeleteFunc(parent.dropped, func(child int) bool { return landed(archive, child, parent.Card) })
	if len(dropped) == 0 {
		return q.Close(ctx, parent.Card)
	}
	reason := fmt.Sprintf("It was split, and %s closed without landing: close it too, or make it ready for what is left.", forge.Numbers(dropped, ", "))
	_, err = q.change(ctx, parent.Card, func(c *Claim) error {
		if !c.isSplit() {
			return errUnchanged
		}
		c.park(reason, now())
		return nil
	})
	return ignoreUnchanged(err)
}

// landed reports whether a card was merged, or was split into cards that have all landed.
func landed(archive *git.Folder, card int, ancestors ...int) bool {
	last, _ := archived(archive, card)
	if last.merged || len(last.Children) == 0 || slices.Contains(ancestors, card) {
		return last.merged
	}
	return !slices.ContainsFunc(last.Children, func(child int) bool { return !landed(archive, child, append(ancestors, card)...) })
}

// settleParentOf settles the split card, if any, of a child that has just finished. Failing that, a slot's poll does.
func (q *Queue) settleParentOf(ctx context.Context, child int) {
	v, err := q.view(ctx, newSurvey(), only())
	var finished []finishedParent
	if err == nil {
		finished, err = v.finishedParents(ctx, func(c Claim) bool { return slices.Contains(c.Children, child) })
	}
	logging.Dropped(err, "find the card that a finished one was split from", "card", child)
	q.settleParents(ctx, finished)
}

// settleParents reports whether it changed any card.
func (q *Queue) settleParents(ctx context.Context, finished []finishedParent) (changed bool) {
	for _, parent := range finished {
		err := q.settleParent(ctx, parent)
		logging.Dropped(err, "close a card whose children are done", "card", parent.Card)
		changed = changed || err == nil
	}
	return changed
}
