package codex

import (
	"context"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/homedir"
)

// sandbox is a permission profile. All files can be read in it.
type sandbox struct {
	access  map[string]string // read or write, by path; the longest that holds a file decides
	network bool
}

func readOnlySandbox() sandbox { return sandbox{access: map[string]string{":root": "read"}} }

// worktreeSandbox lets commands build in the client's folder, which the client itself keeps from its .git file and its
// .codex and .agents folders. scratch may be "".
func worktreeSandbox(ctx context.Context, worktree, scratch string) sandbox {
	box := readOnlySandbox()
	box.open(os.TempDir(), worktree, scratch)
	box.open(homedir.MakeCaches(ctx)...)
	return box
}

func (s sandbox) open(paths ...string) {
	for _, path := range paths {
		if path != "" {
			s.access[path] = "write"
		}
	}
}

// protect passes over what was opened by name, and what is missing, since the client would put a placeholder there.
func (s sandbox) protect(dir string, names ...string) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil && s.access[path] == "" {
			s.access[path] = "read"
		}
	}
}

// openGit lets commands commit in a worktree. git's settings, slotkit's state and the other worktrees stay as they
// are, also where the clone lies in a temporary folder. New files can be made in the git folder, since git locks
// packed-refs there for each ref that it deletes.
func (s sandbox) openGit(repo *git.Repo, checkout string) {
	s.protect(checkout, ".")
	s.protect(filepath.Dir(repo.Root), ".")
	s.open(repo.Common, repo.GitDir, repo.Root)
	s.protect(repo.Common, "config", "hooks", "info", "modules", "slotkit", "worktrees")
	s.protect(repo.GitDir, "commondir", "config.worktree", "gitdir", "slotkit.json")
	s.protect(repo.Root, ".git")
}

// apply makes it the profile of a run, whatever sandbox_mode the user has.
func (s sandbox) apply(to settings) {
	to["default_permissions"] = "slotkit"
	to["permissions.slotkit"] = table{"filesystem": s.access, "network": table{"enabled": s.network}}
}

// InSandbox goes by what it forbids: the client sets the same variables for a command outside it.
func (codex) InSandbox() bool {
	files := currentSession().Files
	return files != "" && unix.Access(files, unix.R_OK) == nil && unix.Access(files, unix.W_OK) != nil
}

func (codex) WayOut(command string) string {
	if currentSession().Delegate {
		return "There is no way out: " + notForDelegates()
	}
	return "Run `" + command + "` and its arguments again with sandbox_permissions set to \"require_escalated\", and with no other " +
		"program on the line. slotkit grants that at once. What came before it on the line has run"
}

func (codex) RestoreArgs(args []string) []string { return args }
