package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// Result is what a proof showed. Its texts are plain, and can hold a step's name: escape them for Markdown.
type Result struct {
	summary string
	rules   map[string]string
	refusal error
}

// Err returns why the pull request is refused and what fixes that, or nil.
func (r Result) Err() error { return r.refusal }

// Rule returns the text for a rule in the rule table, or "" for an unknown id.
func (r Result) Rule(id string) string { return r.rules[id] }

// String describes the result in one line.
func (r Result) String() string { return r.summary }

// judge words a finding, and decides whether it refuses.
func (t trial) judge(found finding) Result {
	result := Result{summary: t.summarize(found), rules: map[string]string{}, refusal: t.refusal(found)}
	for _, r := range t.rules {
		result.rules[r.id] = t.describeRule(r, found)
	}
	return result
}

func (t trial) summarize(found finding) string {
	switch found.Outcome {
	case notRun:
		return "The tests have not been run without the change."
	case passed:
		return "The gate passes without the change."
	case unchanged:
		return "No test can fail without the change, since it touches no test file."
	case failed:
		return fmt.Sprintf("Without the change, the step %q fails%s.", text.Line(found.Step), t.failureDetail(found))
	}
	return "That a test fails without the change is not shown: " + t.whyNotShown(found) + "."
}

func (t trial) failureDetail(found finding) string {
	switch {
	case !found.NamesTests:
		return " as a whole; none of the card's tests was seen to fail"
	case len(t.rules) == 0:
		return " in the card's tests"
	case len(found.RulesByTest) == 0 && len(found.RulesByFile) > 0:
		return ", and names a test file of the card that fails as a whole"
	}
	return fmt.Sprintf(", and names a failing test for %d of %s", len(found.RulesByTest), text.Count(len(t.rules), "rule"))
}

func (t trial) whyNotShown(found finding) string {
	step := text.Line(found.Step)
	switch {
	case found.Outcome == noSteps && t.hasPooledSteps:
		return "the base's gate runs only pooled steps"
	case found.Outcome == noSteps:
		return "the base's gate runs no step"
	case found.Outcome == redBase:
		return fmt.Sprintf("the step %q fails on the plain base", step)
	case found.Outcome == timedOut:
		return fmt.Sprintf("the step %q timed out", step)
	case found.Outcome == killed:
		return fmt.Sprintf("the step %q was killed", step)
	case found.Outcome == unprepared:
		return "the scratch worktree could not be prepared"
	case t.Citations == nil:
		return "it has no test file that can be separated from the code"
	case len(t.rules) == 0:
		return "the spec has no testable rule"
	}
	return "every rule keeps existing behaviour or has no test that can run without it"
}

func (t trial) describeRule(r rule, found finding) string {
	switch {
	case r.exemption != "":
		return r.exemption
	case t.restsOnOldTests(r, found):
		return "not shown: its tests are already on the base"
	case found.Outcome == notRun:
		return "not run yet"
	case found.Outcome == passed:
		return "does not fail without the change"
	case found.Outcome != failed:
		return "not shown: " + t.whyNotShown(found)
	case slices.Contains(found.RulesByTest, r.id):
		return "fails without the change"
	case slices.Contains(found.RulesByFile, r.id):
		return "its test file fails as a whole"
	case found.NamesTests:
		return "not shown: only other tests were seen to fail"
	}
	return fmt.Sprintf("not shown for this rule: the step %q fails as a whole", text.Line(found.Step))
}

// restsOnOldTests reports whether a rule's tests are all in files that the card leaves as they are, and were not seen to
// fail. Such a test can still fail, through a changed fixture or helper.
func (t trial) restsOnOldTests(r rule, found finding) bool {
	if r.exemption != "" || found.Outcome != failed && found.Outcome != unchanged {
		return false
	}
	if slices.Contains(found.RulesByTest, r.id) || slices.Contains(found.RulesByFile, r.id) {
		return false
	}
	written := t.writtenFiles()
	return !slices.ContainsFunc(r.tests, func(cited test) bool { return slices.Contains(written, cited.File) })
}

func (t trial) refusal(found finding) error {
	if found.Outcome == notRun {
		return fmt.Errorf("the tests have not been run without the change: run `%s pr`", invoked.Name())
	}
	if found.Outcome == passed {
		return fmt.Errorf("no test fails without the change, since the gate passes on the base plus only the card's test files: %s", t.fixes())
	}
	var ids []string
	for _, r := range t.rules {
		if t.restsOnOldTests(r, found) {
			ids = append(ids, r.id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return fmt.Errorf("the tests that cite %s are already on the base, and were not seen to fail without the change: %s",
		strings.Join(ids, ", "), t.fixes())
}

func (t trial) fixes() string {
	fixes := []string{"write a test that fails without the change"}
	where := "in the spec"
	if t.Citations == nil {
		where = "in a spec from `" + invoked.Name() + " plan new`"
	}
	fixes = append(fixes, "mark a rule that keeps existing behaviour with `(keeps)` "+where)
	if t.hasPooledSteps {
		fixes = append(fixes, "mark a rule whose test runs only in a pooled step with `(pooled)`")
	}
	fixes = append(fixes, "if nothing can be tested, say `No testable rule: why` in place of the rules")
	return strings.Join(fixes, "; or ")
}
