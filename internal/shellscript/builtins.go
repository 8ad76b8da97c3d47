package shellscript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// simple walks a simple command: assignments, a function, a builtin or a program.
func (w *walker) simple(cmd *syntax.CallExpr, s state, input string) state {
	args := s.fields(cmd.Args...)
	if len(args) == 0 {
		return s.assign(cmd.Assigns)
	}
	if f, defined := w.functions[args[0]]; defined {
		// Inside its own body, the function's name is a program. That also ends recursion.
		delete(w.functions, args[0])
		inner := s.assign(cmd.Assigns)
		inner.params = args[1:]
		after := w.nested([]*syntax.Stmt{f.body}, f.source, inner)
		after.params = s.params
		w.functions[args[0]] = f
		return after
	}
	if after, ok := w.builtin(args, s); ok {
		return after
	}
	w.run(args, s.assign(cmd.Assigns), input)
	return s
}

// builtin simulates the commands that change the shell's own state.
func (w *walker) builtin(args []string, s state) (after state, ok bool) {
	o := cmdline.ParseLeading(args[1:], "")
	switch args[0] {
	case "cd", "pushd":
		to := cmp.Or(o.Operand(0), homeDir)
		if to == "-" {
			to = cmp.Or(s.vars["OLDPWD"], unknown)
		}
		if args[0] == "pushd" {
			s.pushed = append(slices.Clip(s.pushed), s.dir)
		}
		s = s.with("OLDPWD", s.dir).cd(to)
	case "popd":
		if last := len(s.pushed) - 1; last >= 0 {
			s.dir, s.pushed = s.pushed[last], s.pushed[:last]
		}
	case "eval":
		s = w.evaluate(strings.Join(o.Operands, " "), s)
	case "trap":
		w.script(o.Operand(0), s)
	case "set":
		if len(args) > 1 && args[1] == "--" {
			s.params = args[2:]
		}
	case "shift":
		s.params = s.params[min(1, len(s.params)):]
	case "read":
		for _, name := range o.Operands {
			s = s.with(name, unknown)
		}
	case "deactivate":
		s = s.with("VIRTUAL_ENV", "")
	case "source", ".":
		s = w.sourceFile(o.Operand(0), s)
	default:
		return s, false
	}
	return s, true
}

// evaluate walks text that a command hands to a shell.
func (w *walker) evaluate(script string, s state) state {
	if strings.HasPrefix(script, downloaded) {
		w.report(runsDownload, s)
		return s
	}
	return w.script(script, s)
}

func (w *walker) sourceFile(file string, s state) state {
	if file == downloaded {
		w.report(runsDownload, s)
	} else if path.Base(file) == "activate" {
		return s.with("VIRTUAL_ENV", s.resolve(path.Dir(path.Dir(file))))
	} else if content, ok := w.read(s, file); ok {
		w.enter(s.resolve(file), "", s, func(inner state) { s = w.script(content, inner) })
	}
	return s
}
