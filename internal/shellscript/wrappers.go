package shellscript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// run walks the start of a program. input is what it reads, if that is known.
func (w *walker) run(args []string, s state, input string) {
	if len(args) == 0 || !w.budget.step(1) {
		return
	}
	c := w.newCall(args, s)
	switch {
	case w.isOwnScript(c):
		w.scriptFile(c, c.program, c.args)
	case w.unwrap(c, input), w.launch(c, input), w.runTasks(c), w.interpret(c, input):
	default:
		w.record(c)
		w.guessWrapped(c)
	}
}

// guessWrapped takes an unknown program, such as retry, for a wrapper if a common program is among its arguments.
func (w *walker) guessWrapped(c call) {
	at := slices.IndexFunc(c.args, func(arg string) bool {
		return cmdline.OneOf(arg, "sudo apt-get brew npm npx pnpm yarn pip pip3 python python3 pytest tox cargo rustup go gem bundle make mvn git")
	})
	if at >= 0 && !isKnownProgram(c.name) && !cmdline.OneOf(c.name, notTests) {
		w.run(c.args[at:], c.state, "")
	}
}

// record lists a call, and notes the files that it makes.
func (w *walker) record(c call) {
	w.calls = append(w.calls, c)
	w.notePrefix(c)
	made := c.writtenFiles()
	switch c.name {
	case "mkdir":
		made = c.Operands
	case "git":
		made = []string{c.gitSubcommand().newClone()}
	}
	for _, file := range made {
		w.made[c.resolve(file)] = true
	}
	if c.name == "curl" || c.name == "wget" {
		for _, file := range slices.Concat(made, c.Operands) {
			w.downloads[path.Base(file)] = true
		}
	}
}

// unwrap walks the command that a program such as env or xargs starts, and reports whether the call is of such a program.
func (w *walker) unwrap(c call, input string) bool {
	if own, command, ok := cmdline.Unwrap(c.name, c.args); ok {
		if len(command) > 1 && command[0] == "-c" { // as flock takes it
			w.script(command[1], c.state)
		} else if c.name != "command" || !own.Has("-v -V") {
			w.run(command, c.state, input)
		}
		return true
	}
	switch c.name {
	case unknown: // perhaps $SUDO or an empty prefix, so what follows may be the command
		w.record(c)
		if len(c.args) > 1 && c.args[0] == "-m" {
			w.run(append([]string{"python"}, c.args...), c.state, input)
		} else if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-") && !cmdline.OneOf(c.args[0], "install test") {
			w.run(c.args, c.state, input)
		}
	case "sudo", "doas", "su", "pkexec":
		w.report("runs as root", c.state)
		w.runWithSettings(cmdline.ParseLeading(c.args, cmdline.SudoValued).Operands, c.state, input)
	case "env", "cross-env", "cross-env-shell":
		o := cmdline.ParseLeading(c.args, cmdline.EnvValued)
		for _, dir := range o.Values("-C --chdir") {
			c.state = c.cd(dir)
		}
		w.runWithSettings(append(strings.Fields(strings.Join(o.Values("-S"), " ")), o.Operands...), c.state, input)
	case "xargs":
		o := cmdline.ParseLeading(c.args, cmdline.XargsValued)
		if marks := o.Values("-I -J -i --replace"); len(marks) > 0 {
			w.run(replaced(o.Operands, cmp.Or(marks[0], "{}"), unknown), c.state, "")
		} else if len(o.Operands) > 0 {
			w.run(append(o.Operands, unknown), c.state, "")
		}
	case "script":
		w.script(cmp.Or(cmdline.Parse(c.args, "-c --command").Values("-c --command")...), c.state)
	case "pwsh", "powershell", "cmd":
		w.report("cannot be checked, since it is written for "+c.name, c.state)
	case "find":
		w.find(c)
	case "git":
		if !c.is("git submodule foreach") {
			return false
		}
		command := cmdline.ParseLeading(c.args[slices.Index(c.args, "foreach")+1:], "").Operands
		w.script(strings.Join(command, " "), c.state)
	case "tee":
		for _, file := range c.Operands {
			if file = c.resolve(file); file == envFile || file == pathFile {
				w.export(file, input)
			}
		}
		return false
	default:
		return false
	}
	return true
}

// runWithSettings walks NAME=VALUE... COMMAND.
func (w *walker) runWithSettings(args []string, s state, input string) {
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		s = s.with(name, value)
	}
	w.run(args, s, input)
}

func replaced(words []string, mark, value string) (all []string) {
	for _, word := range words {
		all = append(all, strings.ReplaceAll(word, mark, value))
	}
	return all
}

func (w *walker) find(c call) {
	root := "."
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-") {
		root = c.args[0]
	}
	found := root + "/" + unknown
	if at := slices.Index(c.args, "-name"); at >= 0 && at+1 < len(c.args) && !c.hasArg("! -not -prune") {
		found = root + "/**/" + c.args[at+1]
	} else if c.has("-delete") && len(c.Flags) == 1+len(c.flagValues("-type")) && !c.hasArg("d l") {
		found = root
	}
	for i, arg := range c.args {
		switch arg {
		case "-delete":
			w.run([]string{"rm", found}, c.state, "")
		case "-exec", "-execdir":
			command := c.args[i+1:]
			if end := slices.IndexFunc(command, func(arg string) bool { return arg == ";" || arg == "+" }); end >= 0 {
				command = command[:end]
			}
			w.run(replaced(command, "{}", found), c.state, "")
		}
	}
}
