package shellscript

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
	"github.com/slotkit/slotkit/internal/text"
)

// calls lists what a step may run.
func (c Context) calls(script string) []call {
	const maxEarlier = 50
	w := &walker{
		repository: repository{made: map[string]bool{}},
		exported:   map[string]string{},
		downloads:  map[string]bool{},
		entered:    map[string]bool{},
		generated:  map[string]string{},
	}
	// These are walked without the repository's files, which keeps a long job quick.
	for _, earlier := range c.Earlier[max(0, len(c.Earlier)-maxEarlier):] {
		w.step(earlier, state{dir: repoDir, vars: maps.Clone(w.exported)})
	}
	w.calls = nil
	w.files = c.Files
	w.tracked = c.Tracked
	s := state{dir: repoDir, vars: maps.Clone(w.exported)}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		s = s.with(name, s.workflowValue(c.Env[name]))
	}
	s = s.cd(s.workflowValue(c.Dir))
	s.inTests = namesTests(c.Name)
	shell := cmp.Or(append(strings.Fields(strings.TrimPrefix(c.Shell, "/usr/bin/env ")), "bash")...)
	if !cmdline.OneOf(programName(shell), cmdline.Shells) && strings.TrimSpace(script) != "" {
		w.unreadable(script, "cannot be checked, since it is written for "+text.Line(shell), s)
	}
	w.step(script, s)
	return w.calls
}

// workflowValue evaluates the text of a workflow's key, in which only expressions are special.
func (s state) workflowValue(value string) string {
	return expression().ReplaceAllStringFunc(value, func(written string) string {
		stand, _ := replaceExpressions(written)
		if name, isVariable := strings.CutPrefix(stand, "${"); isVariable {
			return environment{state: s}.Get(strings.TrimSuffix(name, "}")).Str
		}
		return stand
	})
}

func (w *walker) step(script string, s state) {
	w.functions = map[string]function{}
	w.makefiles = map[string]*makefile{}
	w.budget = budget{}
	if len(script) > maxScript {
		w.unreadable(script[:maxScript], "cannot be checked, since the script is over 1 MiB", s)
	} else {
		w.script(script, s)
	}
	if w.budget.isSpent() {
		w.unreadable(script, "cannot be checked, since it is too complex", s)
	}
}

func (w *walker) unreadable(script, reason string, s state) {
	first, _, _ := strings.Cut(strings.TrimSpace(script), "\n")
	w.report(reason, s.at(text.Fit(oneLine(first), 80)))
}

// export follows what a step writes to $GITHUB_ENV or $GITHUB_PATH.
func (w *walker) export(file, lines string) {
	for line := range strings.Lines(lines) {
		line = strings.TrimSpace(line)
		if file == pathFile {
			w.exported["PATH"] = line + ":" + cmp.Or(w.exported["PATH"], unknown)
		} else if name, value, found := strings.Cut(line, "="); found {
			w.exported[name] = value
		}
	}
}
