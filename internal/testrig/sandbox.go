// Package testrig gives tests throwaway repositories and runs the real slotkit binary in them, in an environment
// built from nothing.
package testrig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Sandbox is a fresh HOME and the folders around it.
type Sandbox struct {
	T   testing.TB
	Dir string
	Env []string
}

// New makes a sandbox. Its PATH holds the system's folders, git and Go, and never a user's own programs.
func New(t testing.TB) *Sandbox {
	t.Helper()
	// t.TempDir's names are too long for the Unix sockets that sessions open.
	dir, err := os.MkdirTemp("", "sk")
	Must(t, err)
	dir, err = filepath.EvalSymlinks(dir)
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Sandbox{T: t, Dir: dir}
	for _, name := range []string{"home", "tmp", "bin"} {
		Must(t, os.Mkdir(s.Path(name), 0o700))
	}
	for _, name := range []string{"git", "go"} {
		program, err := exec.LookPath(name)
		Must(t, err)
		Must(t, os.Symlink(program, s.Path("bin", name)))
	}
	// A test that forgets to name its agent must not reach a real one.
	Must(t, os.WriteFile(s.Path("bin", "claude"), []byte("#!/bin/sh\necho 'this test did not set agent.command' >&2\nexit 127\n"), 0o700))
	Must(t, os.WriteFile(s.Path("home", ".gitconfig"), []byte("[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n"), 0o600))
	s.Env = []string{"PATH=" + s.Path("bin") + ":" + s.SystemPath(), "HOME=" + s.Path("home"), "TMPDIR=" + s.Path("tmp"),
		"TERM=xterm-256color", "LANG=C.UTF-8", "SHELL=/bin/bash", "GIT_CONFIG_NOSYSTEM=1",
		"SLOTKIT_MANAGED_SETTINGS=" + s.Path("managed")}
	return s
}

// Main runs a package's tests with an environment in which the git that they call in-process has no user config,
// no identity and no surrounding session. Call it from TestMain.
func Main(m *testing.M) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"GIT_", "CLAUDE", "ANTHROPIC_", "CODEX_", "OPENAI_", "SLOTKIT_", "GH_", "GITHUB_", "GITEA_", "HERDR_", "MAGEFILE_"} {
			if strings.HasPrefix(name, prefix) {
				_ = os.Unsetenv(name)
			}
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

// Path names a file in the sandbox.
func (s *Sandbox) Path(parts ...string) string { return filepath.Join(s.Dir, filepath.Join(parts...)) }

// SystemPath returns the system's folders for a PATH, without a real Codex.
func (s *Sandbox) SystemPath() string { return s.pathWithout("codex", "/usr/bin", "/bin") }

// pathWithout replaces each folder that holds a program with one of links to all its others. A stub in front would not
// do, since slotkit acts on finding the name.
func (s *Sandbox) pathWithout(program string, dirs ...string) string {
	for i, dir := range dirs {
		if _, err := os.Lstat(filepath.Join(dir, program)); err != nil {
			continue
		}
		links, err := os.MkdirTemp(s.Dir, "system")
		Must(s.T, err)
		entries, err := os.ReadDir(dir)
		Must(s.T, err)
		for _, entry := range entries {
			if entry.Name() != program {
				Must(s.T, os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(links, entry.Name())))
			}
		}
		dirs[i] = links
	}
	return strings.Join(dirs, ":")
}

// WithoutProgram returns the repository with a PATH on which a program is missing.
func (r *Repo) WithoutProgram(name string) *Repo {
	return r.With("PATH=" + r.pathWithout(name, filepath.SplitList(r.Path("bin")+":"+r.SystemPath())...))
}
