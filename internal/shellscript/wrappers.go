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
	if w.steps++; len(args) == 0 || w.steps > maxSteps {
		return
	}
	c := w.newCall(args, s)
	switch {
	case w.isOwnScript(c):
		w.scriptFile(c, c.program, c.args)
	case w.unwrap(c, input), w.launch(c, input), w.runTasks(c), w.interpret(c, input):
	default:
		w.record(c)
	}
}

// record lists a call, and notes the files that it makes.
func (w *walker) record(c call) {
	w.calls = append(w.calls, c)
	made := c.writtenFiles()
	if c.name == "mkdir" {
		made = c.Operands
	} else if c.name == "git" {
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
		if c.name != "command" || !own.Has("-v -V") {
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
	case "find":
		w.find(c)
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
	}
	for i, arg := range c.args {
		if arg == "-delete" {
			w.run([]string{"rm", found}, c.state, "")
		} else if arg == "-exec" || arg == "-execdir" {
			command := c.args[i+1:]
			if end := slices.IndexFunc(command, func(arg string) bool { return arg == ";" || arg == "+" }); end >= 0 {
				command = command[:end]
			}
			w.run(replaced(command, "{}", found), c.state, "")
		}
	}
}

// launchers run the command that follows their own words and flags.
var launchers = []struct {
	command, valued string
	virtualenv      bool // the command runs in the project's virtualenv
}{
	{command: "npx|pnpx|bunx", valued: "-p --package --node-options"},
	{command: "npm|pnpm|yarn|bun exec|x|dlx", valued: "-p --package -w --workspace --filter -F -C --dir --prefix"},
	{command: "corepack"},
	{command: "c8|nyc", valued: "-r -x -n -o --reporter --exclude --include --require --lines --branches --functions --statements --temp-dir --report-dir"},
	{command: "dotenv|env-cmd", valued: "-e -f -c -v"},
	{command: "uv run", valued: uvValued, virtualenv: true},
	{command: "uv tool run", valued: uvValued, virtualenv: true},
	{command: "uvx", valued: uvValued, virtualenv: true},
	{command: "pipx run", valued: "--spec --python", virtualenv: true},
	{command: "poetry|pipenv|rye run", valued: "-C", virtualenv: true},
	{command: "conda run", valued: "-n -p --name --prefix"},
	{command: "coverage run", valued: "--source --rcfile --include --omit --data-file --context --concurrency"},
	{command: "bundle|composer|gem|rbenv|pyenv|asdf|opam|stack|cabal exec"},
	{command: "go tool"},
	{command: "xvfb-run", valued: "-s -n -e -f --server-args --server-num"},
	{command: "dbus-run-session|retry|valgrind|catchsegv|winpty|xcrun|arch|shx|appraisal|scan-build|fakeroot|phpdbg|bear"},
}

const uvValued = `-p -w --python --with --with-requirements --with-editable --group --only-group --no-group --extra --package --project
	--directory --from --env-file --resolution --index --python-preference --exclude-newer --prerelease`

// launch walks the command that a launcher starts, and reports whether the call is of a launcher.
func (w *walker) launch(c call, input string) bool {
	if c.is("mise|direnv exec|x") || c.is("nix develop|shell") || c.is("nix-shell") || c.is("rustup run") || c.is("dotnet-coverage collect") {
		return w.launchByPosition(c)
	}
	for _, launcher := range launchers {
		if !c.is(launcher.command) || c.name == "corepack" && !c.is("corepack npm*|pnpm*|yarn*") {
			continue
		}
		o := cmdline.ParseLeading(c.args, launcher.valued)
		for range strings.Count(launcher.command, " ") {
			o = cmdline.ParseLeading(o.From(1), launcher.valued)
		}
		s := c.state
		if launcher.virtualenv {
			s = s.with("VIRTUAL_ENV", repoDir+"/.venv")
		}
		for _, dir := range o.Values("--directory") {
			s = s.cd(dir)
		}
		if c.name == "npx" && o.Has("-c --call") {
			w.script(o.Operand(0), s)
		} else {
			w.runWithSettings(o.Operands, s, input)
		}
		return true
	}
	return false
}

// launchByPosition is for launchers that have operands of their own before the command.
func (w *walker) launchByPosition(c call) bool {
	at := slices.IndexFunc(c.args, func(arg string) bool { return cmdline.OneOf(arg, "-- -c --command --run") })
	switch {
	case c.is("rustup run"), c.is("direnv exec"):
		w.run(cmdline.ParseLeading(c.args[1:], "").From(1), c.state, "")
	case c.is("dotnet-coverage"):
		w.script(strings.Join(c.From(1), " "), c.state)
	case c.name == "nix-shell" && at >= 0:
		w.script(cmp.Or(c.args[at+1:]...), c.state)
	case at >= 0:
		w.run(c.args[at+1:], c.state, "")
	default:
		return false
	}
	return true
}
