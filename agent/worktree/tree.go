// Package worktree manages a slot's long-lived worktree. Work belongs to the card and not to the worktree, so
// everything that a reset would destroy is first saved under a local ref or moved to a folder beside the worktrees.
package worktree

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Tree is a slot's or the lander's worktree, which need not exist yet.
type Tree struct {
	Dir string
	Env []string // more variables for worktree.setup, such as the slot's ports

	name string
	ws   *workspace.Workspace
}

// At returns the worktree of a slot, named by its number, or one that only runs the gate, such as "land".
func At(ws *workspace.Workspace, name string) Tree {
	return Tree{Dir: filepath.Join(Folder(ws), name), name: name, ws: ws}
}

// Folder returns the folder that holds the worktrees, with links resolved as in the paths that git prints.
func Folder(ws *workspace.Workspace) string {
	dir := cmp.Or(ws.Config.Worktree.Dir, defaultFolder(ws))
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		dir = filepath.Join(os.Getenv("HOME"), rest)
	}
	return git.RealPath(git.AbsFrom(ws.Main, dir))
}

// defaultFolder is beside the main checkout, but never inside a bare repository, where a session may change nothing.
func defaultFolder(ws *workspace.Workspace) string {
	if git.Within(ws.Main, ws.Repo.Common) {
		return ws.Repo.Common + ".slots"
	}
	return ws.Main + ".slots"
}

// Save puts the worktree's work under refs, and leaves the files as they are for a session that resumes. What no ref
// can hold, such as a nested repository, is moved aside only when a reset would destroy it.
func (t Tree) Save(ctx context.Context) error {
	return t.withLock(ctx, "", io.Discard, func(v *operation) error {
		if v.rebuilt { // it lacks the saved files and its setup, so it must not be mistaken for the card's worktree
			return v.vacate(ctx, v.head)
		}
		return v.save(ctx)
	})
}

// Prepared reports whether the worktree has been Reset since it was last rebuilt.
func (t Tree) Prepared() bool {
	gitDir := git.LinkOf(t.Dir)
	if gitDir == "" {
		return false
	}
	rec, err := recordFile(gitDir).Read()
	logging.Dropped(err, "read the worktree's record", "worktree", t.Dir)
	return rec.Given != ""
}

// Vacate saves the work and then removes it from the worktree, so that the card's branch is free for another slot.
func (t Tree) Vacate(ctx context.Context, log io.Writer) error {
	return t.withLock(ctx, "", log, func(v *operation) error { return v.vacate(ctx, v.head) })
}

// Reset saves the work and makes the worktree a clean, prepared checkout of commit on no branch. Ignored files stay.
// It tells log what it kept, and passes on the output of worktree.setup.
func (t Tree) Reset(ctx context.Context, commit string, log io.Writer) error {
	return t.withLock(ctx, commit, log, func(v *operation) error { return v.prepare(ctx, commit) })
}

func (v *operation) prepare(ctx context.Context, commit string) error {
	if err := v.vacate(ctx, commit); err != nil {
		return err
	}
	if err := v.completeCheckout(ctx); err != nil {
		return err
	}
	if err := v.copyFiles(ctx); err != nil {
		return err
	}
	if err := v.carryHooks(ctx); err != nil {
		return err
	}
	if err := v.updateSubmodules(ctx); err != nil {
		return err
	}
	return v.setUp(ctx)
}

// CheckedOut maps each branch that a worktree of the clone holds, also in the middle of a rebase, to that worktree.
func CheckedOut(ctx context.Context, ws *workspace.Workspace) (map[string]string, error) {
	fields, err := ws.Repo.Paths(ctx, "worktree", "list", "--porcelain", "-z")
	held := map[string]string{}
	dir := ""
	for _, field := range fields {
		if path, ok := strings.CutPrefix(field, "worktree "); ok {
			dir = path
		} else if ofAnotherClone(ws.Repo.Common, dir) {
			continue
		} else if branch, ok := strings.CutPrefix(field, "branch refs/heads/"); ok {
			held[branch] = ws.Repo.Listed(ctx, dir)
		} else if field == "detached" {
			gitDir := registered(ws.Repo.Common, dir)
			if gitDir == "" {
				gitDir = ws.Repo.Common
			}
			if branch := interruptedBranch(gitDir); branch != "" {
				held[branch] = ws.Repo.Listed(ctx, dir)
			}
		}
	}
	return held, err
}

// record is stored in the worktree's own git folder, and is deleted with it. If it is lost, the next operation only
// keeps more work than needed and runs setup again.
type record struct {
	Saved  string            // the saved commit whose files are in this worktree, so that a later save supersedes it
	Given  string            // the commit that the worktree was last detached at, which is nobody's work
	Setup  string            // the digest of the inputs of the last setup
	Copies map[string]copied // by path
	Hooks  []string          `json:",omitempty"` // the files that were copied from the main checkout's hooks folder
	Keys   string            `json:",omitempty"` // the names of the git-crypt keys with which the files were checked out

	Prepared   []string `json:",omitempty"` // the ignored paths that ResetPristine left
	PreparedBy string   `json:",omitempty"` // Setup at that time
}

// operation is one call on a repaired worktree, made under its lock.
type operation struct {
	Tree
	*status  // at the start of the operation
	record   record
	log      io.Writer
	settings *settings // the main checkout's; read only for an operation that checks a commit out
	rebuilt  bool      // its folder was gone
	aside    string    // this operation's folder under kept/, once it has one
}

// withLock locks and repairs the worktree, and calls f. A missing worktree is created at commit. If commit is "", it
// stays missing and f is not called.
func (t Tree) withLock(ctx context.Context, commit string, log io.Writer, f func(*operation) error) error {
	lock, err := state.Await(ctx, t.ws.State.Path("worktrees", t.name+".lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := t.checkFolder(); err != nil {
		return err
	}
	if err := t.ws.Repo.RecordMain(t.ws.Main); err != nil {
		return err
	}
	if err := t.followClone(ctx, log); err != nil {
		return err
	}
	return t.operate(ctx, commit, log, f)
}

func (t Tree) operate(ctx context.Context, commit string, log io.Writer, f func(*operation) error) (err error) {
	v := &operation{Tree: t, log: log}
	if commit != "" {
		if v.settings, err = readSettings(ctx, t.ws); err != nil {
			return err
		}
	}
	repo, err := v.open(ctx, commit)
	if err != nil {
		return err
	}
	if err := t.tidy(); err != nil || repo == nil {
		return err
	}
	if v.status, err = inspect(ctx, repo); err != nil {
		return fmt.Errorf("cannot read the worktree %s; move it away, and a new one is made: %w", t.Dir, err)
	}
	if v.record, err = recordFile(repo.GitDir).Read(); err != nil {
		return err
	}
	return f(v)
}

// tidy removes what a killed client has left in the worktree and in the clone's git folder.
func (t Tree) tidy() error {
	if tidier, ok := drivers.Default().(driver.Tidier); ok {
		return tidier.Tidy(t.Dir, t.ws.Repo.Common)
	}
	return nil
}

func recordFile(gitDir string) state.File[record] {
	return state.File[record]{Path: filepath.Join(gitDir, "slotkit.json"), Version: 1}
}

func (v *operation) writeRecord() error { return recordFile(v.repo.GitDir).Write(v.record) }

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}
