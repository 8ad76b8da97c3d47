package claude

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/text"
)

const sandboxCheck = "sandbox"

// requireSandbox returns why the sandbox that agent.sandbox asks for cannot run here, or nil.
func requireSandbox(ctx context.Context, s driver.Setup) error {
	if !s.Config.Sandbox {
		return nil
	}
	if fault, fix := probeSandbox(ctx, readOwnSandbox(s.Checkout, s.Checkout)); fault != "" {
		return exit.Usagef("agent.sandbox is on, but %s: %s, or set agent.sandbox = false in slotkit.toml", fault, fix)
	}
	return nil
}

// checkSandbox reports on the sandbox, where one is used.
func checkSandbox(ctx context.Context, s driver.Setup) []driver.Finding {
	own := readOwnSandbox(s.Checkout, s.Checkout)
	if !s.Config.Sandbox && !own.Enabled {
		return nil
	}
	fault, fix := probeSandbox(ctx, own)
	switch lock := abandonedConfigLock(ctx, s.Checkout); {
	case fault != "" && s.Config.Sandbox:
		return []driver.Finding{driver.Fail(sandboxCheck, fault+", so no slot starts", fix+", or set agent.sandbox = false in slotkit.toml")}
	case fault != "":
		return []driver.Finding{driver.Warn(sandboxCheck, "your Claude Code settings turn it on, but "+fault, fix)}
	case lock != "":
		return []driver.Finding{driver.Warn(sandboxCheck, "a killed sandbox left "+lock+", so git cannot write its config", "delete that file, or start a slot")}
	case s.Config.Sandbox:
		return []driver.Finding{driver.Pass(sandboxCheck, "shell commands run in it, with no dialog")}
	}
	return []driver.Finding{driver.Pass(sandboxCheck, "on in your Claude Code settings; agent.sandbox = true would also hide tokens and end its dialogs")}
}

// abandonedConfigLock returns the clone's config.lock if it is a placeholder that no sandbox uses, or "".
func abandonedConfigLock(ctx context.Context, checkout string) string {
	repo, err := git.Open(ctx, checkout)
	if err != nil || !abandoned(filepath.Join(repo.Common, configLock)) {
		return ""
	}
	return filepath.Join(repo.Common, configLock)
}

// probeSandbox returns why no sandbox can run here and what a person does about it, or nothing. The client only looks
// for the programs, and with a bwrap that cannot run, each of a session's commands would fail.
func probeSandbox(ctx context.Context, own ownSandbox) (fault, fix string) {
	if runtime.GOOS == "darwin" { // its sandbox is part of the system
		return "", ""
	}
	var missing []string
	for _, program := range []string{"bwrap", "socat"} {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, program)
		}
	}
	if len(missing) > 0 {
		return "PATH has no " + strings.Join(missing, " and no "), "install the packages bubblewrap and socat"
	}
	args := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--unshare-user", "--unshare-net", "--unshare-pid"}
	if !own.Nested {
		args = append(args, "--proc", "/proc")
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if out, err := exec.CommandContext(ctx, "bwrap", append(args, "/bin/sh", "-c", ":")...).CombinedOutput(); err != nil {
		return "bwrap cannot run here (" + cmp.Or(text.Line(string(out)), err.Error()) + ")",
			"let it make user namespaces, which on Ubuntu takes an AppArmor profile and in a container more privileges"
	}
	return "", ""
}
