package claude

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// AskFork puts a question to a copy of a session and returns the reply. The copy has no tools, runs no hooks and is
// not saved, so it can change nothing, and the session itself is not disturbed. command starts the client.
func AskFork(ctx context.Context, command []string, dir, sessionID, question string) (string, error) {
	cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{
		"--print", "--resume", sessionID, "--fork-session", "--no-session-persistence",
		"--tools", "", "--strict-mcp-config", "--settings", `{"disableAllHooks":true}`,
	})...)
	var reply, complaint bytes.Buffer
	cmd.Dir = dir
	cmd.Env = Environ()
	cmd.Stdin = strings.NewReader(question)
	cmd.Stdout, cmd.Stderr = &reply, &complaint
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	if err := cmd.Run(); err != nil {
		said := strings.TrimSpace(cmp.Or(complaint.String(), reply.String(), "check agent.command in slotkit.toml"))
		return "", fmt.Errorf("the copy of the session gave no reply (%w): %s", cmp.Or(ctx.Err(), err), said)
	}
	return strings.TrimSpace(reply.String()), nil
}
