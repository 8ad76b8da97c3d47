package landing

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

// Restore puts the dropped cards back in the queue, each with its own change. It does nothing in a clone that lacks one,
// and may be run again.
func Restore(ctx context.Context, q *card.Queue, dropped basehealth.Dropped) error {
	base, err := q.FetchBase(ctx)
	if err != nil {
		return err
	}
	cards := slices.Clone(dropped.Cards)
	for i := range cards {
		if cards[i].Parent, err = findParent(ctx, q, cards[i]); err != nil {
			return err
		}
	}
	for _, lost := range cards {
		head, where, err := recoverWork(ctx, q.Repo, lost, base)
		if err != nil {
			return err
		}
		reason := fmt.Sprintf("It had landed, and a force-push took it off %s. %s", dropped.Branch, where)
		if err := q.Reopen(ctx, lost.Card, head, reason); err != nil {
			return err
		}
	}
	return Dismiss(ctx, q, dropped)
}

// findParent returns the commit before a dropped card's, or an error that says where to answer instead.
func findParent(ctx context.Context, q *card.Queue, lost basehealth.DroppedCard) (string, error) {
	status, err := q.Forge.Status(ctx, lost.PR)
	if err != nil {
		return "", err
	}
	parent, err := parentOfDropped(ctx, q, status.Pull)
	if parent != "" || err != nil {
		return parent, err
	}
	where := "the clone that landed it"
	if lost.Host != "" {
		where = "the clone on " + lost.Host + " that keeps it"
	}
	return "", fmt.Errorf("this clone lacks the commit of card #%d: answer in %s, or run `%s card ready %[1]d` to have it built anew",
		lost.Card, where, invoked.Name())
}

// recoverWork returns a commit on base with a dropped card's change, if there can be one, and tells its session where that is.
func recoverWork(ctx context.Context, repo *git.Repo, lost basehealth.DroppedCard, base string) (head, where string, err error) {
	tree, err := replay(ctx, repo, lost, base)
	if err != nil {
		return "", "", err
	}
	if tree == "" {
		diff, err := change.Of(ctx, repo, lost.Parent, lost.Commit)
		return "", fmt.Sprintf("Its change no longer applies as it is. It was `git diff %s %s`:\n\n%s",
			git.Short(lost.Parent), git.Short(lost.Commit), markdown.Fenced("diff", text.Safe(diff.String()))), err
	}
	authored, err := repo.AuthoredLike(ctx, lost.Commit)
	if err != nil {
		return "", "", err
	}
	head, err = authored.Commit(ctx, tree, fmt.Sprint("Restore the work of card ", lost.Card), base)
	return head, "Its work is on the branch again: check it, and deliver it.", err
}

// Dismiss ends the ask for dropped cards, for good.
func Dismiss(ctx context.Context, q *card.Queue, dropped basehealth.Dropped) error {
	_, err := q.UpdateBaseHealth(ctx, "Settle the cards that "+dropped.Branch+" has lost", func(r *basehealth.Record) { r.Settle(dropped.Cards) })
	return err
}
