// Package release provides the source of the last released commit, which the compatibility checks compare with.
package release

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Commit is the last release. Move it forward with each one.
const Commit = "cf2eeb69ebc1e8bd5ec1d8ce8ff6b687e1eb052b"

// Source returns a folder that holds the files of Commit. It lies in the checkout's .tools and is kept, since Go's
// build cache goes by path.
func Source(checkout string) (string, error) {
	dir := filepath.Join(checkout, ".tools", "slotkit@"+Commit[:12])
	if err := Extract(checkout, Commit, dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Extract puts the files of a commit in dir, unless dir exists. It makes dir by rename, so dir is whole if it exists.
func Extract(checkout, commit, dir string) error {
	if exists(dir) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), "extracting-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := ensureCommit(checkout, commit); err != nil {
		return fmt.Errorf("this clone lacks the released commit %s, and origin did not supply it: "+
			"use a clone with the full history (`git fetch --unshallow`): %w", commit, err)
	}
	archive := filepath.Join(scratch, "source.tar")
	if _, err := run(checkout, "git", "archive", "--prefix=source/", "--output="+archive, commit); err != nil {
		return err
	}
	if _, err := run(scratch, "tar", "-xf", archive); err != nil {
		return err
	}
	// Another process may have finished first.
	if err := os.Rename(filepath.Join(scratch, "source"), dir); err != nil && !exists(dir) {
		return err
	}
	return nil
}

// ensureCommit fetches a commit that the clone lacks.
func ensureCommit(checkout, commit string) error {
	if _, err := run(checkout, "git", "cat-file", "-e", commit+"^{commit}"); err == nil {
		return nil
	}
	shallow, err := run(checkout, "git", "rev-parse", "--is-shallow-repository")
	if err != nil {
		return err
	}
	fetch := []string{"fetch", "--quiet", "--no-tags"}
	if shallow == "true" { // --depth would make a full clone shallow
		fetch = append(fetch, "--depth=1")
	}
	_, err = run(checkout, "git", append(fetch, "origin", commit)...)
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func run(dir, name string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", name, args[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}
