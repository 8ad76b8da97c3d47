package card

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

// What a base that is red, or was rewritten, means for the cards.

// UpdateBaseHealth changes what every clone knows of the base, and wakes this clone's slots.
func (q *Queue) UpdateBaseHealth(ctx context.Context, message string, change func(*basehealth.Record)) (basehealth.Record, error) {
	defer q.signalChange()
	return basehealth.Update(ctx, q.Shared, message, change)
}

// RedBase returns the base's tree while that is red, as last fetched, or else "".
func (q *Queue) RedBase(ctx context.Context) (tree string, err error) {
	health, err := basehealth.Read(ctx, q.Shared)
	return health.RedTree(), err
}

// ReleaseOnRedBase gives a card back at no cost in attempts, since the base fails at tree.
func (q *Queue) ReleaseOnRedBase(ctx context.Context, l Lease, why, tree string) (Claim, error) {
	return q.endTenure(ctx, l, func(c *Claim) { c.releaseOnRedBase(why, tree, now()) })
}

// waitsForBase reports whether no slot may start the card while the base is red at tree. One of priority 0 may fix it,
// and gets one session for each tree, since that costs it no attempt.
func (e Entry) waitsForBase(tree string) bool {
	return tree != "" && (e.Priority != 0 || e.Claim.RedBase == tree)
}

// noteRedBase says of the ready cards that a red base holds back that it does.
func (q *Queue) noteRedBase(ctx context.Context, entries []Entry) {
	tree, err := q.RedBase(ctx)
	logging.Dropped(err, "tell whether the base is red")
	for i, e := range entries {
		if e.State == Ready && e.waitsForBase(tree) {
			entries[i].Why = HeldByBase
		}
	}
}

// HeldByBase is the Why of a ready card that no slot starts while the base is red.
const HeldByBase = "held back while the base is red"

// FindRemoved returns the commits of head that a force-push has taken off the base.
func (q *Queue) FindRemoved(ctx context.Context, c Claim, base, head string) (git.Removed, error) {
	branch, err := q.Base(ctx)
	if err != nil {
		return git.Removed{}, err
	}
	return q.Shared.FindRemoved(ctx, branch, base, head, c.Fork)
}

// CheckOwnCommits refuses a head that would publish again what a force-push has taken off the base.
func (q *Queue) CheckOwnCommits(ctx context.Context, c Claim, base, head string) error {
	removed, err := q.FindRemoved(ctx, c, base, head)
	if err != nil || removed.Count == 0 {
		return err
	}
	fix := fmt.Sprintf("run %s, then `%s gate` and `%[2]s pr`", RebaseAdvice(base, removed), invoked.Name())
	if c.Owner.Slot == 0 {
		fix += fmt.Sprintf(". If they are this card's work, `git rebase --force-rebase %s` makes them its own", git.Short(base))
	}
	return fmt.Errorf("this branch holds %s that a force-push removed from the base, and only the card's own may land: %s", text.Count(removed.Count, "commit"), fix)
}

// RebaseAdvice is the command that takes removed commits out of a branch.
func RebaseAdvice(base string, removed git.Removed) string {
	return fmt.Sprintf("`git rebase --onto %s %s`", git.Short(base), git.Short(removed.Tips[0]))
}

// noteFork records where head leaves the base, so that any clone can tell the card's own commits after a force-push.
func (q *Queue) noteFork(ctx context.Context, c *Claim, head string) error {
	base, err := q.BaseTip(ctx)
	if err != nil {
		return err
	}
	fork, err := q.Repo.Run(ctx, "merge-base", base, head)
	if git.ExitedWith(err, 1) { // they share no commit
		return nil
	}
	c.Fork = fork
	return err
}

// Landed returns the last pull request of each card that is done since it was merged into base at or after since.
func (q *Queue) Landed(ctx context.Context, base string, since time.Time) ([]forge.Pull, error) {
	archive, err := q.archive(ctx, only())
	if err != nil || archive.Commit == "" {
		return nil, err
	}
	merged, err := q.Forge.Merged(ctx, forge.MergedQuery{Base: base, Since: since})
	last := map[int]forge.Pull{}
	for _, pull := range merged {
		if number := OfBranch(pull.Branch); archive.Has(mergedFile(number)) {
			last[number] = pull
		}
	}
	inOrder := func(a, b forge.Pull) int { return cmp.Or(a.MergedAt.Compare(b.MergedAt), a.Number-b.Number) }
	return slices.SortedFunc(maps.Values(last), inOrder), err
}

// Reopen puts a card that had landed back in the queue, ahead of new ones. Its branch starts at head, unless that is
// empty or the branch exists.
func (q *Queue) Reopen(ctx context.Context, number int, head, reason string) error {
	card, err := q.read(ctx, number)
	if err != nil {
		return err
	}
	_, err = q.transact(ctx, number, func(c *Claim) ([]git.Update, error) {
		if c.State != free {
			return nil, errUnchanged
		}
		updates, err := q.unarchive(ctx, c)
		if err != nil {
			return nil, err
		}
		c.makeReady(q.Me, now())
		c.Reason = text.Fit(reason, maxReason)
		c.Returned = true
		c.Branch = branchOf(card)
		tip, err := q.Shared.Tip(ctx, c.Branch)
		if tip == "" && head != "" {
			c.Head = head
			updates = append(updates, git.Update{Ref: "refs/heads/" + c.Branch, New: head})
		}
		return updates, err
	})
	if ignoreUnchanged(err) != nil {
		return err
	}
	defer q.forget()
	return q.Forge.EditCard(ctx, number, forge.Edit{Closed: new(false), AddLabels: []string{q.Config.Cards.ReadyLabel}})
}
