package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
)

// restoreArgs returns a command's arguments as the session typed them.
func restoreArgs(args []string) []string {
	if sandbox, ok := drivers.Current().(driver.Sandboxer); ok {
		return sandbox.RestoreArgs(args)
	}
	return args
}

// refuseInSandbox stops a command that a session's sandbox would make fail later, and obscurely.
func refuseInSandbox(cmd *cobra.Command, _ []string) error {
	name := subcommandOf(cmd)
	first, _, _ := strings.Cut(name, " ")
	onlyPrints := slices.Contains([]string{"", "help", "card", "plan"}, name) || first == "completion"
	sandbox, ok := drivers.Current().(driver.Sandboxer)
	if onlyPrints || !ok || !inOwnSandbox(cmd, sandbox) {
		return nil
	}
	if !slices.ContainsFunc(driver.AgentCommands(), func(allowed string) bool { return allowed == name || allowed == first }) {
		return exit.Usagef("`%s %s` cannot run in a session's sandbox: leave it to the operator", invoked.Name(), name)
	}
	typed := invoked.Name() + " " + name
	return exit.Usagef("`%s` did not run, because it was in the sandbox. %s", typed, sandbox.WayOut(typed))
}

// inOwnSandbox reports whether a command runs in a session's sandbox and on the slot's own clone. A repository that a
// test has made there is writable, so commands work on it.
func inOwnSandbox(cmd *cobra.Command, sandbox driver.Sandboxer) bool {
	slot, inSlot := session.Current()
	if !inSlot || !sandbox.InSandbox() {
		return false
	}
	repo, err := git.Open(cmd.Context(), ".")
	return err == nil && repo.Common == filepath.Dir(string(slot.State))
}
