package spec_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

const reason = "Only the README changes."

// withRules returns a spec whose Rules section starts on line 2.
func withRules(rules string) string { return "## Rules\n" + rules + "\n\n## Paths\n- README.md\n" }

func TestNoTestableRuleAsPeopleWriteIt(t *testing.T) {
	for name, rules := range map[string]string{
		"plain":             "No testable rule: Only the README changes.",
		"list item":         "- No testable rule: Only the README changes.",
		"bold label":        "- **No testable rule:** Only the README changes.",
		"colon after bold":  "**No testable rules**: Only the README changes.",
		"all bold":          "**No testable rule: Only the README changes.**",
		"code":              "`No testable rule: Only the README changes.`",
		"hyphen":            "no testable rules - Only the README changes.",
		"dash":              "NO TESTABLE RULE—Only the README changes.",
		"full stop":         "_No testable rule._ Only the README changes.",
		"because":           "There are no testable rules because Only the README changes.",
		"none":              "None. No testable rule for this change: Only the README changes.",
		"quote":             "> No testable rule: Only the README changes.",
		"wrapped":           "- No testable rule: Only\nthe README\n  changes.\n\nThat is all.",
		"next paragraph":    "### No testable rule\n\nOnly the README changes.",
		"list below":        "No testable rule:\n- Only the README changes.",
		"nested list":       "- No testable rule:\n  - Only the README changes.",
		"the template's id": "- R12.1: No testable rule: Only the README changes.",
	} {
		t.Run(name, func(t *testing.T) {
			s := parse(t, withRules(rules))
			testrig.Equal(t, s.Untestable, reason)
			testrig.Equal(t, len(s.Rules), 0)
			testrig.Must(t, s.Matches(withRules("No testable rule: "+reason)))
		})
	}
	testrig.Equal(t, parse(t, withRules("No testable rule:`a.md` is for `b`")).Untestable, "`a.md` is for `b`")
	testrig.Equal(t, parse(t, withRules("No testable rule (docs only)")).Untestable, "(docs only)")
}

func TestARuleMayMentionNoTestableRule(t *testing.T) {
	for _, rules := range []string{
		"- R12.1: No testable rule is left uncited.",
		"- R12.1: A spec may say\n  no testable rule: and why.",
		"- R12.1: It accepts:\n  - No testable rule: docs",
		"- R12.1: x\n\n```\nNo testable rule: docs\n```\n<!-- No testable rule: docs -->",
		"- R12.1: x\n## Plan\nNo testable rule: for the docs, that is.",
	} {
		s := parse(t, withRules(rules))
		testrig.Equal(t, s.Untestable, "")
		testrig.Equal(t, len(s.Rules), 1)
		testrig.Must(t, s.Matches(s.Text))
	}
}

func TestNoTestableRuleNeedsAReasonAndStandsAlone(t *testing.T) {
	const noReason = ":2: the spec does not say why it has no testable rule: give the reason"
	for rules, want := range map[string]string{
		"No testable rule":                             noReason,
		"- **No testable rules.**":                     noReason,
		"No testable rule: ...":                        noReason,
		"No testable rule: <why>":                      noReason,
		"No testable rule: TODO: say why":              noReason,
		"No testable rule: docs\n- R12.1: It is fast.": ":2: the spec says that it has no testable rule, but line 3 lists a rule: remove one",
		"- R12.1: It is fast.\nNo testable rule: docs": ":3: the spec says that it has no testable rule, but line 2 lists a rule",
		"- No testable rule: docs\n- It is fast.":      ":2: the spec says that it has no testable rule, but line 3 lists a rule",
		"- No testable rule: a\n- No testable rule: b": ":3: line 2 already says",
		"None.": "or, if no test could check the change, write `No testable rule: <why>`",
	} {
		_, err := spec.Parse(specPath, withRules(rules), 12)
		refused(t, err, want)
	}
}

func TestTheTemplateOffersNoTestableRule(t *testing.T) {
	_, draft, err := spec.Draft(t.TempDir(), forge.Card{Number: 12, Title: "Typo"})
	testrig.Must(t, err)
	testrig.Contains(t, draft, "No testable rule: <why>")
	const rule = "- R12.1: TODO: one statement that a test can check"
	draft = strings.NewReplacer("TODO: the", "The", "TODO: a file, folder or glob that the change touches", "README.md").Replace(draft)

	_, err = spec.Parse(specPath, draft, 12)
	refused(t, err, "the template is not filled in")
	_, err = spec.Parse(specPath, strings.Replace(draft, rule, "", 1), 12)
	refused(t, err, "the spec has no rules")
	testrig.Equal(t, parse(t, strings.Replace(draft, rule, "No testable rule: "+reason, 1)).Untestable, reason)
}

func TestAPlanMustAgreeThatThereIsNoTestableRule(t *testing.T) {
	s := parse(t, withRules("No testable rule: "+reason))
	testrig.Must(t, s.Matches("I will fix the typo.\n\n**No testable rule:** "+reason))
	refused(t, s.Matches("Trust me."), "`No testable rule` is missing from the plan: "+reason)
	refused(t, s.Matches(withRules("No testable rule: it is hard.")), `is "it is hard." in the plan`)
	refused(t, s.Matches(s.Text+"## More\n- R12.1: It is fast."), "only the plan has: R12.1 It is fast.")
	refused(t, parse(t, sample).Matches(s.Text), "R12.1 is missing", "only the plan has: `No testable rule`")
}

func TestCitationsGiveTheReasonForNoTestableRule(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo")
	content := withRules("No testable rule: " + reason)
	c := cite(t, r, "", content)
	testrig.Must(t, c.Err())
	testrig.Equal(t, c.String(), "No testable rule: "+reason)
	encoded, err := json.Marshal(c)
	testrig.Must(t, err)
	testrig.Contains(t, string(encoded), `"rules":[]`, `"untestable":"`+reason+`"`)

	r.Write("a_test.go", "// R12.1\n")
	refused(t, cite(t, r, "", content).Err(), "a_test.go:1 cites R12.1, an unknown id")
}
