package codex

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/slotkit/slotkit/internal/proc"
)

// The client hands a command back to the model after 30 seconds at most, and lets it run on. Each process of a command
// has the id of its call in the environment, by which the end of a turn finds those of slotkit's own.

// callsIn is the folder with an empty file for each call that may be running one of slotkit's commands.
func callsIn(files string) string { return filepath.Join(files, "calls") }

func forgetOwnCalls(files string) error {
	return errors.Join(os.RemoveAll(callsIn(files)), os.MkdirAll(callsIn(files), 0o700))
}

func (s session) noteOwnCall(id string) error {
	if s.Files == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(callsIn(s.Files), filepath.Base(id)), nil, 0o600)
}

// RunsOwnCommand leaves out what a command has detached from the client, such as a build tool's daemon.
func (c codex) RunsOwnCommand() bool {
	dir := callsIn(currentSession().Files)
	calls, _ := os.ReadDir(dir) // with none, the turn ends as it would without slotkit
	isUnderClient := func(pid int) bool { return proc.Descends(pid, c.ClientPID()) }
	for _, call := range calls {
		if slices.ContainsFunc(proc.Marked(envCall+"="+call.Name()), isUnderClient) {
			return true
		}
		_ = os.Remove(filepath.Join(dir, call.Name())) // it would only be looked for again
	}
	return false
}

func (codex) CommandEnded() string {
	return "the command that you left waiting or running has ended, or got its answer. Do not start it again: read its output, " +
		"with `write_stdin` or `wait`, and go on."
}
