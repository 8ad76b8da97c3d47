package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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
// which only the subjects show: land.method may have changed since, and a person may have merged in another way.
func countLanded(ctx context.Context, q *card.Queue, pull forge.Pull, fork string) (int, error) {
	repo := q.Repo
	last, err := repo.Run(ctx, "log", "-1", "--no-show-signature", "--format=%P%n%s", pull.MergeCommit, "--")
	parents, subject, _ := strings.Cut(last, "\n")
	if err != nil || !q.Forge.Info().MakesMerges || strings.Contains(parents, " ") || strings.HasSuffix(subject, fmt.Sprintf("(#%d)", pull.Number)) {
		return 1, err
	}
	if err := q.Shared.FetchObjects(ctx, fmt.Sprintf("refs/pull/%d/head", pull.Number), pull.Head); err != nil {
		return 0, err
	}
	subjects := []string{"log", "-z", "--no-show-signature", "--format=%s"}
	own, err := repo.Paths(ctx, append(subjects, "--no-merges", pull.Head, "^"+cmp.Or(fork, pull.MergeCommit), "--")...)
	if err != nil {
		return 0, err
	}
	landed, err := repo.Paths(ctx, append(subjects, "--first-parent", fmt.Sprint("--max-count=", len(own)), pull.MergeCommit, "--")...)
	if other := slices.IndexFunc(landed, func(subject string) bool { return !slices.Contains(own, subject) }); other >= 0 {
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
