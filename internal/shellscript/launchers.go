package shellscript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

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
	{command: "dbus-run-session|valgrind|catchsegv|winpty|xcrun|arch|shx|appraisal|flatware|scan-build|fakeroot|phpdbg|bear"},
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
		if c.is("uv run") { // it may rewrite the lock file first
			w.calls = append(w.calls, c)
		}
		if cmdline.OneOf(c.name, "npx npm pnpm") && o.Has("-c --call") {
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
