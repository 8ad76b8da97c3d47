package shellscript

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
	"github.com/slotkit/slotkit/internal/text"
)

// managerCommands are the commands of pnpm, yarn and bun that win over a script of the same name.
const managerCommands = `install i ci add remove rm uninstall un update up upgrade link unlink global config set publish pack version
	audit dedupe cache store env setup import init info list ls why outdated login logout npm plugin policies prune rebuild self-update`

// packageManager walks the script that npm, pnpm, yarn or bun runs, and reports whether it runs one.
func (w *walker) packageManager(c call) bool {
	for _, dir := range c.flagValues("--prefix -C --dir --cwd") {
		c.state = c.cd(dir)
	}
	words := c.Operands
	elsewhere := c.has("--workspace --workspaces --filter -F -r --recursive") || c.name == "npm" && c.has("-w")
	if c.is("yarn workspace *") || c.is("yarn workspaces foreach") {
		words, elsewhere = words[2:], true
	} else if c.is("yarn workspaces run") || c.is("pnpm recursive") {
		words, elsewhere = words[1:], true
	}
	explicit := len(words) > 1 && cmdline.OneOf(words[0], "run run-script")
	switch {
	case explicit:
		words = words[1:]
	case len(words) == 0, c.is("bun test|build"), cmdline.OneOf(words[0], managerCommands):
		return false
	case c.name != "bun" && cmdline.OneOf(words[0], "test t tst it cit install-test install-ci-test"):
		words = append([]string{"test"}, words[1:]...)
	case c.name == "npm":
		return false
	}
	name := words[0]
	rest := c.args[slices.Index(c.args, name)+1:]
	if c.name == "npm" {
		rest = c.From(c.Dashes)
	}
	scripts, readable := w.scripts(c.state, "package.json")
	switch {
	case !elsewhere && scripts[name] != nil:
		w.packageScript(c, scripts, name, rest)
	case c.name != "npm" && isInstalledProgram(name):
		w.run(append([]string{name}, rest...), c.state, "")
	case elsewhere || !readable || !c.has("--if-present"):
		w.namedTask(c, name)
	}
	return true
}

// isInstalledProgram reports whether a name that is no script of the package is that of a program in node_modules.
func isInstalledProgram(name string) bool {
	return isKnownProgram(name) && !namesTests(name) || cmdline.OneOf(name, testRunners) ||
		cmdline.OneOf(name, "turbo nx moon run-s run-p npm-run-all concurrently cross-env c8 nyc gulp grunt hereby")
}

// scripts returns the lines of each script in a package.json or a composer.json.
func (w *walker) scripts(s state, file string) (scripts map[string][]string, ok bool) {
	content, ok := w.read(s, file)
	var manifest struct{ Scripts map[string]any }
	if !ok || json.Unmarshal([]byte(content), &manifest) != nil {
		return nil, false
	}
	scripts = map[string][]string{}
	for name, script := range manifest.Scripts {
		scripts[name] = stringsOf(script)
	}
	return scripts, true
}

// stringsOf returns a string, or the strings of a list.
func stringsOf(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, entry := range value {
			all = append(all, stringsOf(entry)...)
		}
	}
	return all
}

func withArgs(line string, args []string) string {
	for _, arg := range args {
		if arg == "--" {
			continue
		}
		if strings.ContainsAny(arg, " \t\n'\"\\$`;&|<>()#") {
			arg = text.ShellQuoted(arg)
		}
		line += " " + arg
	}
	return line
}

func (w *walker) packageScript(c call, scripts map[string][]string, name string, args []string) {
	if namesShipping(name) {
		w.namedTask(c, name)
	}
	for _, script := range []string{"pre" + name, name, "post" + name} {
		for _, line := range scripts[script] {
			label := "setup"
			if script == name {
				line, label = withArgs(line, args), name
			}
			w.enter(c.resolve("package.json")+" "+script, label, c.state, func(s state) { w.script(line, s) })
		}
	}
}

// scriptList walks npm-run-all and its like, whose operands are scripts, patterns of scripts or whole commands.
func (w *walker) scriptList(c call) {
	scripts, _ := w.scripts(c.state, "package.json")
	for _, operand := range c.Operands {
		pattern, isScript := strings.CutPrefix(strings.TrimPrefix(operand, "p"), "npm:")
		if !isScript && c.name == "concurrently" {
			w.script(operand, c.state)
			continue
		} else if !isScript {
			pattern = operand
		}
		words := append(strings.Fields(pattern), "--")
		if scripts == nil {
			w.namedTask(c, words[0])
		}
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			if matches(words[0], name) {
				w.packageScript(c, scripts, name, words[1:])
			}
		}
	}
}

// composer walks a script of composer.json, and reports whether the call runs one.
func (w *walker) composer(c call) bool {
	c.state = c.cd(cmp.Or(c.flagValues("-d --working-dir")...))
	words := c.Operands
	if c.is("composer run|run-script *") {
		words = words[1:]
	}
	if len(words) == 0 {
		return false
	}
	name := words[0]
	scripts, _ := w.scripts(c.state, "composer.json")
	if scripts[name] == nil {
		isTask := namesTests(name) || namesWholeCheck(name)
		if isTask {
			w.namedTask(c, name)
		}
		return isTask
	}
	w.enter(c.resolve("composer.json")+" "+name, name, c.state, func(s state) {
		for _, line := range scripts[name] {
			if rest, isReference := strings.CutPrefix(line, "@"); isReference && matchesAny("php composer", strings.Fields(rest + " .")[0]) {
				line = rest
			} else if isReference {
				line = "composer " + rest
			}
			if !strings.Contains(line, "::") { // a PHP callback
				w.script(withArgs(line, c.From(max(c.Dashes, 1))), s)
			}
		}
	})
	return true
}
