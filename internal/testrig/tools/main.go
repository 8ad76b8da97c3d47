// Tools installs the real programs that tests and checks need. Run from the root with the names of groups or
// programs, it makes .tools/bin/NAME a link to each, and does nothing for those that are in place.
//
// It is a program, not a package that the magefile imports, because Mage's cache does not see imported code.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/state"
)

// tool is a program or a data file. With neither npm nor conda, it can only come from PATH.
type tool struct {
	name, group string
	fromPath    bool   // the machine's own copy will do
	npm, conda  string // the package, with its version
	file        string // the program's place in an npm install, or its name in a conda one if that differs
}

func pins() []tool {
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	// Never from PATH: that copy is logged in to somebody's account.
	client := tool{name: "claude", group: "e2e", npm: "@anthropic-ai/claude-code@2.1.358", file: "@anthropic-ai/claude-code-" + platform + "/claude"}
	linter := tool{name: "golangci-lint", group: "lint", conda: "golangci-lint=2.12.2"}
	return []tool{
		client,
		// Never from PATH either. This is npm's Node wrapper, which is how most people start it.
		{name: "codex", group: "e2e", npm: "@openai/codex@0.177.3", file: "@openai/codex/bin/codex.js"},
		{name: linter.name, group: "e2e", conda: linter.conda},
		{name: "gitea", group: "e2e", fromPath: true, conda: "gitea=1.25.5"},
		{name: "git-with-config-hooks", group: "e2e", conda: "git=2.56.0", file: "git"},
		{name: "github-openapi", group: "e2e", npm: "@octokit/openapi@24.0.0", file: "@octokit/openapi/generated/api.github.com.json"},
		{name: "github-graphql", group: "e2e", npm: "@octokit/graphql-schema@16.0.0", file: "@octokit/graphql-schema/schema.graphql"},
		{name: "actionlint", group: "e2e", fromPath: true, conda: "actionlint"},
		{name: "act", group: "e2e", conda: "act=0.2.87"},
		{name: "tmux", group: "e2e", fromPath: true, conda: "tmux"},
		{name: "zellij", group: "e2e", conda: "zellij=0.43.1"},
		{name: "zsh", group: "e2e", fromPath: true, conda: "zsh=5.9"},
		{name: "fish", group: "e2e", conda: "fish=4.6.0"},
		{name: "chromium", group: "e2e", fromPath: true},
		{name: "caddy", group: "e2e", conda: "caddy=2.11.2"},
		{name: "node", group: "e2e", fromPath: true},
		// The native programs, so that a comparison can leave out the start of npm's Node wrapper.
		{name: "backlog", group: "bench", npm: "backlog.md@1.52.0", file: "backlog.md-" + platform + "/backlog"},
		{name: "lefthook", group: "bench", npm: "lefthook@2.3.3", file: "lefthook-" + platform + "/bin/lefthook"},
		{name: "node", group: "bench", fromPath: true},
		{name: "gitea", group: "bench", fromPath: true, conda: "gitea=1.25.5"},
		linter,
		{name: "code-server", group: "vscode", conda: "code-server=4.114.0"},
		{name: "chromium", group: "vscode", fromPath: true},
		{name: "claude", group: "vscode", npm: client.npm, file: client.file},
	}
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "tools:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	if err := os.MkdirAll(filepath.Join(".tools", "bin"), 0o755); err != nil {
		return err
	}
	root, err := filepath.Abs(".tools")
	if err != nil {
		return err
	}
	// Checkouts may share the folder through a link, and conda writes its real path into what it installs.
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return err
	}
	lock, err := state.Acquire(filepath.Join(root, "lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	var failures []error
	for _, name := range names {
		chosen := slices.DeleteFunc(pins(), func(t tool) bool { return t.name != name && t.group != name })
		if len(chosen) == 0 {
			failures = append(failures, fmt.Errorf("no program or group is named %q: see internal/testrig/tools", name))
		}
		for _, t := range chosen {
			failures = append(failures, t.provide(root))
		}
	}
	return errors.Join(failures...)
}

// provide makes the tool's link. The link comes last, so an install that was interrupted is done again.
func (t tool) provide(root string) error {
	prefix := filepath.Join(root, strings.NewReplacer("/", "-", "=", "@").Replace(t.npm+t.conda))
	target, install := t.source(prefix)
	link := filepath.Join(root, "bin", t.name)
	if _, err := os.Stat(link); err == nil {
		if current, _ := os.Readlink(link); current == target {
			return nil
		}
	}
	if target == "" {
		return fmt.Errorf("%s is not on PATH: install it with your system's package manager", t.name)
	}
	if install != nil {
		fmt.Fprintln(os.Stderr, "installing", t.npm+t.conda)
		if err := os.RemoveAll(prefix); err != nil {
			return err
		}
		if out, err := install.CombinedOutput(); err != nil {
			return fmt.Errorf("installing %s needs a working %s: %w\n%s", t.name, install.Args[0], err, out)
		}
	}
	if _, err := os.Stat(target); err != nil {
		return fmt.Errorf("%s has no build for this platform: %w", t.name, err)
	}
	_ = os.Remove(link)
	return os.Symlink(target, link)
}

// source says where the tool lies, and which command puts it there.
func (t tool) source(prefix string) (target string, install *exec.Cmd) {
	if t.fromPath {
		if path, err := exec.LookPath(t.name); err == nil {
			return path, nil
		}
	}
	switch {
	case t.npm != "":
		return filepath.Join(prefix, "node_modules", t.file),
			exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", t.npm)
	case t.conda != "":
		return filepath.Join(prefix, "bin", cmp.Or(t.file, t.name)),
			exec.Command("micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", t.conda)
	}
	return "", nil
}
