// Package invoked knows the command with which slotkit was started, so that a hint names one that works for its reader.
package invoked

import "os"

// The commands that start slotkit.
const (
	Binary     = "slotkit"
	Mage       = "mage"
	GoToolMage = "go tool mage"
)

// Env holds one of those commands. The launcher sets it, and slotkit passes it on to its own children.
const Env = "SLOTKIT_COMMAND"

// Name returns the command that the reader of this process's output types.
func Name() string { return current().name() }

// Operator returns the command that the person types, also in a slot's session, whose agent may type another. It is
// for text that is stored or posted, and that a person reads later.
func Operator() string { return current().operator() }

// Agent returns the command that a session is told to type, also for text that is kept for a later one. Every session
// has it, with or without Go.
func Agent() string { return forAgent(Name()) }

// forAgent avoids `go tool mage`, which depends on the go.mod of the session's worktree.
func forAgent(command string) string {
	if command == GoToolMage {
		return Mage
	}
	return command
}

// Entry returns the entry of an environment with which a child's hints name the operator's command.
func Entry() string { return Env + "=" + Operator() }

// process is what tells how slotkit was started.
type process struct {
	program string // the first word of the command line
	getenv  func(string) string
}

func current() process {
	if len(os.Args) == 0 {
		return process{getenv: os.Getenv}
	}
	return process{os.Args[0], os.Getenv}
}

func (p process) inSession() bool { return p.getenv("SLOTKIT_SLOT") != "" }

func (p process) name() string {
	// The launcher and the hooks give a path. A bare name was typed, maybe in a shell that inherited the variable.
	if p.program == Binary || p.program == Mage {
		return p.program
	}
	if p.inSession() {
		return forAgent(p.declared())
	}
	return p.declared()
}

func (p process) operator() string {
	if p.inSession() {
		return p.declared()
	}
	return p.name()
}

// declared returns the command that the environment names.
func (p process) declared() string {
	switch value := p.getenv(Env); value {
	case Binary, Mage, GoToolMage:
		return value
	}
	// A launcher from an earlier release sets nothing, but Mage gives every target both of these.
	if p.getenv("MAGEFILE_GOCMD") != "" && p.getenv("MAGEFILE_VERBOSE") != "" {
		return Mage
	}
	return Binary
}
