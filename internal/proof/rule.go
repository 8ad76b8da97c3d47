package proof

import (
	"regexp"
	"sync"

	"github.com/slotkit/slotkit/spec"
)

// The markers are whole phrases, so that an aside such as "(keeps the file open)" exempts no rule.
var (
	keepsMarker = sync.OnceValue(func() *regexp.Regexp {
		const existing = `(?:existing|current|old|today['’]s) behaviou?r`
		return regexp.MustCompile(`(?i)\( ?(?:keeps|(?:keeps?|preserves?) (?:the )?(?:` + existing + `|behaviou?r)|existing behaviou?r)\.? ?\)`)
	})
	pooledMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\( ?pooled(?: step| test)? ?\)`) })
)

// rule is a spec's rule, as a proof sees it.
type rule struct {
	id        string
	tests     []test // those that cite it and can run without the change
	exemption string // why none of them has to fail, for the rule table
}

// test is a test in a file. Its Name is "" if unknown.
type test struct{ File, Name string }

func newRule(cited spec.CitedRule, globs []string) rule {
	r := rule{id: cited.ID}
	for _, citation := range cited.Tests {
		if isSeparable(citation.File, globs) {
			r.tests = append(r.tests, test{File: citation.File, Name: citation.Test})
		}
	}
	switch {
	case keepsMarker().MatchString(cited.Text):
		r.exemption = "need not fail: keeps existing behaviour"
	case pooledMarker().MatchString(cited.Text):
		r.exemption = "not shown: its test runs in a pooled step"
	case len(cited.Tests) == 0:
		r.exemption = "not shown: no test cites it"
	case len(r.tests) == 0:
		r.exemption = "not shown: its test cannot be separated from the code"
	}
	return r
}
