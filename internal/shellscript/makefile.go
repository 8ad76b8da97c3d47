package shellscript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

var (
	makeAssignment = lazyRegexp(`^((?:(?:export|override)\s+)*)([\w.-]+)\s*([:?+!]*)=\s*(.*)`)
	makeComment    = lazyRegexp(`(^|[^\\])#.*`)
	continuation   = lazyRegexp(`[ \t]*\\\n[ \t]*`)
)

// makefile is as much of a makefile as can be known without running make.
type makefile struct {
	rules      map[string]*makeRule
	phony      map[string]bool
	exported   []string
	firstGoal  string
	variables  map[string]string
	overrides  map[string]string // from the command line
	shell      state
	read       func(name string) (string, bool)
	budget     *budget
	references int // how many one expansion may still follow
}

type makeRule struct{ needs, lines []string }

func (w *walker) newMakefile(s state, overrides map[string]string) *makefile {
	return &makefile{
		rules: map[string]*makeRule{},
		phony: map[string]bool{},
		variables: map[string]string{
			"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "AR": "ar",
			"CURDIR": s.dir, "PWD": s.dir, "MAKEFILE_LIST": "Makefile",
		},
		overrides: overrides,
		shell:     s,
		read:      func(name string) (string, bool) { return w.read(s, name) },
		budget:    &w.budget,
	}
}

func (m *makefile) defaultGoal() string {
	return cmp.Or(strings.TrimSpace(m.variables[".DEFAULT_GOAL"]), m.firstGoal)
}

func (m *makefile) parse(content string, depth int) {
	const maxIncludes = 3
	var current []*makeRule
	var conditions conditionals
	var defining string
	for line := range strings.SplitSeq(continuation().ReplaceAllString(content, " "), "\n") {
		// A line is appended to the open definition, or to the recipe of each current rule.
		work := len(m.variables[defining]) + len(current)*len(line)*parseCost + len(conditions)
		if !m.budget.spend(work) {
			return
		}
		bare := strings.TrimSpace(makeComment().ReplaceAllString(line, "$1"))
		keyword, rest, _ := strings.Cut(strings.Replace(bare, "\t", " ", 1), " ")
		switch {
		case defining != "" && keyword == "endef":
			defining = ""
		case defining != "":
			m.variables[defining] += line + "\n"
		case strings.HasPrefix(line, "\t") && current != nil:
			for _, rule := range current {
				if conditions.active() {
					rule.lines = append(rule.lines, line)
				}
			}
		case conditions.apply(keyword, rest, m), !conditions.active(), bare == "":
		case keyword == "define":
			defining = cmp.Or(strings.Fields(rest)...)
		case cmdline.OneOf(keyword, "include -include sinclude"):
			for name := range strings.FieldsSeq(m.expand(rest, nil)) {
				if included, ok := m.read(name); ok && depth < maxIncludes {
					m.parse(included, depth+1)
				}
			}
		case m.assign(bare):
			current = nil
		case keyword == "export":
			m.exported = append(m.exported, strings.Fields(rest)...)
		default:
			current = m.addRule(bare)
		}
	}
}

func (m *makefile) assign(line string) bool {
	parts := makeAssignment().FindStringSubmatch(line)
	if parts == nil {
		return false
	}
	name, operator, value := parts[2], parts[3], parts[4]
	if strings.Contains(parts[1], "export") {
		m.exported = append(m.exported, name)
	}
	old, defined := m.lookup(name)
	switch {
	case operator == "?" && defined:
		value = old
	case operator == "+":
		value = strings.TrimSpace(old + " " + value)
	case operator == "!":
		value = "$(shell " + value + ")"
	case strings.HasPrefix(operator, ":"):
		value = strings.ReplaceAll(m.expand(value, nil), "$", "$$")
	}
	m.variables[name] = value
	m.budget.spend(len(value))
	return true
}

func (m *makefile) lookup(name string) (value string, defined bool) {
	for _, scope := range []map[string]string{m.overrides, m.variables, m.shell.vars} {
		if value, defined = scope[name]; defined {
			return value, true
		}
	}
	if name == "GOBIN" { // unset on most machines, so that a default applies
		return "", false
	}
	return wellKnown(name), wellKnown(name) != ""
}

func (m *makefile) addRule(line string) (rules []*makeRule) {
	head, recipe, _ := strings.Cut(line, ";")
	targets, needs, found := strings.Cut(m.expand(head, nil), ":")
	if !found || strings.Contains(needs, "=") { // the latter sets a variable for the target
		return nil
	}
	needed := strings.Fields(strings.NewReplacer(":", " ", "|", " ").Replace(needs))
	for target := range strings.FieldsSeq(targets) {
		if !m.budget.spend((len(target) + len(needs)) * parseCost) {
			return nil
		}
		if m.rules[target] == nil {
			m.rules[target] = &makeRule{}
		}
		rule := m.rules[target]
		rule.needs = append(rule.needs, needed...)
		if target == ".PHONY" {
			for _, name := range needed {
				m.phony[name] = true
			}
		}
		if recipe != "" {
			rule.lines = append(rule.lines, recipe)
		}
		if !strings.HasPrefix(target, ".") && !strings.Contains(target, "%") {
			m.firstGoal = cmp.Or(m.firstGoal, target)
		}
		rules = append(rules, rule)
	}
	return rules
}

// recipe returns the shell commands of a target. Each runs in a shell of its own, unless the file says .ONESHELL.
func (m *makefile) recipe(target string) (commands []string) {
	rule := m.rules[target]
	automatic := map[string]string{"@": target, "<": cmp.Or(rule.needs...), "^": strings.Join(rule.needs, " ")}
	for line := range strings.Lines(m.expand(strings.Join(rule.lines, "\n"), automatic)) {
		commands = append(commands, strings.TrimLeft(line, "@-+ \t"))
	}
	if m.rules[".ONESHELL"] != nil {
		return []string{strings.Join(commands, "")}
	}
	return commands
}

// conditionals is the stack of ifeq and its like around a line. A condition that is not known counts as false, since
// most of them single out an unusual platform or a missing tool.
type conditionals []conditional

type conditional struct{ active, taken bool }

func (c conditionals) active() bool {
	return !slices.ContainsFunc(c, func(level conditional) bool { return !level.active })
}

// apply reports whether a line is a conditional directive, and follows it.
func (c *conditionals) apply(keyword, rest string, m *makefile) bool {
	last := len(*c) - 1
	switch {
	case cmdline.OneOf(keyword, "ifeq ifneq ifdef ifndef"):
		holds := m.holds(keyword, rest)
		*c = append(*c, conditional{active: holds, taken: holds})
	case keyword == "else" && last >= 0:
		level := &(*c)[last]
		keyword, rest, _ = strings.Cut(rest, " ")
		level.active = !level.taken && (keyword == "" || m.holds(keyword, rest))
		level.taken = level.taken || level.active
	case keyword == "endif" && last >= 0:
		*c = (*c)[:last]
	default:
		return false
	}
	return true
}

func (m *makefile) holds(keyword, condition string) bool {
	condition = strings.TrimSpace(condition)
	if strings.HasSuffix(keyword, "def") {
		value, _ := m.lookup(condition)
		return (value != "") == (keyword == "ifdef")
	}
	sides := splitArguments(strings.TrimSuffix(strings.TrimPrefix(condition, "("), ")"))
	equal := len(sides) == 2 && strings.TrimSpace(m.expand(sides[0], nil)) == strings.TrimSpace(m.expand(sides[1], nil))
	return equal == (keyword == "ifeq")
}
