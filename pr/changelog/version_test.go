package changelog_test

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/pr/changelog"
)

func TestVersionFlag(t *testing.T) {
	p := newProject(t)
	p.merge("One", "## Changelog\nOne")
	testrig.Contains(t, p.Slotkit("changelog", "--version", "v1.2.0"), "## [1.2.0] - 2", "- One (#1)")
	testrig.Contains(t, p.Slotkit("changelog", "--version=v1.2.0", "--json"), `"until":"","version":"v1.2.0"`)
	p.With("GIT_COMMITTER_DATE=2031-02-03T12:00:00Z").Git("tag", "-am", "Candidate", "rc1", "origin/main")
	testrig.Contains(t, p.Slotkit("changelog", "--until", "rc1", "--version", "2.0"), "## [2.0] - 2031-02-03\n")
	for _, name := range []string{"", " ", "1\n2", "1\r"} {
		p.Refused(2, "--version needs a name on one line", "changelog", "--version", name)
	}
	testrig.Contains(t, p.Slotkit("--version"), "slotkit ")
}

func TestNamedRelease(t *testing.T) {
	today := time.Date(2030, 4, 5, 0, 0, 0, 0, time.UTC)
	open := changelog.Release{Compare: "https://f.test/compare/v1...main"}
	testrig.Equal(t, open.Named("v1.2.0", today).Markdown(), "## [1.2.0] - 2030-04-05\n\n[1.2.0]: https://f.test/compare/v1...v1.2.0\n")
	testrig.Equal(t, open.Named("a] <b>", today).Markdown(),
		"## [a\\] \\<b>] - 2030-04-05\n\n[a\\] \\<b>]: https://f.test/compare/v1...a%5D%20%3Cb%3E\n")
	tagged := changelog.Release{Until: "rc1", Date: "2029-01-02", Compare: "https://f.test/compare/v1...rc1"}
	testrig.Equal(t, tagged.Named("v2", today).Markdown(), "## [2] - 2029-01-02\n\n[2]: https://f.test/compare/v1...rc1\n")
}
