package card

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
)

// preparePush refuses a head that would leak something, or that a fresh clone could not check out, and uploads its Git
// LFS files. It can take minutes, so it comes before the compare-and-swap, which each renewal of the lease would restart.
func (q *Queue) preparePush(ctx context.Context, l Lease, head string) error {
	c, err := q.ClaimOf(ctx, l.Card)
	if err == nil && l.Check(c) != nil {
		c, err = q.Renew(ctx, l) // it fetches before it calls the claim lost
	}
	if err != nil {
		return err
	}
	base, err := q.BaseTip(ctx)
	if err != nil {
		return err
	}
	if err := q.CheckOwnCommits(ctx, c, base, head); err != nil {
		return err
	}
	if err := q.checkCopies(ctx, base, head); err != nil {
		return err
	}
	if err := q.Repo.CheckSubmodules(ctx, base, head); err != nil {
		return err
	}
	if q.Shared.Remote == "" {
		return nil
	}
	if err := q.Shared.RunPrePush(ctx, c.Branch, head, q.Config.Gate.Timeout.Duration); err != nil {
		return err
	}
	return q.Shared.UploadLFS(ctx, base, head)
}

// stagePush returns the update that puts head on the card's shared branch, unless that would lose a commit.
func (q *Queue) stagePush(ctx context.Context, c *Claim, head string) ([]git.Update, error) {
	tip, err := q.Shared.Tip(ctx, c.Branch)
	if err != nil {
		return nil, err
	}
	c.Head = head
	if err := q.noteFork(ctx, c, head); err != nil {
		return nil, err
	}
	if tip == head {
		return nil, nil
	}
	if tip != "" {
		known, err := q.Repo.Contains(ctx, head, tip)
		if err != nil {
			return nil, err
		}
		if !known && !q.rewrote(ctx, c.Branch, tip, head) {
			return nil, fmt.Errorf("%s has commits that yours lack: run `git merge %s`, then `%s gate` and `%[3]s pr`",
				c.Branch, q.Shared.Local("refs/heads/"+c.Branch), invoked.Name())
		}
	}
	return []git.Update{{Ref: "refs/heads/" + c.Branch, Old: tip, New: head}}, q.guardPush(ctx, *c, head)
}

// rewrote reports whether the local branch is at head and once held tip, as after an amend or a rebase.
func (q *Queue) rewrote(ctx context.Context, branch, tip, head string) bool {
	held := false
	local, err := q.Repo.Resolve(ctx, "refs/heads/"+branch)
	if local == head {
		held, err = q.Repo.EverHeld(ctx, branch, tip)
	}
	logging.Dropped(err, "read a branch's reflog", "branch", branch)
	return held
}

// checkCopies refuses a branch on which any commit adds one of the worktree.copy files, which tend to be secrets.
func (q *Queue) checkCopies(ctx context.Context, base, head string) error {
	added, err := q.Repo.Added(ctx, base, head, q.Config.Worktree.Copy)
	if err == nil && len(added) > 0 {
		err = fmt.Errorf("a commit on this branch adds %s, which worktree.copy lists and must never be published: "+
			"run `git reset --soft $(git merge-base HEAD %s)` and `git rm --cached %[1]s`, then commit again", added[0], git.Short(base))
	}
	return err
}
