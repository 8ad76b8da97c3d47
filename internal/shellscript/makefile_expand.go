package shellscript

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

// expand replaces make's references in text. locals are the automatic variables, or the arguments of a call.
func (m *makefile) expand(text string, locals map[string]string) string {
	const maxReferences = 500
	m.references = maxReferences
	return m.substitute(text, locals)
}

func (m *makefile) substitute(text string, locals map[string]string) string {
	const maxLength = 1 << 16
	if !m.budget.spend(len(text)) {
		return unknown
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if out.Len() > maxLength {
			return unknown
		}
		if !found || after == "" {
			return out.String()
		}
		reference := after[:1]
		text = after[1:]
		if reference == "(" || reference == "{" {
			end := unnested(text, ")}")
			reference, text = text[:end], text[min(end+1, len(text)):]
		}
		out.WriteString(m.reference(reference, locals))
	}
}

// unnested returns the index of the first of the characters that is outside all brackets, or the length of text.
func unnested(text, characters string) int {
	depth := 0
	for i, r := range text {
		switch {
		case depth == 0 && strings.ContainsRune(characters, r):
			return i
		case r == '(' || r == '{':
			depth++
		case r == ')' || r == '}':
			depth--
		}
	}
	return len(text)
}

func splitArguments(text string) (arguments []string) {
	for {
		end := unnested(text, ",")
		arguments = append(arguments, text[:end])
		if end == len(text) {
			return arguments
		}
		text = text[end+1:]
	}
}

func (m *makefile) reference(reference string, locals map[string]string) string {
	if reference == "$" {
		return "$"
	}
	m.references--
	if m.references < 0 {
		return unknown
	}
	if function, arguments, isFunction := strings.Cut(reference, " "); isFunction {
		return m.function(function, arguments, locals)
	}
	name := m.substitute(reference, locals)
	if value, isLocal := locals[name]; isLocal {
		return value
	}
	if strings.ContainsAny(name, ":@<*?%") {
		return unknown
	}
	value, _ := m.lookup(name)
	return m.substitute(value, locals)
}

func (m *makefile) function(name, arguments string, locals map[string]string) string {
	if name == "shell" { // left to the shell's walk, which knows what some commands print
		return "$(" + m.substitute(arguments, locals) + ")"
	}
	args := make([]string, 3)
	for i, argument := range splitArguments(arguments) {
		if i == len(args) {
			args = append(args, "")
		}
		args[i] = strings.TrimSpace(m.substitute(argument, locals))
	}
	switch name {
	case "call":
		parameters := map[string]string{}
		for i, arg := range args {
			parameters[strconv.Itoa(i)] = arg
		}
		return m.reference(args[0], parameters)
	case "if":
		if args[0] != "" {
			return args[1]
		}
		return args[2]
	case "or":
		return cmp.Or(args...)
	case "strip", "firstword", "lastword":
		return args[0]
	case "abspath", "realpath":
		if !strings.Contains(args[0], "$") {
			return m.shell.resolve(args[0])
		}
		return args[0]
	case "dir":
		return path.Dir(args[0]) + "/"
	case "foreach":
		return m.substitute(strings.Join(splitArguments(arguments + ",,")[2:], " "), map[string]string{args[0]: unknown})
	case "eval":
		if assignment := makeAssignment().FindStringSubmatch(args[0]); assignment != nil {
			m.variables[assignment[2]] = unknown
		}
		return ""
	case "info", "warning", "error":
		return ""
	}
	return unknown
}
