package up

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/herdr"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

// Multiplexer is a program that gives each slot a terminal.
type Multiplexer string

// Detect returns the multiplexer that this process runs in, or "". Between herdr and another, it is the inner one.
func Detect() Multiplexer {
	_, inHerdr := herdr.Current()
	switch {
	case inHerdr:
		return herdr.Program
	case os.Getenv("TMUX") != "":
		return "tmux"
	case os.Getenv("ZELLIJ") != "":
		return "zellij"
	}
	return ""
}

// open runs a script in a new terminal, which closes when the script ends.
func (m Multiplexer) open(ctx context.Context, name, dir, script string) (err error) {
	switch m {
	case herdr.Program:
		err = openInHerdr(ctx, name, dir, script)
	case "zellij":
		err = m.run(ctx, "run", "--close-on-exit", "--name", name, "--", "/bin/sh", script)
	default:
		err = m.run(ctx, "new-window", "-d", "-n", name, "--", "/bin/sh", script)
	}
	if err != nil {
		return fmt.Errorf("%s cannot open a terminal for %s (%w): run `%s up` inside a live %[1]s session, or `%[4]s slot` in terminals of your own",
			m, name, err, invoked.Name())
	}
	return nil
}

func (m Multiplexer) run(ctx context.Context, args ...string) error {
	if out, err := exec.CommandContext(ctx, string(m), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}

func openInHerdr(ctx context.Context, name, dir, script string) error {
	pane, inside := herdr.Current()
	if !inside {
		return errors.New("this is not one of its panes")
	}
	return pane.OpenTab(ctx, name, dir, script)
}

// writeLauncher writes the script that starts a slot with this process's environment. A multiplexer would otherwise
// give the slot its server's environment, which lacks the user's tokens and PATH. Passing them as arguments would show
// them in ps.
func writeLauncher(main string, slot session.Slot, kind string) (path string, err error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	var script strings.Builder
	script.WriteString("rm -f \"$0\"\n")
	for _, entry := range append(os.Environ(), invoked.Entry()) {
		if name, value, _ := strings.Cut(entry, "="); shouldExport(name) {
			fmt.Fprintf(&script, "export %s=%s\n", name, text.ShellQuoted(value))
		}
	}
	// The shell must survive Ctrl-C, since the terminal closes when it exits. After a failure it waits, so that the
	// message stays visible.
	fmt.Fprintf(&script, "trap : INT\ncd %s && %s %s || { echo 'Press Enter to close.'; read -r line; }\n",
		text.ShellQuoted(main), text.ShellQuoted(binary), slotArguments(slot.N, kind))
	path = slot.State.Path("up", fmt.Sprintf("slot-%d.sh", slot.N))
	return path, state.WriteFile(path, []byte(script.String()), 0o600)
}

// slotArguments needs no quotes, since Run has checked the kind.
func slotArguments(n int, kind string) string {
	if kind == "" {
		return fmt.Sprint("slot ", n)
	}
	return fmt.Sprintf("slot %d --agent %s", n, kind)
}

// shouldExport reports whether a slot inherits the variable. Those that describe this terminal or shell are left out.
func shouldExport(name string) bool {
	own := []string{"TERM", "TMUX_PANE", "ZELLIJ_PANE_ID", "COLUMNS", "LINES", "GPG_TTY",
		"PWD", "OLDPWD", "SHLVL", "_", "SHELLOPTS", "BASHOPTS", "UID", "EUID", "PPID"}
	return syntax.ValidName(name) && !slices.Contains(own, name) && !herdr.IsVariable(name)
}
