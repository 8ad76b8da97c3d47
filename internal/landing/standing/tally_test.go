package standing

import (
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestWhichChecksCount(t *testing.T) {
	t.Parallel()
	rules := config.Land{IgnoreChecks: []string{"codecov/*", "test (nightly, [x])", "CI / lint"}}
	passed := func(name string) forge.Check { return forge.Check{Name: name, State: forge.CheckPassed} }
	failed := func(name string) forge.Check { return forge.Check{Name: name, State: forge.CheckFailed} }
	pending := func(name string) forge.Check { return forge.Check{Name: name, State: forge.CheckPending} }
	type checks = []forge.Check
	for name, c := range map[string]struct {
		checks          checks
		failed, pending string
	}{
		"ignored ones":             {checks{passed("ci"), failed("codecov/patch/a"), pending("test (nightly, [x])"), failed("CI / lint (pull_request)")}, "", ""},
		"names that only begin so": {checks{failed("CI / lint more"), pending("my codecov/patch")}, "CI / lint more", "waiting for my codecov/patch"},
		"a required one":           {checks{{Name: "codecov/patch", State: forge.CheckFailed, Required: true}}, "codecov/patch", ""},
		"only ignored ones":        {checks{passed("codecov/patch")}, "", "no checks yet"},
		"the note on GitHub":       {checks{passed("release-note")}, "", "no checks yet, besides slotkit's own release-note"},
		"the note on Gitea": {checks{passed("Release note / release-note (pull_request)")}, "",
			"no checks yet, besides slotkit's own Release note / release-note (pull_request)"},
		"a note with no runner": {checks{passed("ci"), pending("Release note / release-note (pull_request)")}, "", ""},
		"a required note":       {checks{passed("ci"), {Name: "release-note", State: forge.CheckPending, Required: true}}, "", "waiting for release-note"},
		"a red note":            {checks{passed("ci"), failed("release-note")}, "release-note", ""},
	} {
		got := Count(c.checks, rules)
		if Names(got.Failed) != c.failed || got.Pending(true).String() != c.pending {
			t.Errorf("%s: failed %q and pending %q, want %q and %q", name, Names(got.Failed), got.Pending(true), c.failed, c.pending)
		}
	}
	testrig.Equal(t, Count(checks{pending("release-note")}, rules).Pending(false).IsZero(), true)
}
