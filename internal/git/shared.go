package git

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
)

const (
	// CardBranches is the prefix of every card's branch.
	CardBranches = "card/"
	// Private is the prefix of the refs that never leave the clone.
	Private = "refs/slotkit-local/"

	mirror         = Private + "remote/"
	networkTimeout = 5 * time.Minute
	maxTries       = 4
)

var (
	// ErrStale means that a compare-and-swap failed because another writer moved a ref first.
	ErrStale = errors.New("another writer was first")
	// ErrUnreachable means that the remote could not be read. A write that returns it may or may not have happened.
	ErrUnreachable = errors.New("cannot reach the remote")
)

// Shared accesses the refs that every machine agrees on: those on the remote, or the repository's own when it has none.
// Reads see the remote as of the last Sync or Swap.
type Shared struct {
	Repo      *Repo
	Remote    string // "" when there is none
	Namespace string // such as refs/slotkit
}

// Ref is a shared ref and the message of its commit.
type Ref struct{ Name, Commit, Message string }

// Update moves a ref from Old to New, where "" means that the ref does not exist.
type Update struct{ Ref, Old, New string }

// Name returns the full name of a ref in the namespace.
func (s *Shared) Name(name string) string { return s.Namespace + "/" + name }

// Local returns the ref under which this clone sees a shared ref or branch.
func (s *Shared) Local(ref string) string {
	if s.Remote == "" {
		return ref
	}
	if name, ok := strings.CutPrefix(ref, s.Namespace+"/"); ok {
		return mirror + name
	}
	return "refs/remotes/" + s.Remote + "/" + strings.TrimPrefix(ref, "refs/heads/")
}

// Tip returns the commit of a shared branch, or "".
func (s *Shared) Tip(ctx context.Context, branch string) (string, error) {
	return s.tipChecked(ctx, s.Local("refs/heads/"+branch))
}

// List returns the refs at or under name in the namespace, named relative to the namespace.
func (s *Shared) List(ctx context.Context, name string) ([]Ref, error) {
	lines, err := s.listChecked(ctx, "--format=%(objectname) %(refname) %(contents)%00", s.Local(s.Name(name)))
	var refs []Ref
	for _, line := range lines {
		if f := strings.SplitN(strings.TrimPrefix(line, "\n"), " ", 3); len(f) == 3 {
			refs = append(refs, Ref{strings.TrimPrefix(f[1], s.Local(s.Name(""))), f[0], f[2]})
		}
	}
	return refs, err
}

// Sync fetches the namespace. Given branches, which must exist, it fetches them and every card's branch as well.
// A fetch sends its ref prefixes to the server, where ls-remote would download the name of every ref.
func (s *Shared) Sync(ctx context.Context, branches ...string) error {
	if s.Remote == "" {
		return nil
	}
	if err := s.publishOwn(ctx); err != nil {
		return err
	}
	if len(branches) > 0 {
		branches = append([]string{CardBranches + "*"}, branches...)
	}
	return s.fetch(ctx, branches)
}

// FetchObjects brings the commit that a ref of the remote has, unless the clone has it. It changes no ref.
func (s *Shared) FetchObjects(ctx context.Context, ref, commit string) error {
	if known, err := s.Repo.Resolve(ctx, commit+"^{commit}"); known != "" || err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	_, err := s.Repo.Run(ctx, fetchArgs("--no-tags", "--", s.Remote, ref)...)
	return err
}

// fetchArgs returns a fetch that the user's config cannot lead to other refs or to submodules.
func fetchArgs(rest ...string) []string {
	return append([]string{"fetch", "--quiet", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="}, rest...)
}

// mirrorArgs returns a fetch that makes the refspecs' local refs equal to the remote's, and changes no others.
func mirrorArgs(remote string, refspecs ...string) []string {
	return append(fetchArgs("--no-tags", "--prune", "--no-prune-tags", "--", remote), refspecs...)
}

func (s *Shared) fetch(ctx context.Context, branches []string) error {
	ctx, cancel := context.WithTimeout(ctx, networkTimeout)
	defer cancel()
	args := mirrorArgs(s.Remote, "+"+s.Name("*")+":"+mirror+"*")
	for _, branch := range branches {
		args = append(args, "+refs/heads/"+branch+":"+s.Local("refs/heads/"+branch))
	}
	var err error
	for try := range maxTries {
		Backoff(ctx, try)
		err = s.locked(ctx, func() error { return s.fetchHealing(ctx, args) })
		switch {
		case err == nil:
			return nil
		case strings.Contains(err.Error(), "couldn't find remote ref"):
			branch := branches[len(branches)-1]
			return exit.Usagef("%s has no branch %s: run `git push %[1]s %[2]s`, or set `base` in slotkit.toml", s.Remote, branch)
		case state.IsDiskFull(err):
			return err
		case IsLoginRefused(err):
			return s.explainLogin("fetch", err)
		}
	}
	return fmt.Errorf("%w %s; check `git fetch %[2]s`: %w", ErrUnreachable, s.Remote, err)
}

// locked runs f while no other process of this clone writes the mirror.
func (s *Shared) locked(ctx context.Context, f func() error) error {
	lock, err := state.Await(ctx, s.Repo.stateDir().Path("fetch.lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	return f()
}

// Backoff sleeps before retry number try, with exponential backoff and jitter, so that racing writers spread out. It
// returns early when ctx ends.
func Backoff(ctx context.Context, try int) {
	if try > 0 {
		_ = clock.Sleep(ctx, rand.N(40*time.Millisecond<<min(try, 4))) // the caller's next git command reports an ended ctx
	}
}

// publishOwn moves to the remote the refs that the repository stored while it had no remote.
func (s *Shared) publishOwn(ctx context.Context) error {
	own := Shared{Repo: s.Repo, Namespace: s.Namespace}
	refs, err := own.List(ctx, "")
	if err != nil || len(refs) == 0 {
		return err
	}
	var create, remove []Update
	for _, ref := range refs {
		create = append(create, Update{Ref: s.Name(ref.Name), New: ref.Commit})
		remove = append(remove, Update{Ref: s.Name(ref.Name), Old: ref.Commit})
	}
	if err := s.Swap(ctx, create...); errors.Is(err, ErrStale) {
		return fmt.Errorf("this clone has cards or claims of its own under %s, and so has %s. To carry the cards over, set `remote = \"\"` in slotkit.toml, "+
			"run `%s card export > cards.jsonl`, delete the refs that `git for-each-ref %[1]s` lists, "+
			"undo the setting and run `%[3]s card import cards.jsonl`",
			s.Namespace, s.Remote, invoked.Name())
	} else if err != nil {
		return err
	}
	if err := own.Swap(ctx, remove...); !errors.Is(err, ErrStale) {
		return err
	}
	return nil
}
