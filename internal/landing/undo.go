package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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

// Undo takes a merged pull request's change out of a commit of the base. fork is where its branch left the base, or "".
func Undo(ctx context.Context, q *card.Queue, pull forge.Pull, fork, base string) (u Undoing, err error) {
	count, err := countLanded(ctx, q, pull, fork)
	if err != nil {
		return u, err
	}
	if u.Before, err = q.Repo.Resolve(ctx, fmt.Sprintf("%s~%d^{commit}", pull.MergeCommit, count)); err != nil || u.Before == "" {
		return u, cmp.Or(err, fmt.Errorf("this clone lacks the commit before that of pull request #%d: run `git fetch --unshallow`", pull.Number))
	}
	reverse, err := q.Repo.Internal().Commit(ctx, u.Before+"^{tree}", "Undo a merge", pull.MergeCommit)
	if err != nil {
		return u, err
	}
	u.Tree, u.Conflicts, err = q.Repo.Merge(ctx, base, reverse)
	return u, err
}

// countLanded returns by how many commits a merge moved the base along its first parents. That is one, except after a rebase,
// whose commits keep their subjects and the times of their authors. land.method does not tell: it may have changed since, and
// a person may have merged in another way.
func countLanded(ctx context.Context, q *card.Queue, pull forge.Pull, fork string) (int, error) {
	repo := q.Repo
	secondParent, err := repo.Resolve(ctx, pull.MergeCommit+"^2")
	if err != nil || secondParent != "" || !q.Forge.Info().MakesMerges {
		return 1, err
	}
	if err := q.Shared.FetchObjects(ctx, fmt.Sprintf("refs/pull/%d/head", pull.Number), pull.Head); err != nil {
		return 0, fmt.Errorf("fetch the commits of pull request #%d, which tell how it was merged: %w", pull.Number, err)
	}
	log := []string{"log", "-z", "--no-show-signature", "--format=%at %s"}
	own, err := repo.Paths(ctx, append(log, "--no-merges", pull.Head, "^"+cmp.Or(fork, pull.MergeCommit), "--")...)
	if err != nil {
		return 0, err
	}
	landed, err := repo.Paths(ctx, append(log, "--first-parent", fmt.Sprint("--max-count=", len(own)), pull.MergeCommit, "--")...)
	if other := slices.IndexFunc(landed, func(commit string) bool { return !slices.Contains(own, commit) }); other >= 0 {
		landed = landed[:other]
	}
	return max(1, len(landed)), err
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
