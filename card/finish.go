package card

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
)

const issueGone = "was deleted or transferred"

// goneCard stands in for an issue that no longer exists.
func goneCard(number int) forge.Card {
	return forge.Card{Number: number, Title: "(its issue " + issueGone + ")", Closed: true}
}

// WhyClosed says what has ended a card's work from outside: the card was closed, or its pull request was merged or
// closed. It returns "" when nothing has. pull is zero for a card that has none.
func WhyClosed(card forge.Card, pull forge.Pull) string {
	switch {
	case pull.State == forge.PullMerged:
		return fmt.Sprintf("pull request #%d was merged", pull.Number)
	case card.Closed:
		return "the card was closed"
	case pull.State == forge.PullClosed:
		return fmt.Sprintf("pull request #%d was closed without a merge", pull.Number)
	}
	return ""
}

// ReadEnding is WhyClosed for a claim's pull request as it is now, whose status it also returns. One that was deleted
// counts as closed. It changes nothing.
func (q *Queue) ReadEnding(ctx context.Context, card forge.Card, c Claim) (why string, status forge.Status, err error) {
	if c.PR != 0 {
		status, err = q.readPull(ctx, c.PR)
	}
	deleted := errors.Is(err, forge.ErrNotFound)
	if deleted {
		status = forge.Status{Pull: forge.Pull{Number: c.PR, State: forge.PullClosed}}
	} else if err != nil {
		return "", forge.Status{}, err
	}
	if deleted && !card.Closed {
		return fmt.Sprintf("pull request #%d was deleted, which counts as closed without a merge", c.PR), status, nil
	}
	return WhyClosed(card, status.Pull), status, nil
}

// FinishIfClosed archives a card that was closed, deleted or merged, and parks one whose pull request was closed or
// deleted, or whose ready label was removed. why says which, and status is the pull request's, if there is one.
func (q *Queue) FinishIfClosed(ctx context.Context, c Claim) (why string, status forge.Status, err error) {
	card, err := q.readIssue(ctx, c.Card)
	gone := errors.Is(err, forge.ErrNotFound)
	if gone {
		card = goneCard(c.Card)
	} else if err != nil {
		return "", status, err
	}
	why, status, err = q.finishIfClosed(ctx, card, c)
	if gone && why != "" && status.State != forge.PullMerged {
		why = "its issue " + issueGone
	}
	if why != "" || err != nil {
		return why, status, err
	}
	held, err := q.holdIfUnlabelled(ctx, card, c)
	if held {
		why = unlabelledReason + ", so it is parked"
	}
	return why, status, err
}

func (q *Queue) finishIfClosed(ctx context.Context, card forge.Card, c Claim) (why string, status forge.Status, err error) {
	if why, status, err = q.ReadEnding(ctx, card, c); err != nil {
		return "", status, err
	}
	switch {
	case status.State == forge.PullMerged:
		err = q.Finish(ctx, c.Card, status.Pull)
	case card.Closed:
		if err := q.unschedule(ctx, c); err != nil {
			return "", status, err
		}
		_, err = q.retire(ctx, c.Card, endClosed, forge.Pull{})
	case status.State == forge.PullClosed:
		_, err = q.change(ctx, c.Card, infallible(func(current *Claim) {
			if current.PR == c.PR {
				current.dropPull(why, now())
			}
		}))
	}
	return why, status, err
}

// Finish closes a card whose pull request has merged, and tidies its branch and claim.
func (q *Queue) Finish(ctx context.Context, card int, pull forge.Pull) error {
	// A forge may refuse to close an issue, as Gitea does while it has an open blocker. The archive then stands in.
	err := q.Forge.EditCard(ctx, card, forge.Edit{Closed: new(true)})
	if IsTransient(err) || errors.Is(err, exit.ErrNoAuth) {
		return err
	}
	logging.Dropped(err, "close a merged card's issue", "card", card)
	logging.Dropped(q.deleteMergedBranch(ctx, pull), "delete a merged branch", "card", card)
	if _, err := q.retire(ctx, card, endMerged, pull); err != nil {
		return err
	}
	q.settleParentOf(ctx, card)
	return q.TidyBranches(ctx)
}

// deleteMergedBranch deletes a card's branch on the remote, unless it holds commits that were not merged.
func (q *Queue) deleteMergedBranch(ctx context.Context, pull forge.Pull) error {
	if q.Shared.Remote == "" || !strings.HasPrefix(pull.Branch, git.CardBranches) {
		return nil
	}
	tip, err := q.Shared.Tip(ctx, pull.Branch)
	if err != nil || tip != pull.Head {
		return err
	}
	return q.Shared.Swap(ctx, git.Update{Ref: "refs/heads/" + pull.Branch, Old: tip})
}

// TidyBranches deletes this clone's branches of merged cards, where every commit on them was handed off.
func (q *Queue) TidyBranches(ctx context.Context) error {
	const unlessCheckedOut = "--format=%(if)%(worktreepath)%(then)%(else)%(refname:lstrip=2) %(objectname)%(end)"
	listing, err := q.Repo.Run(ctx, "for-each-ref", unlessCheckedOut, "refs/heads/"+git.CardBranches)
	tips := map[string]string{}
	var cards []int
	for pair := range slices.Chunk(strings.Fields(listing), 2) {
		tips[pair[0]] = pair[1]
		cards = append(cards, OfBranch(pair[0]))
	}
	if err != nil || len(cards) == 0 {
		return err
	}
	archive, err := q.archive(ctx, only(cards...))
	if err != nil {
		return err
	}
	for branch, tip := range tips {
		c, _ := archived(archive, OfBranch(branch))
		if !c.merged || c.Branch != branch {
			continue
		}
		delivered, err := q.Repo.Contains(ctx, c.Delivered, tip)
		if delivered {
			err = q.Repo.UpdateRefs(ctx, git.Update{Ref: "refs/heads/" + branch, Old: tip}) // another slot may be first
		}
		logging.Dropped(err, "delete a merged local branch", "branch", branch)
	}
	return nil
}
