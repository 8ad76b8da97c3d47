package testrig

import (
	"os"
	"path/filepath"
	"slices"
)

// Repo is a folder in a sandbox, usually a checkout.
type Repo struct {
	*Sandbox
	Root string

	env    []string
	binary string // what "slotkit" runs; "" for this checkout's
}

// At returns the repository, or plain folder, at root.
func (s *Sandbox) At(root string) *Repo { return &Repo{Sandbox: s, Root: root} }

// Init makes a repository with one commit on main, which holds a README and the given path and content pairs.
func (s *Sandbox) Init(name string, files ...string) *Repo {
	s.T.Helper()
	s.At(s.Dir).Git("init", "-q", name)
	r := s.At(s.Path(name))
	r.Commit("Start", append([]string{"README.md", "# Test\n"}, files...)...)
	return r
}

// Publish gives the repository a bare origin.
func (r *Repo) Publish() (origin *Repo) {
	r.T.Helper()
	origin = r.At(r.Root + ".git")
	r.Git("init", "-q", "--bare", origin.Root)
	r.Git("remote", "add", "origin", origin.Root)
	r.Git("push", "-q", "-u", "origin", "main")
	return origin
}

// Clone clones the repository's origin.
func (r *Repo) Clone(name string) *Repo {
	r.T.Helper()
	r.Git("clone", "-q", r.Git("remote", "get-url", "origin"), r.Path(name))
	return r.At(r.Path(name))
}

// With returns a copy whose commands get more environment variables.
func (r *Repo) With(env ...string) *Repo {
	copied := *r
	copied.env = slices.Concat(r.env, env)
	return &copied
}

// WithBinary returns a copy in which "slotkit" is another binary.
func (r *Repo) WithBinary(binary string) *Repo {
	copied := *r
	copied.binary = binary
	return &copied
}

// Binary returns the program that "slotkit" runs here.
func (r *Repo) Binary() string {
	if r.binary != "" {
		return r.binary
	}
	return Binary(r.T)
}

// Write writes path and content pairs.
func (r *Repo) Write(files ...string) {
	r.T.Helper()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(r.Root, pair[0])
		Must(r.T, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(r.T, os.WriteFile(path, []byte(pair[1]), 0o644))
	}
}

// Read returns a file's content, or "" when it does not exist.
func (r *Repo) Read(path string) string {
	content, _ := os.ReadFile(filepath.Join(r.Root, path))
	return string(content)
}

// Commit writes path and content pairs, commits everything and returns the commit.
func (r *Repo) Commit(message string, files ...string) string {
	r.T.Helper()
	r.Write(files...)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	return r.Git("rev-parse", "HEAD")
}
