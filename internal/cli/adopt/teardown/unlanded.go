package teardown

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/kept"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/text"
)

// cardBranches is a glob for the cards' branches. One such as card/redesign is the user's own.
const cardBranches = git.CardBranches + "[0-9]*"

// obstacles collects what stands in the way, each with its fix.
type obstacles struct {
	*card.Queue
	found []string
}

func (o *obstacles) add(format string, args ...any) {
	o.found = append(o.found, text.Line(fmt.Sprintf(format, args...)))
}

func refuseUnlanded(ctx context.Context, q *card.Queue) error {
	o := &obstacles{Queue: q}
	o.inProcesses()
	o.inFolders()
	if err := errors.Join(o.inClaims(ctx), o.inWorktrees(ctx), o.inRefs(ctx)); err != nil {
		return fmt.Errorf("nothing was removed, since it is not known whether all work has landed: %w", err)
	}
	if len(o.found) > 0 {
		return fmt.Errorf("nothing was removed, because work that has not landed would go:\n  %s", strings.Join(o.found, "\n  "))
	}
	return nil
}

func (o *obstacles) inProcesses() {
	for _, slot := range session.All(o.State) {
		if slot.Running() {
			o.add("slot %d is running: quit it, or run `%s up --stop`", slot.N, invoked.Name())
		}
	}
	if landing.Busy(o.State) {
		o.add("cards are being landed: wait for that to end")
	}
}

func (o *obstacles) inFolders() {
	folder := kept.Folder(worktree.Folder(o.Workspace))
	entries, _ := os.ReadDir(folder) // if it cannot be read, it is not removed either
	for _, entry := range entries {
		o.add("%s holds files from a worktree: move it elsewhere, or delete it", filepath.Join(folder, entry.Name()))
	}
}

func (o *obstacles) inClaims(ctx context.Context) error {
	claims, err := o.Claims(ctx)
	for _, claim := range claims {
		if claim.State != "" && claim.State != card.Done {
			o.add("card #%d is %s: let it land, or run `%s card close %[1]d`", claim.Card, claim.State, invoked.Name())
		}
	}
	return err
}

func (o *obstacles) inWorktrees(ctx context.Context) error {
	for _, tree := range ownWorktrees(o.Workspace) {
		if _, err := os.Stat(filepath.Join(tree.gitDir, "locked")); err == nil {
			o.add("%s is locked: run `git worktree unlock` on it", tree.Dir)
		}
		if !tree.ofSlot {
			continue
		}
		if err := o.inSubmodules(ctx, filepath.Join(tree.gitDir, "modules")); err != nil {
			return err
		}
		if tree.link != linked {
			continue
		}
		changes, err := (&git.Repo{Root: tree.Dir}).Run(ctx, "--no-optional-locks", "status", "--porcelain", "--untracked-files=normal")
		if err != nil {
			return err
		}
		if changes != "" {
			o.add("%s has uncommitted files: commit them to a branch of your own, or delete them", tree.Dir)
		}
	}
	return nil
}

// inSubmodules looks at the repositories of a worktree's submodules, which go with it, and at theirs.
func (o *obstacles) inSubmodules(ctx context.Context, dir string) error {
	entries, _ := os.ReadDir(dir) // most worktrees have none
	for _, entry := range entries {
		below := filepath.Join(dir, entry.Name()) // a submodule's name may have slashes
		if git.ReadLine(below, "HEAD") != "" {
			// Without GIT_WORK_TREE, git fails if the submodule's folder is gone.
			module := (&git.Repo{Root: below}).With("GIT_DIR="+below, "GIT_WORK_TREE="+below)
			unpushed, err := module.Run(ctx, "rev-list", "-1", "--branches", "--glob=refs/stash*", "--not", "--remotes", "--")
			if err != nil {
				return err
			}
			if unpushed != "" {
				o.add("the submodule in %s has a branch or a stash that is not pushed (%s): push it, or delete it", below, git.Short(unpushed))
			}
			below = filepath.Join(below, "modules")
		}
		if err := o.inSubmodules(ctx, below); err != nil {
			return err
		}
	}
	return nil
}

func (o *obstacles) inRefs(ctx context.Context) error {
	refs, err := o.Repo.Deletions(ctx, "refs/heads/"+cardBranches, kept.SavedRefs, kept.Refs)
	if err != nil {
		return err
	}
	// The user's own branches, the tags and the base. Another remote-tracking ref may be gone from its remote.
	safe := []string{"--exclude=" + cardBranches, "--branches", "--tags"}
	if tip, err := o.BaseTip(ctx); err == nil {
		safe = append(safe, tip)
	}
	for _, ref := range refs {
		only, err := o.Repo.Run(ctx, slices.Concat([]string{"rev-list", "-1", ref.Old, "--not"}, safe, []string{"--"})...)
		switch branch, isBranch := strings.CutPrefix(ref.Ref, "refs/heads/"); {
		case err != nil:
			return err
		case only == "":
		case isBranch:
			o.add("%s has not landed: keep it with `git branch -m %[1]s NAME`, or drop it with `git branch -D %[1]s`", branch)
		default:
			o.add("%s holds work: keep it with `git branch NAME %[1]s`, or drop it with `git update-ref -d %[1]s`", ref.Ref)
		}
	}
	store := kept.Submodules(o.State)
	if store == nil {
		return nil
	}
	if refs, err = store.Deletions(ctx, kept.SavedRefs, kept.Refs); len(refs) > 0 {
		o.add("%s holds work from submodules: move it elsewhere, or delete it", store.Root)
	}
	return err
}
