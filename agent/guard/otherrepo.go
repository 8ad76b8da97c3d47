package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// checkNewRepo checks the folder of a new repository, and records it in w.created.
func (w *walker) checkNewRepo(s shell, word string) {
	w.checkWrites(s, word)
	// An unknown folder could be a worktree, unless it came from mktemp.
	if dir := resolve(absolute(word, s.dir)); isKnown(dir) || strings.HasPrefix(dir, "/"+computed) {
		w.created = append(w.created, dir)
	}
}

// inOtherRepo reports whether git is certain to run in a submodule or a scratch repository. The slots do not share the
// refs, stash or config of those.
func (w *walker) inOtherRepo(global cmdline.Options, s shell) bool {
	if global.Has("--git-dir") || s.vars["GIT_DIR"] != "" || s.vars["GIT_COMMON_DIR"] != "" {
		return false
	}
	for dir := resolve(s.dir); filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			gitDir := linkedGitDir(dir)
			// A cd to a folder that is missing leaves the shell where it was.
			_, err := os.Stat(s.dir)
			return err == nil && dir != w.Main && gitDir != w.GitCommon && filepath.Dir(gitDir) != filepath.Join(w.GitCommon, "worktrees")
		}
		if dir == w.Worktree || dir == w.Main {
			break
		}
		if slices.Contains(w.created, dir) {
			return true
		}
	}
	return false
}
