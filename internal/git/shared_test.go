package git_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testrig"
)

const (
	claim  = "refs/slotkit/claims/1"
	branch = "refs/heads/card/1-first"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// machine is a checkout and its view of the shared refs.
type machine struct {
	*git.Shared
	t   *testing.T
	dir *testrig.Repo
}

func open(t *testing.T, dir *testrig.Repo) machine {
	t.Helper()
	repo, err := git.Open(t.Context(), dir.Root)
	testrig.Must(t, err)
	return machine{&git.Shared{Repo: repo, Remote: dir.Git("remote"), Namespace: "refs/slotkit"}, t, dir}
}

// pair returns two clones and their origin.
func pair(t *testing.T) (a, b machine, origin *testrig.Repo) {
	t.Helper()
	dir := testrig.New(t).Init("a")
	origin = dir.Publish()
	return open(t, dir), open(t, dir.Clone("b")), origin
}

// withAndWithoutRemote runs a test on two clones, and on two views of one repository that has no remote.
func withAndWithoutRemote(t *testing.T, test func(t *testing.T, a, b machine)) {
	t.Helper()
	t.Parallel()
	t.Run("remote", func(t *testing.T) {
		a, b, _ := pair(t)
		test(t, a, b)
	})
	t.Run("alone", func(t *testing.T) {
		dir := testrig.New(t).Init("repo")
		test(t, open(t, dir), open(t, dir))
	})
}

func (m machine) commit(message string) string {
	return m.dir.Git("commit-tree", "-m", message, "HEAD^{tree}")
}

func (m machine) swap(from, to string) error {
	return m.Swap(m.t.Context(), git.Update{Ref: claim, Old: from, New: to})
}

// claims returns the names and messages of the claims, without a fetch.
func (m machine) claims() string {
	m.t.Helper()
	refs, err := m.List(m.t.Context(), "claims")
	testrig.Must(m.t, err)
	var all strings.Builder
	for _, ref := range refs {
		all.WriteString(ref.Name + " " + ref.Message)
	}
	return all.String()
}

func script(t *testing.T, path, body string) {
	t.Helper()
	testrig.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	testrig.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755))
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestSwapNeedsTheOldValue(t *testing.T) {
	withAndWithoutRemote(t, func(t *testing.T, a, b machine) {
		first := a.commit("first")
		renewed := a.commit("renewed")
		rival := b.commit("rival")
		testrig.Must(t, a.swap("", first))
		testrig.Equal(t, a.claims(), "claims/1 first\n")
		is(t, b.swap("", rival), git.ErrStale)
		testrig.Equal(t, b.claims(), "claims/1 first\n")

		testrig.Must(t, a.swap(first, renewed))
		is(t, b.swap(first, ""), git.ErrStale)
		testrig.Must(t, b.swap(renewed, ""))
		is(t, a.swap(renewed, a.commit("too late")), git.ErrStale)
		testrig.Equal(t, a.claims()+b.claims(), "")
	})
}

func TestSwapMovesAllRefsOrNone(t *testing.T) {
	withAndWithoutRemote(t, func(t *testing.T, a, b machine) {
		held, work := a.commit("held"), b.commit("work")
		testrig.Must(t, a.swap("", held))
		tip := func() string {
			testrig.Must(t, a.Sync(t.Context(), "main"))
			commit, err := a.Tip(t.Context(), "card/1-first")
			testrig.Must(t, err)
			return commit
		}
		push := git.Update{Ref: branch, New: work}
		is(t, b.Swap(t.Context(), push, git.Update{Ref: claim, New: b.commit("rival")}), git.ErrStale)
		testrig.Equal(t, tip(), "")
		testrig.Must(t, b.Swap(t.Context(), push, git.Update{Ref: claim, Old: held, New: b.commit("taken over")}))
		testrig.Equal(t, tip(), work)
	})
}

func TestRacingWritersLoseNoUpdate(t *testing.T) {
	withAndWithoutRemote(t, func(t *testing.T, a, b machine) {
		const writers = 8
		tree := a.dir.Git("rev-parse", "HEAD^{tree}")
		var running sync.WaitGroup
		for i := range writers {
			m := []machine{a, b}[i%2]
			increment := func() error {
				refs, err := m.List(t.Context(), "claims")
				if err != nil {
					return err
				}
				old := append(refs, git.Ref{Message: "0"})[0]
				count, _ := strconv.Atoi(strings.Fields(old.Message)[0])
				next, err := m.Repo.Internal().Commit(t.Context(), tree, fmt.Sprint(count+1, " by ", i))
				if err != nil {
					return err
				}
				return m.swap(old.Commit, next)
			}
			running.Go(func() {
				if err := git.Retry(t.Context(), increment); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		testrig.Must(t, a.Sync(t.Context()))
		testrig.Contains(t, a.claims(), fmt.Sprint("claims/1 ", writers, " by"))
	})
}

func TestAPushWhoseReplyWasLostCounts(t *testing.T) {
	t.Parallel()
	a, _, origin := pair(t)
	script(t, filepath.Join(origin.Root, "hooks", "reference-transaction"), `test $1 != committed || kill -9 $PPID`)
	held := a.commit("held")
	testrig.Must(t, a.swap("", held))
	testrig.Equal(t, origin.Git("rev-parse", claim), held)
	testrig.Must(t, a.swap(held, ""))
	testrig.Equal(t, a.claims(), "")
}

func TestARefusalIsNoLostRace(t *testing.T) {
	t.Parallel()
	a, _, origin := pair(t)
	script(t, filepath.Join(origin.Root, "hooks", "pre-receive"), "echo only branches here >&2; exit 1")
	err := a.swap("", a.commit("held"))
	testrig.Equal(t, errors.Is(err, git.ErrStale), false)
	testrig.Contains(t, fmt.Sprint(err), claim+" was not updated", "only branches here")
}

func TestTheUsersHooksAndSigningStayOut(t *testing.T) {
	withAndWithoutRemote(t, func(t *testing.T, a, _ machine) {
		tree := a.dir.Git("rev-parse", "HEAD^{tree}")
		for _, hook := range []string{"pre-push", "reference-transaction"} {
			script(t, filepath.Join(a.Repo.Common, "hooks", hook), "exit 1")
		}
		for key, value := range map[string]string{"commit.gpgSign": "true", "push.gpgSign": "true", "gpg.program": "false", "user.useConfigOnly": "true"} {
			a.dir.Git("config", key, value)
		}
		held, err := a.Repo.Internal().Commit(t.Context(), tree, "held")
		testrig.Must(t, err)
		testrig.Must(t, a.swap("", held))
	})
}

func TestSyncNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	a, _, origin := pair(t)
	err := a.Sync(t.Context(), "trunk")
	testrig.Contains(t, fmt.Sprint(err), "origin has no branch trunk")
	testrig.Equal(t, exit.Code(err), exit.BadUsage)
	testrig.Must(t, os.RemoveAll(origin.Root))
	is(t, a.Sync(t.Context()), git.ErrUnreachable)
	is(t, a.swap("", a.commit("held")), git.ErrUnreachable)
}

func TestRefsFollowARemoteThatIsAddedLater(t *testing.T) {
	t.Parallel()
	dir := testrig.New(t).Init("a")
	alone := open(t, dir)
	held := alone.commit("held")
	testrig.Must(t, alone.swap("", held))
	origin := dir.Publish()
	a := open(t, dir)
	testrig.Must(t, a.Sync(t.Context()))
	testrig.Equal(t, origin.Git("rev-parse", claim), held)
	testrig.Equal(t, a.claims()+"|"+alone.claims(), "claims/1 held\n|")

	testrig.Must(t, alone.swap("", alone.commit("another")))
	testrig.Contains(t, fmt.Sprint(a.Sync(t.Context())), "has cards or claims of its own", "slotkit card export")
	testrig.Equal(t, origin.Git("rev-parse", claim), held)
	testrig.Equal(t, alone.claims(), "claims/1 another\n")
}
