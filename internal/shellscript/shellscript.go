// Package shellscript tells what a step of CI would do on a developer's machine: whether it runs tests, and whether it
// alters the machine or tracked files. It reads scripts and runs nothing.
//
// It judges ordinary scripts, written in good faith. Unlike agent/guard, it takes an unknown program for harmless.
package shellscript

import (
	"io/fs"
	"slices"
)

// Harm is a command that should not run on a developer's machine unasked.
type Harm struct {
	Command string // as the script has it, on one line
	Reason  string // reads on from the command, such as "installs globally"
}

func (h Harm) String() string { return "`" + h.Command + "` " + h.Reason }

// Context is what is known of a step besides its script. Every field is optional.
type Context struct {
	// Files is the repository. With it, make, npm run and the repository's scripts are judged by what they call.
	Files fs.FS
	// Tracked reports whether git tracks a file of Files. If it is nil, every file counts as tracked.
	Tracked func(file string) bool
	Name    string            // the step's name; under one such as "test", an unknown program counts as a test
	Dir     string            // the step's folder, from the repository's root
	Env     map[string]string // the step's variables
	Shell   string            // the step's shell key; "" is Bash
	Earlier []string          // the scripts that run before it, which may set variables and PATH for it
}

// Harms is Context.Harms for a script of which nothing else is known.
func Harms(script string) []Harm { return Context{}.Harms(script) }

// Tests is Context.Tests for a script of which nothing else is known.
func Tests(script string) []string { return Context{}.Tests(script) }

// Harms lists the commands that alter the machine or tracked files, or that publish, each once. A script that cannot be
// read is a harm too.
func (c Context) Harms(script string) (harms []Harm) {
	for _, call := range c.calls(script) {
		if slices.ContainsFunc(harms, func(harm Harm) bool { return harm.Command == call.written }) {
			continue
		}
		reason := call.harm()
		if reason == "" {
			continue
		}
		if call.inner != "" {
			reason += ", through `" + call.inner + "`"
		}
		harms = append(harms, Harm{call.written, reason})
	}
	return harms
}

// Tests lists the commands that run tests, as the script has them.
func (c Context) Tests(script string) (commands []string) {
	for _, call := range c.calls(script) {
		if !slices.Contains(commands, call.written) && call.runsTests() {
			commands = append(commands, call.written)
		}
	}
	return commands
}
