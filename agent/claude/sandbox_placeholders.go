package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/state"
)

const (
	// envIgnoreFile names the session's ignore file. Only a session with a sandbox has it.
	envIgnoreFile = "SLOTKIT_SANDBOX_IGNORE"
	// ownRulesEnd follows the user's own rules in that file.
	ownRulesEnd = "\n# The sandbox's placeholders\n"
	// configLock is the one placeholder in the clone's git folder. While it is there, nobody can write git's config.
	configLock = "config.lock"
)

// protectedPaths returns what a sandboxed command may not create in a worktree. While one runs, each that is missing
// is a placeholder: an empty file outside, and inside a device, on which `git add --all` fails.
func protectedPaths() []string {
	return strings.Fields(`.bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc
		.claude/agents .claude/commands .claude/hooks .claude/launch.json .claude/loop.md .claude/output-styles .claude/routines
		.claude/scheduled_tasks.json .claude/settings.json .claude/settings.local.json .claude/skills .claude/workflows`)
}

// ignorePlaceholders has the session's git ignore the placeholders, in its own worktree only. The clone's info/exclude
// would also hide files of those names in the main checkout, and a plain core.excludesFile would hide them in every
// repository that a test makes.
func (file *settingsFile) ignorePlaceholders(ctx context.Context, repo *git.Repo, dir string) error {
	ignoreFile := filepath.Join(dir, "sandbox.gitignore")
	configFile := filepath.Join(dir, "sandbox.gitconfig")
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(ignoreFile)
	if err := state.WriteFile(configFile, []byte("[core]\nexcludesFile = \""+quoted+"\"\n"), 0o600); err != nil {
		return err
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	file.Env["GIT_CONFIG_COUNT"] = strconv.Itoa(count + 1)
	file.Env[fmt.Sprint("GIT_CONFIG_KEY_", count)] = "includeIf.gitdir:" + literalGlob(repo.GitDir) + ".path"
	file.Env[fmt.Sprint("GIT_CONFIG_VALUE_", count)] = configFile
	file.Env[envIgnoreFile] = ignoreFile
	return writeIgnoreFile(ignoreFile, ownIgnoreRules(ctx, repo), repo.Root)
}

// ownIgnoreRules returns the user's global ignore file, whose place the session's takes.
func ownIgnoreRules(ctx context.Context, repo *git.Repo) string {
	path, _ := repo.Run(ctx, "config", "--type=path", "core.excludesFile") // it fails where the key is not set
	if path == "" {
		path = filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "git", "ignore")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(repo.Root, path)
	}
	rules, _ := os.ReadFile(path) // git too does without one that it cannot read
	return string(rules)
}

// writeIgnoreFile lists the protected paths at which the worktree has no real file.
func writeIgnoreFile(path, ownRules, worktree string) error {
	rules := ownRules + ownRulesEnd + "**/.claude/.cc-writes/\n"
	for _, name := range protectedPaths() {
		file := filepath.Join(worktree, name)
		if _, err := os.Lstat(file); err != nil || git.IsPlaceholder(file) {
			rules += "/" + name + "\n"
		}
	}
	return state.WriteFile(path, []byte(rules), 0o600)
}

// refreshIgnoreFile is for a hook, before each command. It brings to light a real file that has taken a protected path.
func refreshIgnoreFile(path string) error {
	rules, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	ownRules, _, _ := strings.Cut(string(rules), ownRulesEnd)
	return writeIgnoreFile(path, ownRules, projectDir())
}

// Tidy removes the placeholders that a killed client has left. A later client takes them for real files.
func (claudeCode) Tidy(worktree, gitCommon string) error {
	paths := []string{filepath.Join(gitCommon, configLock)}
	for _, name := range protectedPaths() {
		paths = append(paths, filepath.Join(worktree, name))
	}
	for _, path := range paths {
		if !abandoned(path) {
			continue
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot remove a placeholder that the sandbox left: delete it (%w)", err)
		}
	}
	return nil
}

// abandoned reports whether path is a placeholder that no sandbox uses. Removing one that is in use would lift its
// protection.
func abandoned(path string) bool { return git.IsPlaceholder(path) && !proc.MountPoint(path) }
