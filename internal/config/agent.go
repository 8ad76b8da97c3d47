package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The kinds of agent. Each is also the usual name of its program.
const (
	Claude = "claude"
	Codex  = "codex"
)

// Kinds lists the values of agent.kind.
func Kinds() []string { return []string{Claude, Codex} }

// CommandOf returns the command that starts a kind of agent, and the key by which a person changes it.
func (a Agent) CommandOf(kind string) (command []string, key string) {
	if command, listed := a.Commands[kind]; listed {
		return command, "agent.commands." + kind
	}
	switch {
	case kind != a.Kind:
		return []string{kind}, "agent.commands." + kind
	case slices.Equal(a.Command, defaultAgent().Command):
		return []string{kind}, "agent.command"
	}
	return a.Command, "agent.command"
}

// checkCommands returns the first entry of agent.commands that is wrong, and what is wrong with it.
func (a Agent) checkCommands() (key, problem string) {
	for _, kind := range slices.Sorted(maps.Keys(a.Commands)) {
		switch command := a.Commands[kind]; {
		case !slices.Contains(Kinds(), kind):
			return "agent.commands." + kind, "names no agent: choose " + strings.Join(Kinds(), " or ")
		case len(command) == 0 || command[0] == "":
			return "agent.commands." + kind, fmt.Sprintf("must name a program, like [%q]", kind)
		}
	}
	return "", ""
}
