package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// wrappers lists programs that run the command which follows their flags and a fixed number of operands.
var wrappers = []struct {
	names, valued string
	operands      int
}{
	{"nohup setsid chronic unbuffer busybox command builtin noglob", "", 0},
	{"exec", "-a", 0},
	{"time", "-f -o --format --output", 0},
	{"nice ionice", "-n -c --adjustment --class --classdata", 0},
	{"stdbuf", "-i -o -e", 0},
	{"caffeinate", "-t -w", 0},
	{"timeout gtimeout", "-s -k --signal --kill-after", 1},
	{"taskset chrt", "", 1},
	{"flock", "-w -E --timeout --conflict-exit-code", 1},
}

const shells = "sh bash zsh dash ksh ash fish"

// wrapper checks the command that a program such as env, sudo or xargs starts.
func (w *walker) wrapper(name string, args []string, in invocation) {
	for _, wrapper := range wrappers {
		if !oneOf(name, wrapper.names) {
			continue
		}
		o := getoptLeading(args, wrapper.valued)
		if name == "exec" && o.has("-c") {
			w.refuseEmptyEnv()
		}
		if rest := o.from(wrapper.operands); len(rest) > 1 && rest[0] == "-c" {
			w.script(rest[1], in.shell)
		} else {
			w.program(in.withArgs(rest))
		}
	}
	switch {
	case oneOf(name, shells):
		w.shell(args, in)
	case name == "env":
		w.env(args, in)
	case name == "sudo" || name == "doas":
		o := getoptLeading(args, "-u -g -C -D -h -p -r -t -T -U --user --group --chdir --prompt")
		w.inEnvironment(o.operands, o.values("-D --chdir"), in)
	case name == "xargs":
		o := getoptLeading(args, "-a -d -E -I -J -L -n -P -s -i? -l? -e? --arg-file --delimiter --max-args --max-procs --max-chars")
		if marks := o.values("-I -J -i --replace"); len(marks) > 0 {
			w.program(in.withArgs(replaced(o.operands, cmp.Or(marks[0], "{}"), computed)))
		} else if len(o.operands) > 0 {
			w.program(in.withArgs(append(o.operands, computed)))
		}
	case name == "watch":
		w.script(strings.Join(getoptLeading(args, "-n --interval").operands, " "), in.shell)
	case name == "parallel":
		command := getoptLeading(args, "-j -n -N -P --jobs").operands
		if end := slices.Index(command, ":::"); end >= 0 {
			command = command[:end]
		}
		w.script(strings.ReplaceAll(strings.Join(command, " "), "{}", computed)+" "+computed, in.shell)
	case oneOf(name, "su script"):
		for _, script := range getopt(args, "-c --command").values("-c --command") {
			w.script(script, in.shell)
		}
	case name == "find":
		w.find(args, in)
	case oneOf(name, "npx bunx uvx strace"),
		len(args) > 0 && oneOf(args[0], "exec run tool x") && oneOf(name, "go npm pnpm yarn bundle uv poetry pipenv direnv mise asdf conda"):
		// These have too many flags to parse, so find the command by its name.
		if at := slices.IndexFunc(args, func(arg string) bool { return oneOf(path.Base(arg), "git env rm "+tools+" "+shells) }); at >= 0 {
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
	o := getoptLeading(replaced(args, "+o", "-o"), "-o -O --rcfile --init-file")
	switch {
	case o.has("-n --version --help"):
	case o.has("-c"):
		in.params = o.from(2)
		w.script(o.operand(0), in.shell)
	case o.has("-s") || len(o.operands) == 0 || oneOf(o.operand(0), "- /dev/stdin"):
		in.params = []string{computed}
		if text, fromFile := w.input(in.stmt, in.shell); text == computed {
			w.refuse("commands that are piped into a shell cannot be checked: run them directly, or save the script to a file and read it first")
		} else if !fromFile {
			w.script(text, in.shell)
		}
	}
}

func (w *walker) env(args []string, in invocation) {
	o := getoptLeading(args, "-u -C -S -P --unset --chdir --split-string")
	if o.has("-i --ignore-environment") || o.operand(0) == "-" {
		w.refuseEmptyEnv()
	}
	for _, name := range o.values("-u --unset") {
		in.shell = w.assign(in.shell, name, "")
	}
	if split := o.values("-S --split-string"); len(split) > 0 {
		in.params = o.operands
		w.script("env "+split[0]+` "$@"`, in.shell)
		return
	}
	w.inEnvironment(o.operands, o.values("-C --chdir"), in)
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
	if len(args) > 1 && args[0] == computed && !oneOf(args[1], gitWriters) {
		args = args[1:]
	}
	w.program(in.withArgs(args))
}

func (w *walker) find(args []string, in invocation) {
	for len(args) > 0 && oneOf(args[0], "-H -L -P -E") {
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
			} else if oneOf(arg, "-exec -execdir -ok -okdir") {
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
