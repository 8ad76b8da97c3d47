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

	"github.com/slotkit/slotkit/internal/driver"
)

// AskFork puts a question to a copy of a session and returns the reply. The copy has no tools, runs no hooks and is
// not saved, so it can change nothing, and the session itself is not disturbed. command starts the client.
func AskFork(ctx context.Context, command []string, dir, sessionID, question string) (string, error) {
	printed, complaint, err := askOnce(ctx, command, dir, question, "--resume", sessionID, "--fork-session", "--tools", "")
	if err != nil {
		return "", noReply("the copy of the session", err, complaint, printed)
	}
	return strings.TrimSpace(printed), nil
}

// Consult leaves out the project's settings, and with them its CLAUDE.md: the session that is being checked can edit both.
func (claudeCode) Consult(ctx context.Context, s driver.Setup, dir, prompt string) (driver.Opinion, error) {
	printed, complaint, err := askOnce(ctx, s.Config.Command, dir, prompt,
		"--output-format", "json", "--tools", "Read,Grep,Glob", "--setting-sources", "user", "--permission-mode", "dontAsk")
	result := ReadResult([]byte(printed))
	if err != nil {
		return driver.Opinion{Cost: result.Cost}, noReply("it", err, result.Text, complaint)
	}
	return driver.Opinion{Text: result.Text, Cost: result.Cost}, nil
}

// askOnce runs a client for one prompt, with no hook and no MCP server, and saves no session.
func askOnce(ctx context.Context, command []string, dir, prompt string, flags ...string) (printed, complaint string, err error) {
	isolated := []string{"--no-session-persistence", "--strict-mcp-config", "--settings", `{"disableAllHooks":true}`}
	cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{"--print"}, flags, isolated)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir = dir
	cmd.Env = Environ()
	cmd.Stdin = strings.NewReader(prompt)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	if err = cmd.Run(); err != nil {
		err = cmp.Or(ctx.Err(), err)
	}
	return stdout.String(), stderr.String(), err
}

func noReply(who string, failure error, said ...string) error {
	why := cmp.Or(strings.TrimSpace(cmp.Or(said...)), "check agent.command in slotkit.toml")
	return fmt.Errorf("%s gave no reply (%w): %s", who, failure, why)
}
