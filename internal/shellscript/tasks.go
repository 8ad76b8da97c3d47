package shellscript

import (
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// enter walks the body of a task or a script, unless the walk is already in it. key identifies the body, and name says
// whether it tests.
func (w *walker) enter(key, name string, s state, walk func(state)) {
	if w.entered[key] {
		return
	}
	if len(w.entered) >= maxDepth {
		w.steps = maxSteps + 1
		return
	}
	s.followed = true
	s.inTests = namesTests(name) || s.inTests && !namesOtherWork(name)
	w.entered[key] = true
	walk(s)
	delete(w.entered, key)
}

// namedTask records a task whose body cannot be read, so that it is judged by its name.
func (w *walker) namedTask(c call, name string) {
	c.task = name
	w.calls = append(w.calls, c)
}

// runTasks walks the tasks that a task runner is given, and reports whether the call is of a task runner.
func (w *walker) runTasks(c call) bool {
	switch {
	case c.name == "make":
		w.make(c)
	case c.name == "just":
		w.just(c)
	case c.name == "task":
		w.taskfile(c)
	case c.name == "composer":
		return w.composer(c)
	case cmdline.OneOf(c.name, "npm pnpm yarn bun"):
		return w.packageManager(c)
	case cmdline.OneOf(c.name, "run-s run-p npm-run-all npm-run-all2 concurrently"):
		w.scriptList(c)
	case c.name == "rake" && len(c.Operands) == 0 && !c.has("-T --tasks --version"):
		w.namedTask(c, "test") // what a Rakefile's default task is by convention
	case cmdline.OneOf(c.name, "rake mage ninja invoke inv poe grunt gulp hereby jake nps wireit xtask"):
		w.namedTasks(c, c.Operands)
	case c.is("turbo|lerna|nx|moon|pdm|hatch|pixi|mise run|run-many|affected"), c.is("deno task"), c.is("cargo make|xtask"):
		w.namedTasks(c, slices.Concat(c.From(1), c.flagValues("--target --targets")))
		if cmdline.OneOf(c.name, "pdm hatch pixi") && len(c.Operands) > 1 { // these run programs too
			command := c.args[slices.Index(c.args, c.Operand(1)):]
			_, program, _ := strings.Cut(command[0], ":")
			if program == "" {
				program = command[0]
			}
			w.run(append([]string{program}, command[1:]...), c.with("VIRTUAL_ENV", repoDir+"/.venv"), "")
		}
	case cmdline.OneOf(c.name, "turbo nx"):
		w.namedTask(c, c.Operand(0))
	default:
		return false
	}
	return true
}

func (w *walker) namedTasks(c call, names []string) {
	for _, name := range names {
		if !strings.Contains(name, "=") && !strings.Contains(name, "/") {
			w.namedTask(c, name)
		}
	}
}
