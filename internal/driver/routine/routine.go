// Package routine recognises the shell lines that need nobody's permission, for a client whose own rules cannot tell:
// Claude Code asks about any quoted text that holds a heading, whatever the command. A line that is not recognised is
// left to the client, so the grammar here is small, and nothing in it expands. The package also respells lines, for
// a client that matches them by their text.
package routine

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Place is where a line runs.
type Place struct {
	Dir      string // the working directory
	Writable string // the folder in which files may change, or ""
}

// Allows reports whether a line does nothing but run slotkit's agent commands, print slotkit's help, and make plain
// changes to files in the writable folder.
func (p Place) Allows(line string) bool {
	file, ok := parse(line)
	if !ok || len(file.Stmts) == 0 {
		return false
	}
	return !slices.ContainsFunc(file.Stmts, func(stmt *syntax.Stmt) bool { return !p.allows(stmt) })
}

// IsBare reports whether a line only prints and runs agent commands, with no quotes and no file. A client's rules can
// allow such a line by themselves.
func IsBare(line string) bool {
	file, ok := parse(line)
	if !ok || strings.ContainsAny(line, `'"`) {
		return false
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			if args, ok := asWritten.call(node); !ok || !isFilter(args) && !isAgentCommand(args) {
				return false
			}
		case *syntax.Redirect:
			if node.Op != syntax.DplOut {
				return false
			}
		}
	}
	return true
}

func (p Place) allows(stmt *syntax.Stmt) bool {
	if stmt.Background || stmt.Coprocess {
		return false
	}
	if slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return !p.allowsRedirect(r) }) {
		return false
	}
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		return p.allows(chain.X) && p.allows(chain.Y)
	}
	args, ok := asWritten.call(stmt.Cmd)
	return ok && (isAgentCommand(args) || isHelp(args) || isFilter(args) || p.staysPut(args) || p.changesFiles(args))
}

func (p Place) allowsRedirect(r *syntax.Redirect) bool {
	target, ok := asWritten.word(r.Word)
	if !ok || r.N != nil && r.N.Value != "1" && r.N.Value != "2" {
		return false
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return hasQuotedDelimiter(r)
	case syntax.DplOut:
		return target == "1" || target == "2"
	case syntax.RdrOut, syntax.AppOut:
		return target == "/dev/null" || p.Holds(target)
	case syntax.RdrIn:
		return p.Holds(target)
	}
	return false
}

// staysPut recognises the cd with which a model makes sure of where it is.
func (p Place) staysPut(args []string) bool {
	return p.Dir != "" && len(args) == 2 && args[0] == "cd" && (args[1] == p.Dir || args[1] == p.Dir+"/")
}

// isFilter recognises a command that names no file, and only prints.
func isFilter(args []string) bool {
	return args[0] == "echo" || slices.Equal(args, []string{"cat"}) || shortensInput(args)
}

// shortensInput recognises head and tail with no more than a count of lines.
func shortensInput(args []string) bool {
	if args[0] != "head" && args[0] != "tail" {
		return false
	}
	count := args[1:]
	if len(count) == 2 && count[0] == "-n" {
		return isNumber(count[1])
	}
	return len(count) == 0 || len(count) == 1 && isFlag(count[0]) && isNumber(count[0][1:])
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }
