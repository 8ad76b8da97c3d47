package shellscript

import (
	"cmp"
	"fmt"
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
		} else if isKnown(operand) && strings.Trim(operand, "0123456789") != "" { // a number is the value of -j
			goals = append(goals, operand)
		}
	}
	file := w.makefile(c, overrides)
	if len(goals) == 0 && file.defaultGoal() != "" {
		goals = []string{file.defaultGoal()}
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
		file := newMakefile(c.state, overrides, func(name string) (string, bool) { return w.read(c.state, name) })
		content := w.readFirst(c.state, names)
		file.parse(content, 0)
		w.makefiles[key] = file
	}
	return w.makefiles[key]
}

func (w *walker) makeTarget(file *makefile, target string, s state, done map[string]bool) {
	rule := file.rules[target]
	// A tracked file is taken to be up to date.
	if rule == nil || done[target] || w.isTrackedFile(s, target) && !file.isPhony(target) {
		return
	}
	done[target] = true
	name := target
	if strings.ContainsAny(target, "/.") && !file.isPhony(target) {
		name = "build"
	}
	w.enter(s.dir+" make "+target, name, s, func(s state) {
		for _, needed := range rule.needs {
			w.makeTarget(file, needed, s, done)
			if file.rules[needed] == nil && len(rule.lines) == 0 && namesTests(target) { // a pattern rule may make it
				w.namedTask(call{name: "make", state: s}, target)
			}
		}
		for _, variable := range file.exported {
			s = s.with(variable, w.shellValue(file.expand("$("+variable+")", nil), s))
		}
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
