package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// The user's command may hold flags of the client's, and not all of them suit each run.

// valueFlags are those that take a value.
const valueFlags = "-a --add-dir --ask-for-approval -C -c --cd --config --disable --enable --env -i --image --local-provider -m --model " +
	"-p --profile --remote --remote-auth-token-env -s --sandbox"

// launcher is the command without the user's flags for Codex, most of which its other subcommands refuse. It ends with
// the last word that names Codex, as in `npx @openai/codex`. A wrapper of another name is taken whole.
func (c client) launcher() []string {
	for i, word := range slices.Backward(c.command) {
		isValue := i > 0 && cmdline.OneOf(c.command[i-1], valueFlags)
		if strings.HasPrefix(filepath.Base(word), "codex") && !isValue {
			return c.command[:i+1]
		}
	}
	return c.command
}

// withFlags keeps those of the user's flags, with their values, whose names pass.
func (c client) withFlags(keep func(name string) bool) client {
	kept := slices.Clone(c.launcher())
	for rest := c.command[len(kept):]; len(rest) > 0; {
		name, _, _ := strings.Cut(rest[0], "=")
		if !strings.HasPrefix(name, "--") { // a short flag may have its value attached
			name = name[:min(len(name), 2)]
		}
		words := 1
		if cmdline.OneOf(rest[0], valueFlags) && len(rest) > 1 {
			words = 2
		}
		if keep(name) {
			kept = append(kept, rest[:words]...)
		}
		rest = rest[words:]
	}
	c.command = kept
	return c
}

// withoutOverrides drops the flags that would win over slotkit's sandbox, approvals, folder or trust in hooks, and the
// one that may not be given twice.
func (c client) withoutOverrides() client {
	const overrides = "-s --sandbox -a --ask-for-approval --approve-for-me --full-auto --yolo --dangerously-bypass-approvals-and-sandbox " +
		"--dangerously-bypass-hook-trust -C --cd --worktree --no-daemon"
	return c.withFlags(func(name string) bool { return !cmdline.OneOf(name, overrides) })
}

// withoutProfile drops --profile, which the app server refuses.
func (c client) withoutProfile() client {
	return c.withFlags(func(name string) bool { return !cmdline.OneOf(name, "-p --profile") })
}

// withModelFlags keeps only the flags that choose the model, and --config, since a later one replaces it.
func (c client) withModelFlags() client {
	return c.withFlags(func(name string) bool {
		return cmdline.OneOf(name, "-m --model -p --profile -c --config --oss --local-provider")
	})
}
