package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/state"
)

// staleAfter is the age at which a git lock file in an idle worktree counts as stale. A newer one may belong to an
// editor that watches the worktree, which takes git's locks briefly.
const staleAfter = 2 * time.Second

// open returns the worktree, after repairing it if needed. An intact worktree needs no git process. It avoids `git
// worktree prune` and `repair`: both affect the user's other worktrees, and prune drops the HEAD, index and submodules
// of a deleted one.
func (v *operation) open(ctx context.Context, commit string) (*git.Repo, error) {
	common := v.ws.Repo.Common
	if within(v.ws.Main, v.Dir) && v.ws.Main != v.ws.Repo.Root || within(common, v.Dir) || Folder(v.ws) == v.ws.Main {
		return nil, exit.Usagef("%s would overlap the main checkout: set worktree.dir in slotkit.toml to a folder of its own", v.Dir)
	}
	link := linkOf(v.Dir)
	mutual := link != "" && backlinkOf(link) == realPath(v.Dir)
	moved := filepath.Join(common, "worktrees", filepath.Base(link))
	switch {
	case mutual && !within(link, common):
		return nil, exit.Usagef("%s is a worktree of another clone: set worktree.dir in slotkit.toml to a folder of this clone's own", v.Dir)
	case mutual && isIntact(link):
		return v.attach(ctx, link)
	case link != "" && isIntact(moved) && (!exists(backlinkOf(moved)) || backlinkOf(moved) == v.Dir): // the clone or the worktree was moved
		if err := errors.Join(writeLink(v.Dir, moved), writeBacklink(moved, v.Dir)); err != nil {
			return nil, err
		}
		return v.attach(ctx, moved)
	}
	gitDir := registered(common, v.Dir)
	if gitDir == "" && commit == "" {
		return nil, nil
	}
	if os.Remove(v.Dir) != nil && exists(v.Dir) {
		if err := v.moveAside(v.Dir, "folder", "is not a worktree of this clone"); err != nil {
			return nil, err
		}
	}
	if isIntact(gitDir) {
		return v.rebuild(ctx, gitDir)
	}
	if gitDir != "" {
		if err := v.moveAside(gitDir, "git-folder", "is damaged"); err != nil || commit == "" {
			return nil, err
		}
	}
	return v.create(ctx, commit)
}

func (v *operation) create(ctx context.Context, commit string) (*git.Repo, error) {
	if slots := Folder(v.ws); within(slots, v.ws.Main) && !exists(slots, ".gitignore") {
		if err := state.WriteFile(filepath.Join(slots, ".gitignore"), []byte("*\n"), 0o644); err != nil {
			return nil, err
		}
	}
	// Concurrent `git worktree add` calls fail on each other's half-written files.
	lock, err := state.Await(ctx, v.ws.State.Path("worktrees", "add.lock"))
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if _, err := v.ws.Repo.Run(ctx, "worktree", "add", "--quiet", "--detach", v.Dir, commit); err != nil {
		return nil, fmt.Errorf("cannot create the worktree %s (worktree.dir in slotkit.toml chooses the place): %w", v.Dir, err)
	}
	gitDir := linkOf(v.Dir)
	if err := recordFile(gitDir).Write(record{Given: commit}); err != nil {
		return nil, err
	}
	return v.attach(ctx, gitDir)
}

// rebuild restores a deleted folder from its index, so that staged files and commits on no branch can be saved.
func (v *operation) rebuild(ctx context.Context, gitDir string) (*git.Repo, error) {
	if err := errors.Join(os.MkdirAll(v.Dir, 0o755), os.RemoveAll(recordFile(gitDir).Path)); err != nil {
		return nil, err
	}
	repo, err := v.attach(ctx, gitDir)
	if err != nil {
		return nil, err
	}
	// Write the link last, so that a partly restored folder is not mistaken for a worktree whose files were deleted.
	unlinked := repo.With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+v.Dir)
	if _, err := readIndex(ctx, unlinked); err != nil {
		return nil, err
	}
	if _, err := unlinked.Run(ctx, "checkout-index", "--all", "--force", "--index"); err != nil {
		return nil, err
	}
	v.rebuilt = true
	fmt.Fprintf(v.log, "%s was missing and has been restored\n", v.Dir)
	return repo, writeLink(v.Dir, gitDir)
}

func (v *operation) attach(ctx context.Context, gitDir string) (*git.Repo, error) {
	return withSafeWrites(&git.Repo{Root: v.Dir, GitDir: gitDir, Common: v.ws.Repo.Common}), clearLocks(ctx, gitDir)
}

// withSafeWrites configures repo so that Ctrl-C cannot interrupt a write, saved work is synced to disk before files are
// deleted, and no user setting rejects a file or makes a command recurse into submodules.
func withSafeWrites(repo *git.Repo) *git.Repo {
	repo = repo.Set("core.fsync", "loose-object,reference").Set("core.fsyncMethod", "batch").
		Set("core.safecrlf", "false").Set("submodule.recurse", "false")
	repo.Unattended = true
	return repo
}

// clearLocks removes the lock files that a killed git left in a worktree's git folder.
func clearLocks(ctx context.Context, gitDir string) error {
	for _, name := range []string{"index.lock", "HEAD.lock", "ORIG_HEAD.lock"} {
		path, began := filepath.Join(gitDir, name), time.Now()
		for info, err := os.Stat(path); err == nil; info, err = os.Stat(path) {
			if max(time.Since(info.ModTime()), time.Since(began)) > staleAfter {
				if err := os.RemoveAll(path); err != nil {
					return err
				}
				continue
			}
			git.Backoff(ctx, 1)
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return nil
}

func isIntact(gitDir string) bool {
	head := readLine(gitDir, "HEAD")
	return gitDir != "" && readLine(gitDir, "commondir") != "" && (strings.HasPrefix(head, "ref: ") || strings.Trim(head, "0\x00") != "")
}

// registered returns the git folder that the clone has for the linked worktree at dir, or "".
func registered(common, dir string) string {
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range entries {
		if gitDir := filepath.Join(common, "worktrees", entry.Name()); backlinkOf(gitDir) == dir {
			return gitDir
		}
	}
	return ""
}

// linkOf returns the git folder that dir's .git file names, or "".
func linkOf(dir string) string {
	if target, ok := strings.CutPrefix(readLine(dir, ".git"), "gitdir: "); ok {
		return realPath(absFrom(dir, target))
	}
	return ""
}

// backlinkOf returns the worktree that a git folder names, or "".
func backlinkOf(gitDir string) string {
	if target := readLine(gitDir, "gitdir"); target != "" {
		return realPath(filepath.Dir(absFrom(gitDir, target)))
	}
	return ""
}

func writeLink(dir, gitDir string) error {
	return state.WriteFile(filepath.Join(dir, ".git"), []byte("gitdir: "+gitDir+"\n"), 0o644)
}

func writeBacklink(gitDir, dir string) error {
	return state.WriteFile(filepath.Join(gitDir, "gitdir"), []byte(filepath.Join(dir, ".git")+"\n"), 0o644)
}
