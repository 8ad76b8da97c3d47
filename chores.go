//go:build mage

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// testTags are the build tags of the tests that need real programs.
const testTags = "e2e,bench,vscode"

// Test runs slotkit's own tests, which need git with the last release in its history, git-lfs, git-crypt, ssh-keygen and python3.
func Test(
	race *bool, // use the race detector, as SLOTKIT_RACE=1 does
) error {
	detect := os.Getenv("SLOTKIT_RACE") == "1"
	if race != nil {
		detect = *race
	}
	return goTest(fmt.Sprint("-race=", detect), "./...")
}

// E2e tests slotkit against real Claude Code, Codex, Gitea and others, which it installs in .tools.
func E2e(
	run *string, // only the tests that match, as in go test
	short *bool, // leave out the slow variants of tests that run anyway
) error {
	return testTagged("e2e", run, fmt.Sprint("-short=", short != nil && *short))
}

// Vscode tests slotkit's editor tasks in a real VS Code server, which it installs in .tools.
func Vscode() error { return testTagged("vscode", nil) }

// Bench measures slotkit beside other programs, and fails when a target is missed.
func Bench(
	run *string, // only the benchmarks that match
) error {
	pattern := "."
	if run != nil {
		pattern = *run
	}
	return testOffline("bench", "-v", "-run=^$", "-bench="+pattern, "-benchtime=1x", "./internal/bench")
}

// API fails if an exported Go name of the last release is gone, or has changed incompatibly.
func API() error { return chore("go", "run", "./internal/testrig/apicheck").Run() }

// Embed lists the binary's source files in source.go. Run it after adding, moving or deleting one.
func Embed() error {
	var source bytes.Buffer
	list := chore("go", "run", "./internal/testrig/embedlist")
	list.Stdout = &source
	if err := list.Run(); err != nil {
		return err
	}
	return os.WriteFile("source.go", source.Bytes(), 0o666)
}

// Lint runs golangci-lint and go vet on all of slotkit, for Linux and macOS.
func Lint() error {
	if err := install("lint"); err != nil {
		return err
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	// golangci-lint finds cached results by content, but reads their nolint comments from the checkout that made
	// them, which may have changed or gone. So each path has its own cache, even where checkouts share .tools.
	cache := filepath.Join(root, ".tools", "lint-cache", root)
	// The mage tag swaps main.go for the magefiles, so the root is checked twice.
	var failures []error
	for _, part := range []struct{ tags, packages string }{{testTags, "./..."}, {"mage", "."}} {
		lint := chore(".tools/bin/golangci-lint", "run", "--build-tags="+part.tags, part.packages)
		lint.Env = append(os.Environ(), "GOLANGCI_LINT_CACHE="+cache)
		failures = append(failures, lint.Run())
		for _, system := range []string{"linux", "darwin"} {
			vet := chore("go", "vet", "-tags="+part.tags, part.packages)
			vet.Env = append(os.Environ(), "GOOS="+system)
			failures = append(failures, vet.Run())
		}
	}
	return errors.Join(failures...)
}

func chore(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	if err := slotkitCheckSystem(); err != nil {
		cmd.Err = err
	}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

func install(group string) error { return chore("go", "run", "./internal/testrig/tools", group).Run() }
