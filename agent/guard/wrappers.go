package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// wrapper checks the command that a program such as env, sudo or xargs starts.
func (w *walker) wrapper(name string, args []string, in invocation) {
	if o, rest, ok := cmdline.Unwrap(name, args); ok {
		if name == "exec" && o.Has("-c") {
			w.refuseEmptyEnv()
		}
		if len(rest) > 1 && rest[0] == "-c" {
			w.script(rest[1], in.shell)
		} else {
			w.program(in.withArgs(rest))
		}
	}
	switch {
	case cmdline.OneOf(name, cmdline.Shells):
		w.shell(args, in)
	case name == "env":
		w.env(args, in)
	case name == "sudo" || name == "doas":
		o := cmdline.ParseLeading(args, cmdline.SudoValued)
		w.inEnvironment(o.Operands, o.Values("-D --chdir"), in)
	case name == "xargs":
		o := cmdline.ParseLeading(args, cmdline.XargsValued)
		if marks := o.Values("-I -J -i --replace"); len(marks) > 0 {
			w.program(in.withArgs(replaced(o.Operands, cmp.Or(marks[0], "{}"), computed)))
		} else if len(o.Operands) > 0 {
			w.program(in.withArgs(append(o.Operands, computed)))
		}
	case name == "watch":
		w.script(strings.Join(cmdline.ParseLeading(args, "-n --interval").Operands, " "), in.shell)
	case name == "parallel":
		command := cmdline.ParseLeading(args, "-j -n -N -P --jobs").Operands
		if end := slices.Index(command, ":::"); end >= 0 {
			command = command[:end]
		}
		w.script(strings.ReplaceAll(strings.Join(command, " "), "{}", computed)+" "+computed, in.shell)
	case cmdline.OneOf(name, "su script"):
		for _, script := range cmdline.Parse(args, "-c --command").Values("-c --command") {
			w.script(script, in.shell)
		}
	case name == "find":
		w.find(args, in)
	case cmdline.OneOf(name, "npx bunx uvx strace"),
		len(args) > 0 && cmdline.OneOf(args[0], "exec run tool x") && cmdline.OneOf(name, "go npm pnpm yarn bundle uv poetry pipenv direnv mise asdf conda"):
		// These have too many flags to parse, so find the command by its name.
		if at := slices.IndexFunc(args, func(arg string) bool { return cmdline.OneOf(path.Base(arg), "git env rm "+tools+" "+cmdline.Shells) }); at >= 0 {
			w.program(in.withArgs(args[at:]))
		}
	}
}

func replaced(words []string, mark, value string) []string {
	words = slices.Clone(words)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], mark, value)
	}
	return words
}

func (w *walker) shell(args []string, in invocation) {
	o := cmdline.ParseLeading(replaced(args, "+o", "-o"), cmdline.ShellValued)
	switch {
	case o.Has("-n --version --help"):
	case o.Has("-c"):
		in.params = o.From(2)
		w.script(o.Operand(0), in.shell)
	case o.Has("-s") || len(o.Operands) == 0 || cmdline.OneOf(o.Operand(0), "- /dev/stdin"):
		in.params = []string{computed}
		if text, fromFile := w.input(in.stmt, in.shell); text == computed {
			w.refuse("commands that are piped or typed into a shell cannot be checked: run them directly, or save the script to a file and read it first")
		} else if !fromFile {
			w.script(text, in.shell)
		}
	}
}

func (w *walker) env(args []string, in invocation) {
	o := cmdline.ParseLeading(args, cmdline.EnvValued)
	if o.Has("-i --ignore-environment") || o.Operand(0) == "-" {
		w.refuseEmptyEnv()
	}
	for _, name := range o.Values("-u --unset") {
		in.shell = w.assign(in.shell, name, "")
	}
	if split := o.Values("-S --split-string"); len(split) > 0 {
		in.params = o.Operands
		w.script("env "+split[0]+` "$@"`, in.shell)
		return
	}
	w.inEnvironment(o.Operands, o.Values("-C --chdir"), in)
}

func (w *walker) refuseEmptyEnv() {
	w.refuse("an empty environment lacks the SLOTKIT_ variables that tie this session to its slot: remove single variables with `env -u NAME`")
}

// inEnvironment checks NAME=VALUE... COMMAND, after changing to each of dirs.
func (w *walker) inEnvironment(args, dirs []string, in invocation) {
	for _, dir := range dirs {
		in.shell = in.cd(dir)
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		in.shell = w.setting(in.shell, args[0])
	}
	// In `env $(cat .env) COMMAND`, the unknown word holds settings, and the command follows it.
	if len(args) > 1 && args[0] == computed && !cmdline.OneOf(args[1], gitWriters) {
		args = args[1:]
	}
	w.program(in.withArgs(args))
}

func (w *walker) find(args []string, in invocation) {
	for len(args) > 0 && cmdline.OneOf(args[0], "-H -L -P -E") {
		args = args[1:]
	}
	roots := args
	if end := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" }); end >= 0 {
		roots = args[:end]
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for i, arg := range args {
		for _, root := range roots {
			found := root + "/" + computed
			if arg == "-delete" {
				w.checkRemovals(in.shell, found)
			} else if cmdline.OneOf(arg, "-exec -execdir -ok -okdir") {
				command := args[i+1:]
				if end := slices.IndexFunc(command, func(arg string) bool { return arg == ";" || arg == "+" }); end >= 0 {
					command = command[:end]
				}
				each := in.withArgs(replaced(command, "{}", absolute(found, in.dir)))
				if strings.HasSuffix(arg, "dir") {
					each.shell = each.cd(root)
				}
				w.program(each)
			}
		}
	}
}
