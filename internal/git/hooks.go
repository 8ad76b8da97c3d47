package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/excerpt"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

// EnvOwnPush is set for a pre-push hook that runs because slotkit is about to push a card's branch.
const EnvOwnPush = "SLOTKIT_PUSH"

// hookTailLines is how much is shown of a hook's output in which no failure is recognised.
const hookTailLines = 40

// hooksOff returns the flags that keep slotkit's commands from running hooks. core.hooksPath does not reach the hooks
// that git's config defines, so those are turned off for each event that the commands can fire, as git can from 2.55.
func hooksOff() []string {
	flags := []string{"-c", "core.hooksPath=" + os.DevNull}
	for _, event := range []string{"reference-transaction", "post-index-change", "post-checkout", "pre-push", "pre-merge-commit", "post-merge",
		"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"} {
		flags = append(flags, "-c", "hook."+event+".enabled=false")
	}
	return flags
}

// personal returns a copy whose commands see git's config and the locale as the person's own commands do.
func (r *Repo) personal() *Repo {
	c := *r
	c.asPerson = true
	return &c
}

// HooksFolder returns the folder in which git looks for this worktree's hooks, or "" if core.hooksPath turns them off.
func (r *Repo) HooksFolder(ctx context.Context) (string, error) {
	dir, err := r.personal().Run(ctx, "config", "--type=path", "core.hooksPath")
	switch {
	case ExitedWith(err, 1):
		return filepath.Join(r.Common, "hooks"), nil
	case err != nil || dir == "" || dir == os.DevNull:
		return "", err
	case filepath.IsAbs(dir):
		return dir, nil
	}
	return filepath.Join(r.Root, dir), nil
}

// ConfiguredEvents returns the events for which git's config defines a hook.
func (r *Repo) ConfiguredEvents(ctx context.Context) (events []string, err error) {
	settings, err := r.Paths(ctx, "config", "-z", "--get-regexp", `^hook\..*\.event$`)
	if ExitedWith(err, 1) {
		return nil, nil
	}
	for _, setting := range settings {
		_, event, _ := strings.Cut(setting, "\n")
		events = append(events, event)
	}
	return events, err
}

// HasPrePush reports whether a push from this worktree may run a hook.
func (r *Repo) HasPrePush(ctx context.Context) (bool, error) {
	dir, err := r.HooksFolder(ctx)
	if err != nil {
		return false, err
	}
	if dir != "" && exists(dir, "pre-push") {
		return true, nil
	}
	events, err := r.ConfiguredEvents(ctx)
	return slices.Contains(events, "pre-push"), err
}

// RunPrePush runs the person's pre-push hook for a push of head to a branch, and moves no ref. The hook sees that branch
// alone, and not the claim that is pushed with it. It runs in a worktree that is at head, since many hooks test or stash
// the files around them.
func (s *Shared) RunPrePush(ctx context.Context, branch, head string, timeout time.Duration) error {
	if tip, err := s.Tip(ctx, branch); err != nil || tip == head {
		return err
	}
	checkout, err := s.Repo.checkoutOf(ctx, head)
	if err != nil {
		return err
	}
	if checkout == nil {
		hooked, err := s.Repo.HasPrePush(ctx)
		if hooked {
			return fmt.Errorf("the pre-push hook needs a worktree at %s: run `git switch %s`, and push again", Short(head), branch)
		}
		return err
	}
	if hooked, err := checkout.HasPrePush(ctx); err != nil || !hooked {
		return err
	}
	// A hook that stashes them and is then cut off would not bring them back.
	if changes, err := checkout.Changes(ctx); err != nil || len(changes) > 0 {
		return cmp.Or(err, fmt.Errorf("the pre-push hook does not run among uncommitted files, which %s has", checkout.Root))
	}
	hooked, err := checkout.withHookShim(ctx)
	if err != nil {
		return err
	}
	// A hook may pick the refs that it checks by their local name.
	ref := "refs/heads/" + branch
	source := head
	if local, err := checkout.Resolve(ctx, ref); err == nil && local == head {
		source = ref
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	said, err := hooked.With(EnvOwnPush+"=1").output(bounded, "", pushCommand("--dry-run", "--verify", "--force", s.Remote, source+":"+ref))
	failure, failed := errors.AsType[*Error](err)
	switch {
	case !failed || ctx.Err() != nil:
		return err
	case bounded.Err() != nil:
		return fmt.Errorf("the pre-push hook did not end within %s (gate.timeout), and nothing was pushed", text.Exact(timeout))
	case failure.Code == 1: // git's own failures are 128
		report := text.HideCredentials(string(said)) + failure.Stderr
		return fmt.Errorf("the pre-push hook refused %s, and nothing was pushed. Fix what it reports, commit, and run `%s pr` again:\n%s",
			branch, invoked.Name(), excerpt.Of(report, hookTailLines))
	}
	return s.blameRemote(ctx, err)
}

// hookShim runs a hook without the GIT_DIR that git gives it in a linked worktree and not in a main checkout. With that,
// a test which makes a scratch repository would commit to the card's branch, and reconfigure the clone.
const hookShim = "#!/bin/sh\nunset GIT_DIR GIT_WORK_TREE GIT_CONFIG_PARAMETERS\n[ ! -x \"$SLOTKIT_HOOK\" ] || exec \"$SLOTKIT_HOOK\" \"$@\"\n"

// withHookShim returns a copy whose pushes run the person's pre-push hook through hookShim.
func (r *Repo) withHookShim(ctx context.Context) (*Repo, error) {
	dir, err := r.HooksFolder(ctx)
	if err != nil || dir == "" {
		return r.personal(), err
	}
	shim := r.stateDir().Path("hooks", "pre-push")
	if present, _ := os.ReadFile(shim); string(present) != hookShim { // one that cannot be read is written anew
		err = state.WriteFile(shim, []byte(hookShim), 0o700)
	}
	return r.personal().Set("core.hooksPath", filepath.Dir(shim)).With("SLOTKIT_HOOK=" + filepath.Join(dir, "pre-push")), err
}

// blameRemote returns why the remote cannot be read, if it cannot, and otherwise the failure that it is given.
func (s *Shared) blameRemote(ctx context.Context, failure error) error {
	if err := s.fetch(ctx, nil); err != nil {
		return err
	}
	return failure
}

// checkoutOf returns a worktree whose HEAD is at commit, r itself if it is one, or else nil.
func (r *Repo) checkoutOf(ctx context.Context, commit string) (*Repo, error) {
	if head, err := r.Resolve(ctx, "HEAD"); err != nil || head == commit {
		return r, err
	}
	fields, err := r.Paths(ctx, "worktree", "list", "--porcelain", "-z")
	for i, field := range fields {
		if dir := strings.TrimPrefix(fields[max(i-1, 0)], "worktree "); field == "HEAD "+commit && exists(dir, ".git") {
			return r.At(ctx, dir)
		}
	}
	return nil, err
}
