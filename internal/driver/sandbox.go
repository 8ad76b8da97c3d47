package driver

// Sandboxer has a client that can run a session's shell commands in a sandbox. slotkit's own commands work only
// outside it, since they need the forge, the clone's state and a view of the client's process.
type Sandboxer interface {
	// InSandbox reports whether this process runs inside the sandbox.
	InSandbox() bool
	// WayOut tells the model how to run one of slotkit's commands, which it has typed, outside the sandbox.
	WayOut(command string) string
	// RestoreArgs undoes what the driver did to a command's arguments in order to get it out of the sandbox.
	RestoreArgs(args []string) []string
}
