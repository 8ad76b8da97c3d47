package shellscript

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"strings"
)

func (w *walker) make(c call) {
	if c.has("-n --dry-run --just-print -q --question -v --version") {
		return
	}
	for _, dir := range c.flagValues("-C --directory") {
		c.state = c.cd(dir)
	}
	var goals []string
	overrides := map[string]string{}
	for _, operand := range c.Operands {
		if name, value, found := strings.Cut(operand, "="); found {
			overrides[name] = value
			c.state = c.with(name, value)
		} else if (isKnown(operand) || namesTests(operand)) && strings.Trim(operand, "0123456789") != "" { // a number is the value of -j
			goals = append(goals, operand)
		}
	}
	file := w.makefile(c, overrides)
	if len(goals) == 0 && file.defaultGoal() != "" {
		goals = []string{file.defaultGoal()}
	}
	if len(file.rules) == 0 && cmp.Or(append(goals, "all")...) == "all" && namesTests(path.Base(c.dir)) { // as in make -C tests
		goals = []string{"test"}
	}
	done := map[string]bool{}
	for _, goal := range goals {
		first := len(w.calls)
		if file.rules[goal] == nil {
			w.namedTasks(c, []string{goal})
		}
		w.makeTarget(file, goal, c.state, done)
		w.checkGoalName(c, goal, first)
	}
}

// checkGoalName judges a goal such as install by its name too, since its recipe's paths are often unknown. The calls
// from first on are the goal's: if they fetch the project's dependencies, that is what the name means.
func (w *walker) checkGoalName(c call, goal string, first int) {
	for _, inner := range w.calls[first:] {
		if inner.matchesOne(dependencyInstalls) {
			return
		}
	}
	if namesShipping(goal) || goal == "install" || goal == "uninstall" {
		w.namedTask(c, goal)
	}
}

var dependencyInstalls = []rule{
	{command: "npm|pnpm|yarn|bun|bundle|composer|poetry|pdm|pipenv|pip install|i|ci"},
	{command: "uv sync|pip"},
	{command: "go mod download"},
}

func (w *walker) makefile(c call, overrides map[string]string) *makefile {
	names := cmp.Or(strings.Join(c.flagValues("-f --file --makefile"), " "), "GNUmakefile makefile Makefile")
	key := fmt.Sprint(c.dir, names, overrides)
	if w.makefiles[key] == nil {
		file := w.newMakefile(c.state, overrides)
		content := w.readFirst(c.state, names)
		file.parse(content, 0)
		w.makefiles[key] = file
	}
	return w.makefiles[key]
}

func (w *walker) makeTarget(file *makefile, target string, s state, done map[string]bool) {
	rule := file.rules[target]
	// A tracked file is taken to be up to date.
	if rule == nil || done[target] || w.isTrackedFile(s, target) && !file.phony[target] {
		return
	}
	if !w.budget.step(1) {
		return
	}
	done[target] = true
	name := target
	if strings.ContainsAny(target, "/.") && !file.phony[target] {
		name = "build"
	}
	w.enter(s.dir+" make "+target, name, s, func(s state) {
		for _, needed := range rule.needs {
			w.makeTarget(file, needed, s, done)
			if file.rules[needed] == nil && len(rule.lines) == 0 && namesTests(target) { // a pattern rule may make it
				w.namedTask(call{name: "make", state: s}, target)
			}
		}
		s = w.withExported(file, s)
		for _, line := range file.recipe(target) {
			// What make's functions would have put in a line is not always known, so it may not parse.
			if parsed, err := parse(line); err == nil {
				w.nested(parsed.stmts, parsed, s)
			} else {
				w.namedTask(call{name: "make", state: s}, target)
			}
		}
	})
}

// withExported returns the state in which a recipe runs.
func (w *walker) withExported(file *makefile, s state) state {
	vars := map[string]string{}
	maps.Copy(vars, s.vars)
	for _, name := range file.exported {
		value := file.expand("$("+name+")", nil)
		if w.budget.spend((len(name) + len(value)) * parseCost) {
			vars[name] = w.shellValue(value, s)
		}
	}
	s.vars = vars
	return s
}

// shellValue evaluates the command substitutions in the value of a variable of make's.
func (w *walker) shellValue(value string, s state) string {
	if !strings.Contains(value, "$") {
		return value
	}
	if parsed, err := parse(`echo "` + value + `"`); err == nil {
		return s.output(parsed.stmts)
	}
	return unknown
}
