package detect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/shellscript"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workflow"
)

// step is a step of a job, with what its script does.
type step struct {
	workflow.Preview
	tests   []string // the commands that run tests, or the action that does
	harm    string
	leftOut string // why init leaves it out
}

// runs reports whether CI would run the step's script in this combination.
func (s step) runs() bool {
	return s.Script != "" && (s.NotRun == "" || s.Problem != "" || s.Harm != "")
}

// fault says why a step cannot be kept, or is "".
func (s step) fault() string { return cmp.Or(s.harm, s.Harm, s.Problem) }

// trial is what would come of taking one combination of a job as the gate.
type trial struct {
	variant  workflow.Variant
	settings config.Gate
	steps    []step
	obstacle string // why its tests cannot run here
	lacks    string // what CI provides and the gate does not; the tests may run all the same
}

// The grades of a trial, from the worst.
const (
	runsNoTests = iota
	losesTests
	runsSideTests
	runsMainTests
)

func (t trial) grade() int {
	main, found := t.mainTests()
	switch {
	case !found:
		return runsNoTests
	case t.obstacle != "" || t.lacks != "":
		return losesTests
	case main.demerits().worst().weight >= side:
		return runsSideTests
	}
	return runsMainTests
}

// mainTests returns the step that is likeliest to run the main suite on a pull request.
func (t trial) mainTests() (main step, found bool) {
	weight := func(s step) int {
		if !mayRunOn("pull_request", s.Conditions) || strings.HasPrefix(strings.ToLower(s.Name), "install") {
			return s.demerits().total() + notable
		}
		return s.demerits().total()
	}
	for _, s := range t.steps {
		if len(s.tests) > 0 && (!found || weight(s) < weight(main)) {
			main, found = s, true
		}
	}
	return main, found
}

// unreadAction says why the first local action that the gate cannot follow is not run, or is "".
func (t trial) unreadAction() string {
	for _, s := range t.steps {
		if s.Uses != "" && s.Problem != "" {
			return s.Problem
		}
	}
	return ""
}

// kept returns the steps that the gate would run.
func (t trial) kept() []step {
	return slices.DeleteFunc(slices.Clone(t.steps), func(s step) bool { return !s.runs() || s.leftOut != "" })
}

// steps reads a job's steps as the gate would on a system.
func (r *repository) steps(j *job, settings config.Gate, system string) ([]step, error) {
	previews, err := j.Previews(settings, system)
	var steps []step
	var earlier []string
	for _, preview := range previews {
		s := step{Preview: preview}
		if s.runs() {
			s.tests, s.harm = r.judge(shellscript.Context{Dir: s.Dir, Env: s.Env, Shell: s.Shell, Earlier: earlier}, s.Script)
			earlier = append(earlier, s.Script)
		} else if s.Uses != "" {
			s.tests = r.actionTests(preview)
		}
		steps = append(steps, s)
	}
	return steps, err
}

// judge returns the commands of a script that run tests, and its first harm.
func (r *repository) judge(context shellscript.Context, script string) (tests []string, harm string) {
	key := fmt.Sprint(context, script)
	if known, found := r.judged[key]; found {
		return known.tests, known.harm
	}
	context.Files, context.Tracked = r.files, r.tracked
	if harms := context.Harms(script); len(harms) > 0 {
		harm = harms[0].String()
	}
	tests = context.Tests(script)
	r.judged[key] = step{tests: tests, harm: harm}
	return tests, harm
}

// actionTests returns the test commands that a step gives its action, or else the action if it is named for tests.
func (r *repository) actionTests(p workflow.Preview) []string {
	action := actionName(p.Uses)
	named := wordsOf(action[strings.Index(action, "/")+1:])
	given := p.With["command"] + p.With["arguments"] + p.With["run"] + p.With["script"] + p.With["cmd"] + " " + p.With["args"]
	if tool := named.first("cargo gradle mvn npm yarn"); tool != "" && !strings.HasPrefix(given, tool) {
		given = wrapped(r.files, tool) + " " + strings.Join(strings.Fields(given), " ")
	}
	tests, _ := r.judge(shellscript.Context{}, given)
	isTestAction := named.has("test tests runtest pytest phpunit tox cypress") && !named.has("setup install report reporter results result summary upload publish pre split")
	switch {
	case len(tests) > 0 && action != "actions/github-script":
		return tests
	case isTestAction:
		return []string{p.Uses}
	}
	return nil
}

// try works out which steps of a combination must be left out, and whether its tests then run.
func (r *repository) try(j *job, variant workflow.Variant, matrix map[string]string) trial {
	t := trial{variant: variant, settings: config.Gate{Workflow: j.file, Job: j.ID, Matrix: matrix, Env: map[string]string{}}}
	var err error
	for again := true; again && err == nil; {
		t.steps, err = r.steps(j, t.settings, r.machine.system)
		again = t.blankSecrets()
	}
	// Leaving a step out can cost a later one the output or the variable that it reads.
	for now := t.steps; err == nil && t.leaveOut(now); {
		now, err = r.steps(j, t.settings, r.machine.system)
	}
	main, hasTests := t.mainTests()
	switch {
	case err != nil:
		t.obstacle = err.Error()
	case !runsOn(r.machine.system, variant):
		t.obstacle = "it is for " + variant.System
	case hasTests && main.Uses != "":
		t.obstacle = "its tests are run by the action " + main.Uses
	case hasTests && main.leftOut != "":
		t.obstacle = fmt.Sprintf("its tests are in the step %q: %s", text.Fit(main.Name, 50), main.leftOut)
	case len(t.kept()) == 0:
		t.obstacle = cmp.Or(t.unreadAction(), "none of its steps can run here")
	default:
		t.obstacle = r.otherLayout(t.steps)
		t.lacks = r.lacks(t, main)
	}
	return t
}

var fromTheForge = lazyRegexp(`\$\{\{[^}]*\b(secrets|github|vars)\b`)

// blankSecrets gives a local value to the variables that the steps up to the tests take from the forge, and reports whether
// it added one. A secret is empty, as it is for a pull request from a fork.
func (t *trial) blankSecrets() (added bool) {
	last := -1
	for i, s := range t.steps {
		if len(s.tests) > 0 {
			last = i
		}
	}
	for _, s := range t.steps[:last+1] {
		written := s.Env[s.Unset]
		_, done := t.settings.Env[s.Unset]
		isNeeded := len(s.tests) > 0 || builds(s.Script)
		if !done && isNeeded && s.harm == "" && fromTheForge().MatchString(written) && !strings.Contains(written, "matrix.") {
			t.settings.Env[s.Unset] = placeholder().ReplaceAllString(written, "")
			added = true
		}
	}
	return added
}

// leaveOut skips the steps that cannot be kept, as they are read now, and reports whether there was a new one.
func (t *trial) leaveOut(now []step) (added bool) {
	for _, s := range now {
		i := slices.IndexFunc(t.steps, func(first step) bool { return first.Name == s.Name })
		if i < 0 || t.steps[i].leftOut != "" || !s.runs() && s.Problem == "" {
			continue
		}
		if reason := cmp.Or(s.fault(), missing(s, t.steps[:i]), onlyReports(s, t.steps[:i])); reason != "" {
			t.steps[i].leftOut = reason
			t.settings.Skip = append(t.settings.Skip, t.skipName(s))
			added = true
		}
	}
	return added
}

// skipName returns the name under gate.skip that means a step in every combination, and no other step.
func (t *trial) skipName(s step) string {
	if slices.ContainsFunc(t.steps, func(other step) bool { return other.Alias == s.Alias && other.Name != s.Name }) {
		return s.Name
	}
	return s.Alias
}

// forTeammates also skips the steps that run only on the other system and cannot be kept there. The config is shared.
func (r *repository) forTeammates(j *job, t trial) (skipped []LeftOut, skip []string) {
	settings := t.settings
	settings.Skip = slices.Clone(settings.Skip)
	for added := true; added; {
		added = false
		steps, _ := r.steps(j, settings, r.otherSystem()) // the same matrix was read for this system
		for _, s := range steps {
			runsHere := slices.ContainsFunc(t.kept(), func(kept step) bool { return kept.Alias == s.Alias })
			if s.fault() != "" && !runsHere && !slices.Contains(settings.Skip, s.Alias) {
				settings.Skip = append(settings.Skip, s.Alias)
				skipped = append(skipped, LeftOut{s.Alias, "on " + r.otherSystem() + ", " + s.fault()})
				added = true
			}
		}
	}
	return skipped, settings.Skip
}
