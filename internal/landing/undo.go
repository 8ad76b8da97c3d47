package landing

import (
	"cmp"
	"context"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/state"
)

// Undoing is the base without a merged pull request's change.
type Undoing struct {
	Before    string // the base's commit just before the merge
	Tree      string // "" if there are conflicts
	Conflicts []string
}

// Undo takes a merged pull request's change out of a commit of the base.
func Undo(ctx context.Context, q *card.Queue, pull forge.Pull, claim card.Claim, base string) (u Undoing, err error) {
	if u.Before, err = BaseBefore(ctx, q, pull, claim); err != nil || u.Before == "" {
		return u, cmp.Or(err, fmt.Errorf("this clone lacks the commit before that of pull request #%d: run `git fetch --unshallow`", pull.Number))
	}
	reverse, err := q.Repo.Internal().Commit(ctx, u.Before+"^{tree}", "Undo a merge", pull.MergeCommit)
	if err != nil {
		return u, err
	}
	u.Tree, u.Conflicts, err = q.Repo.Merge(ctx, base, reverse)
	return u, err
}

// CheckOnBase runs the gate of base on a commit that builds on it. It returns the failure, or "".
func (c Checker) CheckOnBase(ctx context.Context, base, commit, what string) (failure string, err error) {
	lock, err := state.Await(ctx, c.Queue.State.Path("base.lock"))
	if err != nil {
		return "", err
	}
	defer lock.Release()
	job := gateJob{commit: commit, what: what}
	if job.steps, err = c.stepsOf(ctx, base); err != nil {
		return "", err
	}
	if job.tree, err = c.Queue.Repo.Resolve(ctx, commit+"^{tree}"); err != nil {
		return "", err
	}
	run, err := c.check(ctx, job)
	if run.Passed || err != nil {
		return "", err
	}
	return cmp.Or(run.Log, run.Failed), nil
}
