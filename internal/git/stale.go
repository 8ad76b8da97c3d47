package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/logging"
)

// abandonedAfter is the age at which a lock that git normally holds for milliseconds counts as stale.
const abandonedAfter = 10 * time.Second

// clearStale removes stale files, left by a killed git, that made a command fail with stderr. It reports whether to
// retry the command.
func (r *Repo) clearStale(ctx context.Context, stderr string) bool {
	if strings.Contains(stderr, "bad object worktrees/") || strings.Contains(stderr, "/commondir: ") {
		return r.clearHalfMadeWorktrees(ctx)
	}
	_, rest, _ := strings.Cut(stderr, "Unable to create '")
	path, _, found := strings.Cut(rest, ".lock': File exists")
	lock := path + ".lock"
	locked := func() bool { return exists(lock) }
	switch {
	case !found:
	case strings.Contains(path, "/refs/slotkit"), strings.Contains(path, "/"+CardBranches), strings.Contains(path, "/refs/remotes/"):
		return waitOrRemove(ctx, lock, locked, lock)
	case filepath.Base(path) == "packed-refs": // taken to delete any ref, and for longer by `git gc`
		return waitOrRemove(ctx, lock, func() bool { return locked() && !exists(filepath.Dir(path), "gc.pid") }, path+".new", lock)
	}
	return false // the lock of a person's branch or index can be held for as long as their editor is open
}

// clearHalfMadeWorktrees removes the git folders that `git worktree add` left with a placeholder for HEAD, or with
// an empty commondir. They hold no work, and they make every fetch in the clone fail.
func (r *Repo) clearHalfMadeWorktrees(ctx context.Context) (cleared bool) {
	marks, _ := fs.Glob(os.DirFS(r.Common), "worktrees/*/locked")
	for _, mark := range marks {
		gitDir := filepath.Join(r.Common, filepath.Dir(mark))
		halfMade := func() bool {
			head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
			common, _ := os.ReadFile(filepath.Join(gitDir, "commondir"))
			return exists(gitDir, "locked") && !exists(gitDir, "index") && (strings.Trim(string(head), "0\n") == "" || len(common) == 0)
		}
		cleared = waitOrRemove(ctx, gitDir, halfMade, gitDir) || cleared
	}
	return cleared
}

// waitOrRemove waits for a running git to finish with path, and removes the stale files if it does not. It reports
// whether something was in the way and no longer is.
func waitOrRemove(ctx context.Context, path string, inTheWay func() bool, stale ...string) (cleared bool) {
	for began := time.Now(); ctx.Err() == nil && inTheWay(); cleared = true {
		if info, err := os.Stat(path); err != nil || max(time.Since(info.ModTime()), time.Since(began)) < abandonedAfter {
			Backoff(ctx, 1)
			continue
		}
		for _, file := range stale {
			if err := os.RemoveAll(file); err != nil {
				logging.Dropped(err, "remove a stale git file")
				return false
			}
		}
		return true
	}
	return cleared && ctx.Err() == nil
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
