package spec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/text"
)

// Matches reports how the rules in a plan differ from the spec's. The words must be the same, apart from layout, bold
// type and code marks. For a spec with no testable rule, the plan must give the same reason.
//
// Deprecated: an approval is of the spec's whole text. Use [Approval.Covers].
func (s Spec) Matches(plan string) error {
	plan, err := text.Read(strings.NewReader(plan), "the plan", 4*MaxSize)
	if err != nil {
		return err
	}
	rules := s.Rules
	if s.Untestable != "" {
		rules = []Rule{{untestableID, s.Untestable}}
	}
	doc := outline(plan)
	lines, _ := rulesSection(doc)
	stated := statements(lines)
	// Outside a Rules section, a plan also has steps, and may go on to say how each rule is tested.
	for _, other := range statements(doc.Lines) {
		counts := strings.HasPrefix(other.ID, idPrefix(s.Card)) || isUntestable(other) && s.Untestable != ""
		if counts && !slices.ContainsFunc(stated, func(st statement) bool { return st.ID == other.ID }) {
			stated = append(stated, other)
		}
	}
	var differences []string
	for _, rule := range rules {
		if !slices.ContainsFunc(stated, func(st statement) bool { return st.ID == rule.ID }) {
			differences = append(differences, fmt.Sprintf("%s is missing from the plan: %s", rule.ID, rule.Text))
		}
	}
	for _, st := range stated {
		if i := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == st.ID }); i < 0 {
			differences = append(differences, "only the plan has: "+strings.TrimSpace(st.ID+" "+st.Text))
		} else if wording(st.Text) != wording(rules[i].Text) {
			differences = append(differences, fmt.Sprintf("%s is %q in the plan, but %q in the spec", st.ID, st.Text, rules[i].Text))
		}
	}
	if len(differences) == 0 {
		return nil
	}
	return errors.New("the plan does not state the rules of " + s.Path + "; copy its Rules section into the plan, or change the spec:\n  " +
		strings.Join(differences, "\n  "))
}

var bold = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B\*\*\b|\b\.?\*\*(?:$|[ ,.;:])`) })

func wording(rule string) string {
	plain := bold().ReplaceAllStringFunc(strings.ReplaceAll(rule, "`", ""), func(mark string) string { return strings.ReplaceAll(mark, "**", "") })
	return strings.TrimSuffix(plain, ".")
}
