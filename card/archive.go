package card

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

// The archive is a shared folder with the last claim of each finished card. It keeps their history, and is why merged
// work is never claimed again while its issue stays open.
const archiveRef = "archive"

func mergedFile(card int) string { return fmt.Sprintf("%d.merged.json", card) }
func closedFile(card int) string { return fmt.Sprintf("%d.closed.json", card) }

// archive loads the archive's listing, and the claims of the cards that want accepts.
func (q *Queue) archive(ctx context.Context, want func(card int) bool) (*git.Folder, error) {
	return q.Shared.Load(ctx, archiveRef, func(file string) bool {
		number, _, _ := strings.Cut(file, ".")
		card, _ := strconv.Atoi(number)
		return want(card)
	})
}

func only(cards ...int) func(int) bool {
	return func(card int) bool { return slices.Contains(cards, card) }
}

func archived(archive *git.Folder, card int) (Claim, bool) {
	for _, file := range []string{mergedFile(card), closedFile(card)} {
		if raw, ok := archive.Files[file]; ok {
			return decodeClaim(card, file+" in slotkit's archive", raw), true
		}
	}
	return Claim{Card: card}, false
}

// retire moves a card's claim to the archive, in one step.
func (q *Queue) retire(ctx context.Context, card int, merged bool) error {
	defer q.forget()
	var last Claim
	_, err := q.transact(ctx, card, func(c *Claim) ([]git.Update, error) {
		if last = *c; c.commit == "" {
			return nil, nil
		}
		file, outcome := closedFile(card), "closed"
		if merged {
			file, outcome = mergedFile(card), "merged"
		}
		last.end(Done, outcome)
		raw, err := json.Marshal(last)
		if err != nil {
			return nil, err
		}
		archive, err := q.archive(ctx, only())
		if err != nil {
			return nil, err
		}
		update, err := archive.Stage(ctx, fmt.Sprintf("Card %d %s", card, outcome), map[string][]byte{file: raw})
		*c = Claim{Card: card, commit: c.commit}
		return []git.Update{update}, err
	})
	if err == nil && last.State == Done {
		q.display(ctx, last)
	}
	return err
}

// Finish closes a card whose pull request has merged, and tidies its branch and claim.
func (q *Queue) Finish(ctx context.Context, card int, pull forge.Pull) error {
	// A forge may refuse to close an issue, as Gitea does while it has an open blocker. The archive then stands in.
	err := q.Forge.EditCard(ctx, card, forge.Edit{Closed: new(true)})
	if IsTransient(err) {
		return err
	}
	if q.Shared.Remote != "" && strings.HasPrefix(pull.Branch, git.CardBranches) {
		// Fails, rightly, for a branch that is gone, protected, or holds commits that were not merged.
		if tip, _ := q.Shared.Tip(ctx, pull.Branch); tip == pull.Head {
			_ = q.Shared.Swap(ctx, git.Update{Ref: "refs/heads/" + pull.Branch, Old: tip})
		}
	}
	if err := q.retire(ctx, card, true); err != nil {
		return err
	}
	return q.TidyBranches(ctx)
}

// TidyBranches deletes this clone's branches of merged cards, where every commit on them was handed off.
func (q *Queue) TidyBranches(ctx context.Context) error {
	listing, err := q.Repo.Run(ctx, "for-each-ref", "--format=%(if)%(worktreepath)%(then)%(else)%(refname:lstrip=2) %(objectname)%(end)", "refs/heads/"+git.CardBranches)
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
		if !archive.Has(mergedFile(c.Card)) || c.Branch != branch {
			continue
		}
		if delivered, _ := q.Repo.Contains(ctx, c.Delivered, tip); delivered {
			_ = q.Repo.UpdateRefs(ctx, git.Update{Ref: "refs/heads/" + branch, Old: tip}) // another slot may be first
		}
	}
	return nil
}

// Stopped looks for what ends a card's work from outside: the card closed, or its pull request merged or closed.
// It records what it finds and returns it in words, or returns "". status is the pull request's, if there is one.
func (q *Queue) Stopped(ctx context.Context, c Claim) (why string, status forge.Status, err error) {
	card, err := q.Forge.Card(ctx, c.Card)
	if errors.Is(err, forge.ErrNotFound) {
		card.Closed = true
	} else if err != nil {
		return "", status, err
	}
	return q.stopped(ctx, card, c)
}

func (q *Queue) stopped(ctx context.Context, card forge.Card, c Claim) (why string, status forge.Status, err error) {
	if c.PR != 0 {
		if status, err = q.Forge.Status(ctx, c.PR); err != nil {
			return "", status, err
		}
	}
	switch {
	case status.State == forge.PullMerged:
		return fmt.Sprintf("pull request #%d was merged", c.PR), status, q.Finish(ctx, c.Card, status.Pull)
	case card.Closed:
		if err := q.unschedule(ctx, c); err != nil {
			return "", status, err
		}
		return "the card was closed", status, q.retire(ctx, c.Card, false)
	case status.State == forge.PullClosed:
		why = fmt.Sprintf("pull request #%d was closed without a merge", c.PR)
		_, err = q.Change(ctx, c.Card, func(current *Claim) error {
			if current.PR == c.PR {
				current.PR, current.Lease = 0, ""
				current.park(why)
			}
			return nil
		})
	}
	return why, status, err
}

// unschedule keeps the forge from merging a pull request that is no longer meant to land.
func (q *Queue) unschedule(ctx context.Context, c Claim) error {
	if scheduler, ok := q.Forge.(forge.Scheduler); ok && c.Scheduled {
		return scheduler.Unschedule(ctx, c.PR)
	}
	return nil
}
