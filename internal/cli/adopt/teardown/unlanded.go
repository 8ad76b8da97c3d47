package teardown

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

const cardBranches = "refs/heads/" + git.CardBranches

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
		if !tree.ofSlot || !tree.isLinked {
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
	held, err := worktree.CheckedOut(ctx, o.Workspace)
	for branch, dir := range held {
		if card.OfBranch(branch) != 0 && !IsOwnWorktree(o.Workspace, dir) {
			o.add("%s is checked out in %s: switch to another branch there", branch, dir)
		}
	}
	return err
}

func (o *obstacles) inRefs(ctx context.Context) error {
	refs, err := deletions(ctx, o.Repo, cardBranches, kept.SavedRefs, kept.Refs)
	if err != nil {
		return err
	}
	for _, ref := range refs {
		// What stays: the user's own branches, here and on a remote, and the tags.
		only, err := o.Repo.Run(ctx, "rev-list", "-1", ref.Old, "--not", "--exclude="+git.CardBranches+"[0-9]*", "--branches",
			"--exclude=*/"+git.CardBranches+"*", "--remotes", "--tags", "--")
		if err != nil {
			return err
		}
		if only != "" {
			o.add("%s holds work: keep it with `git branch NAME %[1]s`, or drop it with `git update-ref -d %[1]s`", ref.Ref)
		}
	}
	store := kept.Submodules(o.State)
	if store == nil {
		return nil
	}
	if refs, err = deletions(ctx, store, kept.SavedRefs, kept.Refs); len(refs) > 0 {
		o.add("%s holds work from submodules: move it elsewhere, or delete it", store.Root)
	}
	return err
}
