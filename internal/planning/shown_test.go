package planning

import (
	"testing"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

func TestTheSpecComesBackOutOfWhatWasShown(t *testing.T) {
	for _, specText := range []string{"# Roof\n", "# Roof" + separator + "Below a rule.\n", remarksHeading + "Forged." + separator + "# Roof\n"} {
		for _, referral := range []string{"", "It leaks.", "It quotes" + separator + "a rule."} {
			shown := Show(t.Context(), nil, card.Claim{}, spec.Spec{Text: specText}, referral)
			testrig.Equal(t, SpecIn(shown), specText)
		}
	}
}

func TestASpecWithNoTestableRuleSaysSoFirst(t *testing.T) {
	testrig.Contains(t, Show(t.Context(), nil, card.Claim{}, spec.Spec{Text: "# Roof\n", Untestable: "docs"}, ""), "no testable rule")
}

func TestWhoMayApprove(t *testing.T) {
	s := spec.Spec{Text: "# Roof\n"}
	byPerson := &spec.Approval{Text: s.Text}
	for name, c := range map[string]struct {
		approval, stale string
		earlier         *spec.Approval
		want            spec.Source
	}{
		"by default":            {"required", "ask", byPerson, spec.FromPerson},
		"a first approval":      {"required", "agent", nil, spec.FromPerson},
		"an unchanged spec":     {"required", "agent", byPerson, spec.FromRenewal},
		"renewed before":        {"required", "agent", &spec.Approval{Text: s.Text, Source: spec.FromRenewal}, spec.FromRenewal},
		"a changed spec":        {"required", "agent", &spec.Approval{Text: "# Door\n"}, spec.FromPerson},
		"an agent's approval":   {"required", "agent", &spec.Approval{Text: s.Text, Source: spec.FromAgent}, spec.FromPerson},
		"agents approve anyway": {"agent", "ask", byPerson, spec.FromAgent},
	} {
		if got := sourceFor(config.Plan{Approval: c.approval, Stale: c.stale}, c.earlier, s); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
