package shellscript

import (
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Text that is known only when the script runs is a hint, such as a variable's name, between two private-use characters.
const (
	unknownStart = "\uE000"
	unknownEnd   = "\uE001"
	unknown      = unknownStart + unknownEnd
)

func unknownNamed(hint string) string { return unknownStart + hint + unknownEnd }

func isKnown(word string) bool { return !strings.Contains(word, unknownStart) }

// state is a shell's folder and variables. Its maps and slices are never changed in place, so a copy is a subshell.
type state struct {
	dir    string
	vars   map[string]string
	params []string // $1 and on
	pushed []string // by pushd
	// doubtful lists the variables that another way through the script leaves different. They decide no condition.
	doubtful []string
	origin
}

// origin says how the walk came to a command.
type origin struct {
	written  string // the command of the step's own script
	inner    string // the command itself, if it is in another file
	followed bool   // the walk is in another file
	inTests  bool   // the task or script that holds the command is named as one that tests
}

func (s state) with(name, value string) state {
	const maxValue = 1 << 14
	if len(value) > maxValue {
		value = unknown
	}
	vars := map[string]string{}
	maps.Copy(vars, s.vars)
	vars[name] = value
	s.vars = vars
	return s
}

func (s state) cd(dir string) state {
	const maxPath = 4096
	s.dir = s.resolve(dir)
	if len(s.dir) > maxPath {
		s.dir = unknown
	}
	return s
}

// resolve makes a path absolute, unless its start is unknown.
func (s state) resolve(file string) string {
	if path.IsAbs(file) || strings.HasPrefix(file, unknownStart) {
		return path.Clean(file)
	}
	if resolved := path.Join(s.dir, file); path.IsAbs(resolved) {
		return resolved
	}
	return unknown
}

// environment is a state as the expand package reads it.
type environment struct {
	state
	defaulted []string // variables for which the word has a default, which tells more than "unknown" does
}

func (e environment) Get(name string) expand.Variable {
	value, set := e.vars[name]
	n, err := strconv.Atoi(name)
	switch {
	case name == "@" || name == "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: slices.Clone(e.params)}
	case name == "#":
		value = strconv.Itoa(len(e.params))
	case name == "PWD":
		value = e.dir
	case strings.HasPrefix(value, elementMark):
		return expand.Variable{Set: true, Kind: expand.Indexed, List: strings.Split(value, elementMark)[1:]}
	case set:
	case err == nil && n >= 1 && n <= len(e.params):
		value = e.params[n-1]
	case wellKnown(name) != "":
		value = wellKnown(name)
	case err == nil, name == "IFS", slices.Contains(e.defaulted, name):
		return expand.Variable{}
	default:
		value = unknownNamed(name)
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (environment) Each(func(string, expand.Variable) bool) {}

func (s state) expander(word *syntax.Word) *expand.Config {
	env := environment{state: s}
	syntax.Walk(word, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Exp != nil && p.Exp.Word != nil && p.Param != nil {
			if p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull {
				env.defaulted = append(env.defaulted, p.Param.Value)
			}
		}
		return true
	})
	return &expand.Config{
		Env:       env,
		ProcSubst: func(sub *syntax.ProcSubst) (string, error) { return s.output(sub.Stmts), nil },
		CmdSubst: func(out io.Writer, sub *syntax.CmdSubst) error {
			_, err := io.WriteString(out, s.output(sub.Stmts))
			return err
		},
	}
}

// fields expands words as far as can be done without running anything. Globs stay as they are.
func (s state) fields(words ...*syntax.Word) (all []string) {
	const maxFields = 500
	for _, word := range words {
		for field, err := range expand.FieldsSeq(s.expander(word), word) {
			if err != nil {
				field = unknown
			}
			all = append(all, field)
			if len(all) >= maxFields {
				return all
			}
		}
	}
	return all
}

// value expands a word that is not split, such as an assignment's.
func (s state) value(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	value, err := expand.Literal(s.expander(word), word)
	if err != nil {
		return unknown
	}
	return value
}

func (s state) assign(assigns []*syntax.Assign) state {
	for _, a := range assigns {
		switch {
		case a.Name == nil:
			if name, value, found := strings.Cut(s.value(a.Value), "="); found {
				s = s.with(name, value)
			}
		case a.Array != nil:
			s = s.with(a.Name.Value, s.array(a))
		case a.Index != nil:
			s = s.with(a.Name.Value, unknownNamed(a.Name.Value))
		case a.Append:
			s = s.with(a.Name.Value, s.vars[a.Name.Value]+s.value(a.Value))
		case !a.Naked:
			s = s.with(a.Name.Value, s.value(a.Value))
		}
	}
	return s
}

// elementMark starts each element of a variable that is an array.
const elementMark = "\uE003"

func (s state) array(a *syntax.Assign) (value string) {
	if a.Append {
		value = s.vars[a.Name.Value]
	}
	for _, element := range a.Array.Elems {
		if element.Value == nil {
			continue
		}
		for _, field := range s.fields(element.Value) {
			value += elementMark + field
		}
	}
	return value
}
