package codex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/driver/routine"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
)

var _ interface {
	driver.Confiner
	driver.Delegator
} = codex{}

// notForDelegates answers a delegate that tries one of slotkit's commands.
func notForDelegates() string {
	return "a delegate runs none of the `" + invoked.Agent() + "` commands, and does not delegate in turn. " +
		"Say in your answer what the session that gave you the task should do"
}

// restrictDelegate has the guard refuse a delegate's line with one of slotkit's commands. In the sandbox, Mage would fail
// before slotkit could say why.
func restrictDelegate(ev *driver.Event) {
	switch tool := &ev.Tool; {
	case tool.Action == driver.RunShell && routine.NamesAgentCommand(tool.Command):
		tool.Action = driver.LeaveSandbox
		ev.Text = notForDelegates()
	case tool.Action == driver.AskInTerminal:
		tool.Action = driver.LeaveSandbox
		ev.Text = "nobody can answer a delegate: put the question in your answer"
	}
}

// OffLimits names no settings, since the client's sandbox protects its own.
func (codex) OffLimits() driver.OffLimits {
	home, _ := os.UserHomeDir()
	own := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	return driver.OffLimits{
		Variables: []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
		Files:     []string{filepath.Join(own, "auth.json")},
	}
}

// CanDelegate asks no more than a review does. Each task finds out for itself whether its hooks would run.
func (c codex) CanDelegate(ctx context.Context, s driver.Setup) error { return c.CanExamine(ctx, s) }

func (codex) Delegate(ctx context.Context, a driver.Assignment) (driver.Opinion, error) {
	client, err := findReader(a.Setup)
	if err != nil {
		return driver.Opinion{}, err
	}
	client.dir = a.Worktree
	s, err := client.delegateSettings(ctx, a)
	if err != nil {
		return driver.Opinion{}, err
	}
	own := session{Files: a.Dir, Worktree: a.Worktree, Delegate: true}
	env := []string{driver.EnvAgent + "=" + config.Codex, own.entry()}
	if a.Write { // Mage compiles on each run
		env = append(env, "MAGEFILE_CACHE="+filepath.Join(a.Scratch, ".mage"))
	}
	s["shell_environment_policy.set"] = variables(slices.Concat(env, emptied(a.Variables)))
	// An allow rule would let a command out of the sandbox, even with no approvals.
	return client.exec(ctx, oneShot{settings: s, args: []string{"--ignore-rules"}, env: env, prompt: a.Prompt})
}

// delegateSettings are a reader's, with the guard's hook and a sandbox of their own. So the worktree is untrusted: the
// session can write a .codex/config.toml there, whose programs would run outside the sandbox.
func (c client) delegateSettings(ctx context.Context, a driver.Assignment) (settings, error) {
	if err := c.requireWorking(ctx, a.Setup); err != nil {
		return nil, err
	}
	confined := readerSettings(a.Checkout, a.Worktree)
	delete(confined, "features.hooks")
	s := maps.Clone(confined)
	user, err := c.addHooks(ctx, s, a.Binary, guardHandlers())
	if err != nil {
		return nil, err
	}
	if err := c.requireLogin(user, true); err != nil {
		return nil, err
	}
	if err := c.disableMCP(ctx, confined); err != nil { // after the survey, which refuses the name of a profile's server
		return nil, err
	}
	if err := c.requireFiringHooks(ctx, confined); err != nil {
		return nil, err
	}
	maps.Copy(s, confined)
	box, err := delegateSandbox(ctx, a)
	box.apply(s)
	return s, err
}

func turnedOff(servers []string) table {
	all := table{}
	for _, server := range servers {
		all[server] = table{"enabled": false}
	}
	return all
}

// emptied hides variables without the client's list of exclusions, which would replace the user's.
func emptied(names []string) (entries []string) {
	for _, name := range names {
		if os.Getenv(name) != "" {
			entries = append(entries, name+"=")
		}
	}
	return entries
}

// delegateSandbox has no network, and leaves git's data as it is: the session reads a change before it commits it.
func delegateSandbox(ctx context.Context, a driver.Assignment) (sandbox, error) {
	box := readOnlySandbox()
	if a.Write {
		repo, err := git.Open(ctx, a.Worktree)
		if err != nil {
			return box, err
		}
		box = worktreeSandbox(ctx, a.Worktree, a.Scratch)
		for _, dir := range []string{a.Checkout, filepath.Dir(a.Worktree), repo.Common} { // they may lie in the temporary folder
			box.protect(dir, ".")
		}
		box.protect(a.Worktree, ".git")
		if err := box.protectSettings(a.Worktree, a.Settings); err != nil {
			return box, err
		}
	}
	box.hide(a.Files)
	return box, nil
}

// protectSettings also keeps those that are missing from being made. A folder is made first, since the client's
// placeholder is always a file.
func (s sandbox) protectSettings(worktree string, names []string) error {
	for _, name := range names {
		path := filepath.Join(worktree, name)
		if _, err := os.Lstat(path); err != nil && strings.HasSuffix(name, "/") {
			if err := os.MkdirAll(path, 0o755); err != nil {
				return fmt.Errorf("cannot protect %s from a delegate: %w", name, err)
			}
		}
		s.access[realPath(path)] = "read"
	}
	return nil
}

// hide passes over what is missing.
func (s sandbox) hide(paths []string) {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			s.access[realPath(path)] = "deny"
		}
	}
}

// realPath follows links, over which the client cannot mount anything.
func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // empty for what is missing
	return cmp.Or(resolved, path)
}
