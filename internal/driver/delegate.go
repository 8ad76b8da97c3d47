package driver

import "context"

// Delegator has a client that can do one task for another session, in that session's worktree.
type Delegator interface {
	// CanDelegate returns why the client could take no task. It starts no session and calls no model.
	CanDelegate(context.Context, Setup) error
	// Delegate runs a fresh agent whose tool calls are judged by the session's guards, and whose commands never leave
	// their sandbox. Nothing that it has started outlives the call.
	Delegate(context.Context, Assignment) (Opinion, error)
}

// Assignment is a task for a Delegator. Its Setup.Dir is the folder of the session's slot.
type Assignment struct {
	Setup
	OffLimits
	Prompt   string
	Write    bool // it may change the worktree, the scratch folder and build caches
	Worktree string
	Scratch  string
	Binary   string // the slot's copy of slotkit, which answers the hooks
}

// OffLimits is what a sandbox keeps from a model's commands.
type OffLimits struct {
	Variables []string // that hold secrets
	Files     []string // and folders that do, by absolute paths; they need not exist
	// Settings are the paths in a worktree by which a client can be made to run a program. A folder's ends in a slash.
	Settings []string
}

// Confiner has a client with secrets or settings that another agent's commands must not reach.
type Confiner interface {
	OffLimits() OffLimits
}
