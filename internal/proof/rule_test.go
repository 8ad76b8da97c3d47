package proof

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/spec"
)

func TestMarkers(t *testing.T) {
	for text, want := range map[string]string{
		"It loads. (keeps)":                     "keeps",
		"(Keeps) It loads.":                     "keeps",
		"It loads `(keeps)`.":                   "keeps",
		"It loads (keeps existing behaviour).":  "keeps",
		"It loads (keeps the current behavior)": "keeps",
		"It loads (existing behavior).":         "keeps",
		"It loads. (pooled)":                    "pooled",
		"It keeps existing behaviour.":          "",
		"It loads (keeps the file open).":       "",
		"It loads (unlike existing behaviour).": "",
		"It connects (pooled connections).":     "",
	} {
		cited := spec.CitedRule{Rule: spec.Rule{ID: "R1.1", Text: text}, Tests: []spec.Citation{{File: "a_test.go"}}}
		if got := newRule(cited, nil).exemption; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q is exempt as %q, want %q", text, got, want)
		}
	}
}

func TestOneSeparableTestIsEnoughToAskForAProof(t *testing.T) {
	cited := spec.CitedRule{Tests: []spec.Citation{{File: "src/lib.rs"}, {File: "tests/cart.rs"}}}
	if r := newRule(cited, nil); r.exemption != "" || len(r.tests) != 1 {
		t.Errorf("got %+v", r)
	}
}
