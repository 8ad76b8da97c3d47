// Package herdr opens tabs in the terminal multiplexer herdr and tells it what a slot is doing, through its command line.
package herdr

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// Program is the name of herdr's executable.
	Program = "herdr"

	callTimeout = 10 * time.Second
	maxError    = 300 // columns
)

// Pane is the herdr pane that this process runs in.
type Pane struct {
	id, workspace string
	binary        string // the server's own, which speaks its version of the protocol
	timeout       time.Duration
}

// Current returns the pane whose terminal this process has. tmux or zellij inside a pane pass its variables on to
// terminals that are not the pane, so where theirs are set too, the nearest multiplexer among the ancestors decides.
func Current() (Pane, bool) {
	pane := Pane{id: os.Getenv("HERDR_PANE_ID"), workspace: os.Getenv("HERDR_WORKSPACE_ID"), binary: os.Getenv("HERDR_BIN_PATH"), timeout: callTimeout}
	if os.Getenv("HERDR_ENV") != "1" || pane.id == "" {
		return Pane{}, false
	}
	nested := os.Getenv("TMUX") != "" || os.Getenv("ZELLIJ") != ""
	if nested && !isInnermost(proc.AncestorNames()) {
		return Pane{}, false
	}
	return pane, true
}

// isInnermost takes the ancestors' names, nearest first. They vary, as in "tmux: server" and Nix's ".herdr-wrapped".
func isInnermost(ancestors []string) bool {
	for _, name := range ancestors {
		switch {
		case strings.Contains(name, Program):
			return true
		case strings.Contains(name, "tmux"), strings.Contains(name, "zellij"):
			return false
		}
	}
	return false
}

// IsVariable reports whether an environment variable, given by name or as NAME=value, is one of herdr's.
func IsVariable(name string) bool { return strings.HasPrefix(name, "HERDR_") }

// WithoutVariables returns an environment in which a program does not know that it runs in a pane. herdr's own hooks
// in an agent then do nothing. They would claim the pane for that agent, upon which herdr drops the slot's reports, and
// after a restart resumes the agent with no slot around it.
func WithoutVariables(env []string) []string { return slices.DeleteFunc(slices.Clone(env), IsVariable) }

func (p Pane) command(ctx context.Context, args ...string) *exec.Cmd {
	program, err := exec.LookPath(p.binary)
	if err != nil { // an upgrade may have removed it
		program = Program
	}
	cmd := exec.CommandContext(ctx, program, args...)
	// In a group of its own, Ctrl-C in the terminal does not reach it, and a time-out also ends a wrapper's child.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// call runs a command, whose name is its first two arguments, and returns what it printed.
func (p Pane) call(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, fmt.Errorf("no answer in %s", p.timeout))
	defer cancel()
	var stderr bytes.Buffer
	cmd := p.command(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err == nil {
		return out, nil
	}
	err = fmt.Errorf("%s %s %s: %w", Program, args[0], args[1], cmp.Or(context.Cause(ctx), err))
	if said := errorMessage(stderr.Bytes()); said != "" {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return nil, err
}

// errorMessage reads a server's error, which is JSON, or a usage error, which is text.
func errorMessage(stderr []byte) string {
	var response struct{ Error struct{ Message string } }
	if json.Unmarshal(stderr, &response) != nil || response.Error.Message == "" {
		response.Error.Message = string(stderr)
	}
	return text.Fit(text.Line(response.Error.Message), maxError)
}
