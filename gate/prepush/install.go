// Package prepush makes git run the gate on the commits that are being pushed.
package prepush

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/workspace"
)

const (
	// gateCommand runs the clone's own copy of slotkit, which survives a cleaning of Go's build cache. Without a copy
	// it does nothing, so a shared hooks folder is harmless to other repositories and people.
	gateCommand = `gate="$(git rev-parse --git-common-dir)/slotkit/gate/slotkit"; [ ! -x "$gate" ] || "$gate" gate --pre-push`
	// backupSuffix is appended to the name of an existing hook.
	backupSuffix = ".before-slotkit"
	// marker is in any hook that runs the gate.
	marker = "gate --pre-push"
)

// script returns the hook's source. earlier is the command that runs the existing hook.
func script(earlier string) string {
	return `#!/bin/sh
# Written by slotkit's gate --install-hook. Both the earlier hook, if any, and the gate get git's list of refs.
refs=$(cat)
list() { [ -z "$refs" ] || printf '%s\n' "$refs"; }
if [ -x "$0` + backupSuffix + `" ]; then list | ` + earlier + ` || exit; fi
list | { ` + gateCommand + `; }
`
}

// Installed says what Install did.
type Installed struct {
	Hook    string `json:"hook"`
	Earlier string `json:"earlier,omitempty"` // where the hook that was there first is now
}

// Install adds the hook and copies the running program for it. If the hook is already installed, it only updates the
// copy.
func Install(ctx context.Context, ws *workspace.Workspace) (Installed, error) {
	dir, err := hooksFolder(ctx, ws.Repo)
	if err != nil {
		return Installed{}, err
	}
	if err := copySelf(ws.State.Path("gate", "slotkit")); err != nil {
		return Installed{}, err
	}
	if err := state.WriteFile(commandFile(ws), []byte(invoked.Operator()), 0o600); err != nil {
		return Installed{}, err
	}
	hook := filepath.Join(dir, "pre-push")
	present, err := os.ReadFile(hook)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Installed{}, err
	}
	if strings.Contains(string(present), marker) {
		if info, err := os.Stat(hook); err != nil || info.Mode()&0o100 == 0 {
			return Installed{}, fmt.Errorf("%s calls the gate, but git ignores it: make it executable with `chmod +x`", hook)
		}
		return Installed{Hook: hook}, nil
	}
	earlier, movable := earlierCommand(string(present))
	inTree, err := filepath.Rel(ws.Repo.Root, hook)
	if err != nil || !filepath.IsLocal(inTree) || strings.HasPrefix(hook, ws.Repo.Common+"/") {
		inTree = ""
	}
	if inTree != "" {
		if tracked, err := ws.Repo.Run(ctx, "ls-files", "--", ":(literal)"+inTree); err != nil {
			return Installed{}, err
		} else if tracked != "" {
			return Installed{}, manualInstallError(hook, "is tracked")
		}
	}
	if !movable {
		return Installed{}, manualInstallError(hook, "depends on its own file name")
	}
	installed := Installed{Hook: hook}
	if _, err := os.Lstat(hook); err == nil {
		// A hook manager that reinstalls itself writes the same hook again.
		if before, err := os.ReadFile(hook + backupSuffix); err == nil && string(before) != string(present) {
			return Installed{}, fmt.Errorf("both %s and %[1]s%s hold a hook of yours: merge or delete one, then run `%[3]s gate --install-hook` again",
				hook, backupSuffix, invoked.Name())
		}
		installed.Earlier = hook + backupSuffix
		if err := os.Rename(hook, installed.Earlier); err != nil {
			return Installed{}, err
		}
	}
	if err := state.WriteFile(hook, []byte(script(earlier)), 0o755); err != nil {
		if installed.Earlier != "" {
			err = errors.Join(err, os.Rename(installed.Earlier, hook))
		}
		return Installed{}, err
	}
	if inTree != "" {
		return installed, ignore(ws.Repo, inTree)
	}
	return installed, nil
}

func manualInstallError(hook, why string) error {
	return fmt.Errorf("%s %s, so it was left as it is. Add this line where it still has git's standard input:\n\n    %s || exit", hook, why, gateCommand)
}

// earlierCommand returns how to run a hook after it is renamed. A hook that dispatches on its own name, as husky's do,
// would do nothing under a new name. If it is a shell script, it is sourced by a shell whose $0 is the old name.
// Otherwise it cannot be moved.
func earlierCommand(content string) (command string, movable bool) {
	if !regexp.MustCompile(`basename|\$\{0##|husky|dirname.*/h"`).MatchString(content) {
		return `"$0` + backupSuffix + `" "$@"`, true
	}
	shell := regexp.MustCompile(`\A#!\s*(?:/usr/bin/env\s+)?((?:[\w/]*/)?(?:ba|da)?sh(?: -[eux]+)?)\s*\n`).FindStringSubmatch(content)
	if shell == nil || regexp.MustCompile(`BASH_SOURCE|readlink|realpath`).MatchString(content) {
		return "", false
	}
	return shell[1] + ` -c '. "$0` + backupSuffix + `"' "$0" "$@"`, true
}

// hooksFolder makes the folder in which git looks for hooks, and returns its real path.
func hooksFolder(ctx context.Context, repo *git.Repo) (string, error) {
	dir, err := repo.HooksFolder(ctx)
	if err != nil {
		return "", err
	}
	if dir == "" {
		return "", fmt.Errorf("core.hooksPath turns hooks off: unset it with `git config --unset core.hooksPath`, then run `%s gate --install-hook` again",
			invoked.Name())
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// .git/hooks is often a link to a tracked folder.
	return filepath.EvalSymlinks(dir)
}

// commandFile holds the command with which the hook was installed.
func commandFile(ws *workspace.Workspace) string { return ws.State.Path("gate", "command") }

// useInstalledCommand has hints name the command that installed the hook, since whoever pushes has typed only git.
func useInstalledCommand(ws *workspace.Workspace) error {
	command, err := os.ReadFile(commandFile(ws))
	if os.Getenv(invoked.Env) != "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.Setenv(invoked.Env, string(command))
}

func copySelf(to string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return state.WriteFile(to, program, 0o700)
}

// ignore adds a hook that is inside the worktree to info/exclude, so that the worktree stays clean.
func ignore(repo *git.Repo, hook string) error {
	path := filepath.Join(repo.Common, "info", "exclude")
	rules, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	added := fmt.Sprintf("\n/%s\n/%[1]s%s\n", regexp.MustCompile(`[*?[\\]`).ReplaceAllString(hook, `\$0`), backupSuffix)
	if strings.Contains(string(rules), added) {
		return nil
	}
	return state.WriteFile(path, append(rules, added...), 0o644)
}
