package claude

import (
	"context"

	"github.com/slotkit/slotkit/internal/driver"
)

// EnvSource named the source of a second hook program.
//
// Deprecated: Nothing sets or reads it.
const EnvSource = "SLOTKIT_SOURCE"

// HookCommand is what the hooks and the statusline run.
//
// Deprecated: Use [Plugin.Command].
func (p Plugin) HookCommand() string { return p.Command() }

// BuildHook does nothing: HookCommand needs no build.
//
// Deprecated: Do not call it.
func (p Plugin) BuildHook(context.Context, string) error { return nil }

// AgentCommands are the slotkit commands that a session runs with no dialog.
//
// Deprecated: The list is the same for every agent, and no longer this package's.
func AgentCommands() []string { return driver.AgentCommands() }

// OwnCommand returns the statusline command that the client would run if slotkit set none, or "".
//
// Deprecated: The driver finds it.
func (s Statusline) OwnCommand() string { return ownStatusline(s.Workspace.Project) }
