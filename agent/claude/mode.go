package claude

import (
	"os"
	"path/filepath"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/driver/routine"
	"github.com/slotkit/slotkit/internal/logging"
)

// The terminal's plan dialog offers auto mode or manual mode, and never the mode that the session had. Only the answer
// to a request can set a mode, so a session that the dialog left in manual mode is put back at its first request. A
// mark tells that from a person's own choice of manual mode, which stays.

const (
	// envMode gives the hooks agent.permission_mode.
	envMode = "SLOTKIT_PERMISSION_MODE"
	// manualMode is the mode's name everywhere but on the command line.
	manualMode = "default"
)

// workingMode returns the mode in which a session with that agent.permission_mode carries out its plan.
func workingMode(configured string) string {
	switch configured {
	case "", "plan":
		return "acceptEdits"
	case "manual":
		return manualMode
	}
	return configured
}

func setMode(configured string) PermissionUpdate {
	return PermissionUpdate{Type: "setMode", Mode: workingMode(configured), Destination: "session"}
}

// manualMark is the file that exists while the plan dialog's manual mode is still to be undone.
func manualMark(plugin string) string { return filepath.Join(plugin, "left-in-manual-mode") }

func pluginRoot() string { return os.Getenv("CLAUDE_PLUGIN_ROOT") }

func projectDir() string { return os.Getenv("CLAUDE_PROJECT_DIR") }

// trackMode sets the mark when a plan's approval ends in manual mode, and takes it away once the mode is another.
func (e Event) trackMode() {
	switch {
	case pluginRoot() == "", e.mode == "", e.AgentID != "":
	case e.mode != manualMode:
		_ = os.Remove(manualMark(pluginRoot())) // there is seldom one
	case e.Name == PostToolUse && e.ToolName == ExitPlanMode && workingMode(os.Getenv(envMode)) != manualMode:
		logging.Dropped(os.WriteFile(manualMark(pluginRoot()), nil, 0o600), "note that a plan's approval chose manual mode")
	}
}

func (e Event) leftInManualMode() bool {
	if e.mode != manualMode || pluginRoot() == "" {
		return false
	}
	_, err := os.Stat(manualMark(pluginRoot()))
	return err == nil
}

// asksOnlyForTheMode reports whether a request is for an ordinary edit, in a session that was left in manual mode. A
// request that the user's own ask rule has raised comes with no suggestion.
func (e Event) asksOnlyForTheMode() bool {
	if !e.leftInManualMode() || len(e.suggestions()) == 0 || e.Unsandboxed() {
		return false
	}
	worktree := routine.Place{Dir: e.Cwd, Writable: projectDir()}
	switch tool := e.tool(); tool.Action {
	case driver.WriteFiles:
		return worktree.Holds(tool.Paths[0])
	case driver.RunShell:
		return worktree.Allows(tool.Command)
	}
	return false
}

// grant allows a request, with rules for the rest of the session, and undoes the plan dialog's manual mode.
func (e Event) grant(rules []string) *Output {
	decision := Allow()
	if len(rules) > 0 {
		decision.UpdatedPermissions = append(decision.UpdatedPermissions, addRules(rules))
	}
	if e.leftInManualMode() {
		decision.UpdatedPermissions = append(decision.UpdatedPermissions, setMode(os.Getenv(envMode)))
	}
	return Decide(decision)
}
