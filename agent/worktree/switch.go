package worktree

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/kept"
	"github.com/slotkit/slotkit/internal/text"
)

// Switch checks out a card's branch and restores its saved files, uncommitted. A new branch begins at start. pushed is
// the remote's tip, or "". everHeld reports whether the local branch contained a commit before it was rewritten. The
// notes, for the card's brief, say what was restored and what is kept where. Switch never runs worktree.setup.
func (t Tree) Switch(ctx context.Context, number int, branch, start, pushed string, everHeld func(commit string) bool) (notes []string, err error) {
	err = t.withLock(ctx, start, io.Discard, func(v *operation) error {
		held, err := CheckedOut(ctx, t.ws)
		if err != nil {
			return err
		}
		if dir := held[branch]; dir != "" && dir != t.Dir && exists(dir) {
			return fmt.Errorf("%s is checked out in %s: commit what is there and run `git switch --detach` in that folder", branch, dir)
		}
		a := cardSwitch{operation: v, number: number, onto: branch}
		err = a.run(ctx, start, pushed, everHeld)
		notes = a.notes
		return err
	})
	return notes, err
}

// cardSwitch holds the state of one call to Switch.
type cardSwitch struct {
	*operation
	number int
	onto   string // the card's branch
	notes  []string
}

func (a *cardSwitch) note(format string, args ...any) {
	a.notes = append(a.notes, fmt.Sprintf(format, args...))
}

func (a *cardSwitch) run(ctx context.Context, start, pushed string, everHeld func(string) bool) error {
	tip, err := a.chooseTip(ctx, start, pushed, everHeld)
	if err != nil {
		return err
	}
	saved, err := a.repo.Resolve(ctx, savedRef(a.number))
	if err != nil {
		return err
	}
	if a.branch != a.onto || a.head != tip || a.interrupted() || saved != "" && saved != a.record.Saved {
		if err := a.move(ctx, tip); err != nil {
			return err
		}
	} else if len(a.changed) > 0 {
		a.note("The worktree still has the uncommitted files of an earlier session: `git status` lists them.")
	}
	if err := a.restoreAbsent(ctx); err != nil {
		return err
	}
	kept, err := a.keptNotes(ctx, a.number)
	a.notes = append(a.notes, kept...)
	return err
}

// chooseTip returns the commit to continue from. If the remote's commits replace local ones, those are kept under a
// ref.
func (a *cardSwitch) chooseTip(ctx context.Context, start, pushed string, everHeld func(string) bool) (string, error) {
	local, err := a.repo.Resolve(ctx, "refs/heads/"+a.onto)
	if err != nil {
		return "", err
	}
	theirs := cmp.Or(pushed, start)
	if behind, err := a.repo.Contains(ctx, theirs, local); err != nil || behind || local == "" {
		if pushed != "" && pushed != start {
			a.note("The branch has the commits that an earlier session pushed: `git log %s..` lists them.", git.Short(start))
		}
		return theirs, err
	}
	ahead, err := a.repo.Contains(ctx, local, pushed)
	if err != nil {
		return "", err
	}
	if pushed == "" || ahead || everHeld(pushed) {
		a.note("The branch has commits from an earlier session that are not pushed yet: `git log %s..` lists them.", git.Short(theirs))
		return local, nil
	}
	ref := kept.Ref(a.number, local)
	a.note("The branch was changed elsewhere, and now matches the remote. This clone's own commits are kept as %s: cherry-pick what is still needed.", ref)
	return pushed, setRef(ctx, a.repo, ref, local)
}

func (a *cardSwitch) move(ctx context.Context, tip string) error {
	prepared := a.record.Setup
	if err := a.vacate(ctx, a.head); err != nil {
		return err
	}
	// Only a worktree whose folder is gone can still hold the branch.
	if err := a.checkOut(ctx, tip, "--ignore-other-worktrees", "--no-track", "-B", a.onto); err != nil {
		return err
	}
	fromSubmodules, err := a.fetchFromStore(ctx, a.status, a.number)
	if err != nil {
		return err
	}
	saved, err := a.restoreSaved(ctx, tip)
	if err != nil {
		return err
	}
	if tip != a.head || saved != "" {
		if err := a.updateSubmodules(ctx); err != nil {
			a.note("The submodules do not match the branch: %v.", err)
		}
		if setup := a.ws.Config.Worktree.Setup; setup != "" {
			if index, err := readIndex(ctx, a.repo); err != nil {
				return err
			} else if a.setupDigest(index) != prepared {
				a.note("The worktree was set up for other dependencies than this branch has: run `%s` first.", setup)
			}
		}
	}
	a.notes = append(a.notes, fromSubmodules...)
	if saved == "" {
		return nil
	}
	if err := a.unstage(ctx); err != nil {
		return err
	}
	a.record.Saved = saved
	return a.writeRecord()
}

// restoreSaved puts the card's saved files into the worktree and the index. It returns their commit, or "" if it
// restored nothing. The ref stays until a later save supersedes it.
func (a *cardSwitch) restoreSaved(ctx context.Context, tip string) (string, error) {
	saved, err := a.repo.Resolve(ctx, savedRef(a.number))
	if err != nil || saved == "" {
		return "", err
	}
	// With the tip's files on top of the saved commit's parent, the merge applies the saved changes and no commit's.
	ours, err := a.repo.Internal().Commit(ctx, tip+"^{tree}", "The branch's files", saved+"^")
	if err != nil {
		return "", err
	}
	tree, conflicts, err := a.repo.Merge(ctx, ours, saved)
	if err != nil {
		return "", err
	}
	drop := git.Update{Ref: savedRef(a.number), Old: saved}
	if len(conflicts) > 0 {
		ref := kept.Ref(a.number, saved)
		a.note("The uncommitted files of an earlier session conflict with the branch in %s, so none of them came back: "+
			"`git cherry-pick -n -m 1 %s` applies them.", listSome(conflicts), ref)
		if err := setRef(ctx, a.repo, ref, saved); err != nil {
			return "", err
		}
		return "", a.repo.UpdateRefs(ctx, drop)
	}
	files, err := a.repo.Paths(ctx, "diff-tree", "-r", "--name-only", "-z", "--no-renames", "--ignore-submodules=none", tip, tree)
	if err != nil {
		return "", err
	}
	if len(files) == 0 {
		return "", a.repo.UpdateRefs(ctx, drop)
	}
	if err := a.moveObstacles(ctx, tree); err != nil {
		return "", err
	}
	if _, err := a.repo.Run(ctx, "read-tree", "--reset", "-u", tree); err != nil {
		return "", err
	}
	a.note("An earlier session left %s uncommitted, now back in the worktree: %s.", text.Count(len(files), "file"), listSome(files))
	return saved, nil
}

// unstage unstages the restored changes. Ignored files that had been force-added are marked intent-to-add, so git still
// tracks them.
func (a *cardSwitch) unstage(ctx context.Context) error {
	forced, err := a.repo.Paths(ctx, "ls-files", "--cached", "--ignored", "--exclude-standard", "-z")
	if err != nil {
		return err
	}
	if _, err := a.repo.Internal().Run(ctx, "reset", "--quiet"); err != nil {
		return err
	}
	forced = slices.DeleteFunc(forced, func(path string) bool { return !exists(a.Dir, path) })
	if len(forced) > 0 {
		_, err = a.repo.With("GIT_LITERAL_PATHSPECS=1").Feed(ctx, nulTerminated(forced),
			"add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	return err
}
