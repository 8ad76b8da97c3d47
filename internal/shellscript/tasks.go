package shellscript

import (
	"encoding/xml"
	"io"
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
		w.budget.exhaust()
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

// namedTaskRunners have their tasks in a language that is not read here.
const namedTaskRunners = "rake thor bake mage ninja invoke inv poe grunt gulp hereby jake nps xtask scons b2 fastlane earthly bb"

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
	case cmdline.OneOf(c.name, namedTaskRunners):
		w.namedTasks(c, c.Operands)
	case c.name == "cmake" && c.has("--build"):
		w.namedTasks(c, slices.Concat(c.flagValues("--target -t"), c.Operands))
	case c.name == "mvn":
		w.maven(c)
	case c.is("turbo|lerna|nx|moon|melos run|run-many|affected"):
		w.namedTasks(c, slices.Concat(c.From(1), c.flagValues("--target --targets")))
	case c.is("deno task"), c.is("cargo make|xtask"), c.is("mise run"):
		w.namedTask(c, c.Operand(1))
	case c.is("pdm|hatch|pixi run *"):
		w.taskOrProgram(c)
	case c.name == "turbo":
		w.namedTasks(c, c.Operands)
	case c.name == "nx":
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

// taskOrProgram walks pdm run and its like, whose operand is either. Hatch puts an environment and a colon before it.
func (w *walker) taskOrProgram(c call) {
	words := slices.DeleteFunc(slices.Clone(c.From(1)), func(word string) bool { return strings.HasPrefix(word, "+") })
	if len(words) == 0 {
		return
	}
	program := words[0][strings.LastIndex(words[0], ":")+1:]
	if isKnownProgram(programName(program)) {
		w.run(append([]string{program}, c.args[slices.Index(c.args, words[0])+1:]...), c.with("VIRTUAL_ENV", repoDir+"/.venv"), "")
	} else {
		w.namedTask(c, words[0])
	}
}

// maven gives a call with no goal the default goal of the pom.
func (w *walker) maven(c call) {
	if len(c.Operands) == 0 {
		var pom struct {
			Goals string `xml:"build>defaultGoal"`
		}
		content, _ := w.read(c.state, "pom.xml")
		decoder := xml.NewDecoder(strings.NewReader(content))
		decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // goals are ASCII
		_ = decoder.Decode(&pom)                                                                 // without a goal, Maven does nothing
		c.Operands = strings.Fields(pom.Goals)
	}
	w.record(c)
}
