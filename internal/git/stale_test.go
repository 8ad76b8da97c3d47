package git_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testrig"
)

// age sets how long ago a file in the git folder was changed, and returns its path.
func (m machine) age(name string, age time.Duration) string {
	path := filepath.Join(m.Repo.Common, name)
	testrig.Must(m.t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	return path
}

// leave makes files in the git folder as a git that was killed a minute ago.
func (m machine) leave(names ...string) {
	for _, name := range names {
		m.dir.Write(".git/"+name, "")
		m.age(name, time.Minute)
	}
}

func TestLockFilesOfAKilledGitAreCleared(t *testing.T) {
	withAndWithoutRemote(t, func(t *testing.T, a, b machine) {
		held := a.commit("held")
		testrig.Must(t, a.swap("", held))
		testrig.Must(t, b.Sync(t.Context()))
		b.dir.Git("pack-refs", "--all")
		b.leave(b.Local(claim)+".lock", "packed-refs.lock", "packed-refs.new")
		testrig.Must(t, a.swap(held, ""))
		testrig.Must(t, b.Sync(t.Context()))
		testrig.Equal(t, b.claims(), "")
	})
}

func TestLockOnTheFetchedBaseIsCleared(t *testing.T) {
	t.Parallel()
	a, b, _ := pair(t)
	tip := a.dir.Commit("More", "more.txt", "")
	a.dir.Git("push", "origin", "main")
	b.leave("refs/remotes/origin/main.lock")
	testrig.Must(t, b.Sync(t.Context(), "main"))
	testrig.Equal(t, b.dir.Git("rev-parse", "origin/main"), tip)
}

func TestLocksThatMayHaveAnOwnerStay(t *testing.T) {
	t.Parallel()
	a := open(t, testrig.New(t).Init("repo"))
	held, tip := a.commit("held"), a.dir.Git("rev-parse", "main")
	testrig.Must(t, a.swap("", held))
	a.leave("refs/heads/main.lock", "packed-refs.lock", "gc.pid")
	testrig.Contains(t, fmt.Sprint(a.Repo.UpdateRefs(t.Context(), git.Update{Ref: "refs/heads/main", Old: tip, New: held})), "main.lock': File exists")
	testrig.Contains(t, fmt.Sprint(a.Repo.UpdateRefs(t.Context(), git.Update{Ref: claim, Old: held})), "packed-refs.lock': File exists")
}

func TestYoungLockIsWaitedFor(t *testing.T) {
	t.Parallel()
	a := open(t, testrig.New(t).Init("repo"))
	a.leave(claim + ".lock")
	lock, update := a.age(claim+".lock", -time.Hour), git.Update{Ref: claim, New: a.commit("held")}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	testrig.Equal(t, a.Repo.UpdateRefs(ctx, update) != nil && ctx.Err() != nil, true)
	testrig.Equal(t, a.dir.Read(".git/"+claim+".lock"), "")

	testrig.Must(t, os.Chtimes(lock, time.Time{}, time.Now().Add(-9*time.Second)))
	testrig.Must(t, a.Repo.UpdateRefs(t.Context(), update))
}

// Git 2.39 leaves these files when it is killed at one system call after another. Each alone is in the way.
func TestHalfMadeWorktreeIsClearedAndNoOther(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{"HEAD": strings.Repeat("0", 40) + "\n", "commondir": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b, _ := pair(t)
			testrig.Must(t, a.swap("", a.commit("held")))
			for _, dir := range []string{"half", "bare", "staged"} {
				b.dir.Git("worktree", "add", "--detach", "--no-checkout", "--lock", "../"+dir)
			}
			b.dir.Write(".git/worktrees/staged/HEAD", "", ".git/worktrees/staged/index", b.dir.Read(".git/index"))
			b.dir.Write(".git/worktrees/half/"+name, text)
			for _, dir := range []string{"half", "bare", "staged"} {
				b.age("worktrees/"+dir, time.Minute)
			}
			testrig.Must(t, b.Sync(t.Context()))
			testrig.Equal(t, b.claims(), "claims/1 held\n")
			testrig.Equal(t, b.dir.Read(".git/worktrees/bare/commondir")+b.dir.Read(".git/worktrees/staged/commondir"), "../..\n../..\n")
		})
	}
}
