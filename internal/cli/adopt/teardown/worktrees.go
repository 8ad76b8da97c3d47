package teardown

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/kept"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

// link is how a worktree's folder stands to the clone's record of it.
type link int

const (
	linked    link = iota
	displaced      // the folder is gone, or the clone was moved; a repair mends that
	foreign        // the clone is a copy, and the folder is the original's
)

// ownWorktree is a worktree that slotkit made.
type ownWorktree struct {
	worktree.Tree
	gitDir string
	link   link
	ofSlot bool // the others only run the gate, and hold no work
}

// ownWorktrees finds the worktrees by the record that slotkit keeps in the git folder of each.
func ownWorktrees(ws *workspace.Workspace) (trees []ownWorktree) {
	records, _ := fs.Glob(os.DirFS(ws.Repo.Common), "worktrees/*/slotkit.json") // only a bad pattern fails
	for _, record := range records {
		gitDir := git.RealPath(filepath.Join(ws.Repo.Common, filepath.Dir(record)))
		dir := git.BacklinkOf(gitDir)
		if dir == "" {
			continue
		}
		_, notNumber := strconv.Atoi(filepath.Base(dir))
		tree := ownWorktree{worktree.At(ws, filepath.Base(dir)), gitDir, displaced, notNumber == nil}
		switch target := git.LinkOf(dir); {
		case target == gitDir:
			tree.link = linked
			tree.Dir = dir // worktree.dir may have changed
		case target != "" && git.BacklinkOf(target) == dir:
			tree.link = foreign
		}
		trees = append(trees, tree)
	}
	return trees
}

// IsOwnWorktree reports whether dir is a worktree that slotkit made.
func IsOwnWorktree(ws *workspace.Workspace, dir string) bool {
	return slices.ContainsFunc(ownWorktrees(ws), func(tree ownWorktree) bool { return tree.Dir == dir })
}

// removeWorktrees first has each worktree repaired and saved, as before a reset. That brings out work which a look at
// its status misses, such as a commit on no branch or an edit that the index hides.
func (v *Inventory) removeWorktrees(ctx context.Context) error {
	ws := v.queue.Workspace
	for _, tree := range ownWorktrees(ws) {
		if tree.link == foreign {
			continue
		}
		before := git.BacklinkOf(tree.gitDir)
		if tree.ofSlot || tree.link == displaced {
			if err := tree.Vacate(ctx, io.Discard); err != nil {
				return err
			}
		}
		if err := os.RemoveAll(work.Scratch(before)); err != nil {
			return err
		}
		defer removeIfEmpty(filepath.Dir(before))
	}
	if err := refuseUnlanded(ctx, v.queue); err != nil {
		return err
	}
	for _, tree := range ownWorktrees(ws) {
		var err error
		switch tree.link {
		case linked:
			_, err = ws.Repo.Run(ctx, "worktree", "remove", "--force", tree.Dir)
		case foreign:
			err = os.RemoveAll(tree.gitDir)
		case displaced:
			err = fmt.Errorf("the worktree of %s could not be repaired: look at it with `git worktree list`, and remove it by hand", tree.gitDir)
		}
		if err != nil {
			return err
		}
	}
	removeIfEmpty(worktree.Folder(ws))
	return removeIncludes(ctx, ws.Repo)
}

// removeIfEmpty removes the folder of the worktrees, unless something in it is not slotkit's.
func removeIfEmpty(folder string) {
	_ = os.Remove(kept.Folder(folder))
	ignore := filepath.Join(folder, ".gitignore")
	if entries, _ := os.ReadDir(folder); len(entries) == 1 && git.ReadLine(folder, ".gitignore") == "*" {
		_ = os.Remove(ignore)
	}
	_ = os.Remove(folder)
}

// removeIncludes takes out of the clone's config the lines that gave a worktree config of its own.
func removeIncludes(ctx context.Context, repo *git.Repo) error {
	entries, err := repo.Paths(ctx, "config", "-z", "--local", "--get-regexp", `^includeif\.gitdir:\./worktrees/`, `/slotkit-[^/]*\.config$`)
	if git.ExitedWith(err, 1) {
		return nil
	}
	for _, entry := range entries {
		key, path, _ := strings.Cut(entry, "\n")
		_, unsetErr := repo.Run(ctx, "config", "--local", "--fixed-value", "--unset-all", key, path)
		err = errors.Join(err, unsetErr)
	}
	return err
}
