package local

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// idleCheckout returns the worktree that has base checked out, or nil when none has. It refuses one that a person is
// working in. started is a commit to which an earlier fast-forward may have got halfway, or "".
func (f *Forge) idleCheckout(ctx context.Context, base, started string) (*git.Repo, error) {
	repo := f.shared.Repo
	if repo.Rebasing(base) {
		return nil, refusef("%s is being rebased: finish with `git rebase --continue` or `git rebase --abort`", base)
	}
	dir, err := repo.CheckedOut(ctx, base)
	if dir == "" {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil && dir != repo.Common {
		return nil, refusef("%s is checked out in %s, which is gone: run `git worktree prune`", base, dir)
	}
	checkout, err := repo.At(ctx, dir)
	if err != nil && dir == repo.Common {
		return nil, refusef("%s is checked out in the main checkout, whose folder git does not record: run `%s land` there", base, invoked.Name())
	} else if err != nil {
		return nil, err
	}
	for _, operation := range [][2]string{{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick or revert"}, {"rebase-apply", "`git am`"}, {"BISECT_LOG", "bisection"}} {
		if _, err := os.Stat(filepath.Join(checkout.GitDir, operation[0])); err == nil {
			return nil, refusef("%s is checked out in %s, where a %s is in progress: finish or abort it", base, dir, operation[1])
		}
	}
	// A fast-forward leaves submodules where they were, so counting them would stop every later merge.
	changes, err := checkout.Paths(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
	if err != nil || len(changes) == 0 || started != "" && holdsExactly(ctx, checkout, started) {
		return checkout, err
	}
	return nil, refusef("%s is checked out in %s with uncommitted changes to %s, such as %s: commit or stash them, or switch to another branch",
		base, dir, text.Count(len(changes), "file"), changes[0][3:])
}

// holdsExactly reports whether the index and the tracked files are those of commit. Git writes them before it moves
// the branch.
func holdsExactly(ctx context.Context, checkout *git.Repo, commit string) bool {
	_, staged := checkout.Run(ctx, "diff", "--quiet", "--ignore-submodules=all", "--cached", commit, "--")
	_, unstaged := checkout.Run(ctx, "diff", "--quiet", "--ignore-submodules=all")
	return staged == nil && unstaged == nil
}

func fastForward(ctx context.Context, checkout *git.Repo, base, commit string) error {
	if branch, err := checkout.Branch(ctx); err != nil {
		return err
	} else if branch != base {
		return git.ErrStale
	}
	// The flags overrule the user's merge settings. Cancelling could leave the files half written.
	_, err := checkout.Internal().Run(context.WithoutCancel(ctx), "merge", "--quiet", "--ff-only",
		"--no-overwrite-ignore", "--no-autostash", "--no-squash", "--no-verify-signatures", commit)
	if failure, ok := errors.AsType[*git.Error](err); ok {
		return refusef("%s is checked out in %s and cannot be fast-forwarded there; clear what git names, or switch to another branch: %s",
			base, checkout.Root, text.Line(failure.Error()))
	}
	return err
}
