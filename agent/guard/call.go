package guard

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// call walks a simple command.
func (w *walker) call(stmt *syntax.Stmt, c *syntax.CallExpr, s shell) []shell {
	inner := s
	for _, a := range c.Assigns {
		inner = w.assignment(a, inner)
	}
	w.evaluating = len(c.Args) > 0 && c.Args[0].Lit() == "eval"
	args := w.fields(c.Args, s)
	w.evaluating = false
	if len(args) == 0 {
		return []shell{inner}
	}
	var ends []shell
	if body := w.functions[args[0]]; body != nil {
		// Inside the function's own body, treat its name as a program. This also stops recursion.
		delete(w.functions, args[0])
		inner.params = args[1:]
		ends = w.nested([]*syntax.Stmt{body}, inner)
		w.functions[args[0]] = body
	} else {
		ends = w.builtin(invocation{args, inner, stmt})
	}
	for i := range ends {
		if args[0] != "set" && args[0] != "shift" {
			ends[i].params = s.params
		}
		for _, a := range c.Assigns { // these assignments applied to this command only
			ends[i] = ends[i].with(a.Name.Value, s.Get(a.Name.Value).Str)
		}
	}
	return ends
}

// invocation is a program's name and arguments, with the shell and the statement that start it.
type invocation struct {
	args []string
	shell
	stmt *syntax.Stmt
}

// withArgs returns the invocation of a command that this one starts.
func (in invocation) withArgs(args []string) invocation {
	in.args = args
	return in
}

// builtin simulates the commands that change the shell's own state, and passes all others to program.
func (w *walker) builtin(in invocation) []shell {
	s, o := in.shell, cmdline.ParseLeading(in.args[1:], "")
	switch name := in.args[0]; name {
	case "command", "builtin":
		if len(o.Operands) > 0 && !o.Has("-v -V") && w.spend(len(in.args)) {
			return w.builtin(in.withArgs(o.Operands))
		}
	case "eval":
		return w.script(strings.Join(o.Operands, " "), s)
	case "trap":
		w.script(o.Operand(0), s)
	case "cd", "pushd":
		to := cmp.Or(o.Operand(0), s.Get("HOME").Str)
		if to == "-" {
			to = s.Get("OLDPWD").Str
		}
		if name == "pushd" {
			s.pushed = append(slices.Clip(s.pushed), s.dir)
		}
		s = s.with("OLDPWD", s.dir).cd(to)
	case "popd":
		if last := len(s.pushed) - 1; last >= 0 {
			s.dir, s.pushed = s.pushed[last], s.pushed[:last]
		}
	case "set", "shift":
		if name == "shift" || slices.Contains(in.args, "--") || len(o.Flags) == 0 {
			s.params = []string{computed}
		}
	case "alias":
		for _, definition := range o.Operands {
			alias, value, _ := strings.Cut(definition, "=")
			if file, err := parse(value + ` "$@"`); err == nil {
				w.functions[alias] = &syntax.Stmt{Cmd: &syntax.Block{Stmts: file.Stmts}}
			}
		}
	case "unset":
		for _, variable := range o.Operands {
			s = w.assign(s, variable, "")
		}
	case "read", "mapfile", "readarray":
		for _, variable := range cmdline.Parse(in.args[1:], "-d -n -N -p -u").Operands {
			s = w.assign(s, variable, computed)
		}
	case "printf":
		for _, variable := range cmdline.ParseLeading(in.args[1:], "-v").Values("-v") {
			s = w.assign(s, variable, computed)
		}
	case "export", "declare", "typeset", "local", "readonly": // after `command` or `builtin`
		for _, setting := range o.Operands {
			s = w.setting(s, setting)
		}
	default:
		w.program(in)
	}
	return []shell{s}
}

// cd returns the shell's state after a change to dir.
func (s shell) cd(dir string) shell {
	s.dir = filepath.Clean(absolute(dir, s.dir))
	if !filepath.IsAbs(s.dir) {
		s.dir = computed
	}
	return s
}

func (w *walker) assign(s shell, name, value string) shell {
	if strings.HasPrefix(name, "SLOTKIT_") {
		w.refuse("%s ties this session to its slot and its card: run the command with it as it is", name)
	}
	w.spend(len(s.vars) + len(value)/64)
	return s.with(name, value)
}

// setting applies NAME=VALUE. For a bare NAME, the value becomes unknown.
func (w *walker) setting(s shell, word string) shell {
	name, value, found := strings.Cut(word, "=")
	if !found {
		value = computed
	}
	return w.assign(s, name, value)
}

func (w *walker) assignment(a *syntax.Assign, s shell) shell {
	value := w.value(a.Value, s)
	if a.Array != nil || a.Index != nil {
		value = computed
	} else if a.Append {
		value = s.Get(a.Name.Value).Str + value
	}
	return w.assign(s, a.Name.Value, value)
}

// declare simulates export, declare, local and similar builtins.
func (w *walker) declare(c *syntax.DeclClause, s shell) shell {
	var flags string
	for _, a := range c.Args {
		switch {
		case a.Name == nil:
			for _, word := range w.fields([]*syntax.Word{a.Value}, s) {
				if strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") {
					flags += word
				} else {
					s = w.setting(s, word)
				}
			}
		case !a.Naked:
			s = w.assignment(a, s)
		case c.Variant.Value == "local" || strings.ContainsAny(flags, "n+"):
			s = w.assign(s, a.Name.Value, "")
		}
	}
	return s
}

// program checks a command that runs as its own process.
func (w *walker) program(in invocation) {
	if len(in.args) == 0 || !w.spend(len(in.args)) {
		return
	}
	name, args := path.Base(in.args[0]), in.args[1:]
	switch {
	case strings.Contains(name, computed) && in.args[0] != "/"+computed, // "/"+computed is a file from mktemp
		name != "[" && strings.ContainsAny(name, "*?[") && mayName(name, "git env rm kill pkill killall "+tools+" "+cmdline.Shells):
		w.refuse("the program that this command runs is known only when it runs, so it cannot be checked: write the command out, with the program's name")
	case !isKnown(name): // such as $CC or $PYTHON, but maybe $GIT or $SUDO
		if sub := cmdline.ParseLeading(args, gitValued).Operand(0); cmdline.OneOf(sub, "push stash commit update-ref") {
			w.git(args, in)
		} else if len(args) > 0 && isKnown(args[0]) {
			w.program(in.withArgs(args))
		}
	case name == "git":
		w.git(args, in)
	case strings.HasPrefix(name, "git-") && cmdline.OneOf(name[4:], gitWriters):
		w.git(slices.Concat([]string{name[4:]}, args), in)
	default:
		w.wrapper(name, args, in)
		w.tool(name, args, in.shell)
		w.checkSignals(name, args, in)
		w.checkFileArgs(name, args, in)
	}
}
