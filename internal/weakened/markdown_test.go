package weakened_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/weakened"
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	report := weakened.Report{{Path: "# a\n<b>_test.go", Removed: 1, Tests: []string{"fixes #9"}, Skips: []weakened.Skip{{Line: 3, Text: "@Disabled <!--"}}}}
	testrig.Equal(t, report.Markdown(),
		`- Changed # a \<b>\_test.go: 1 line removed or changed, in "fixes issue #9"; 1 skip added: "@`+"\u2060"+`Disabled \<!--" (line 3)`)
}

func TestMarkdownIsBounded(t *testing.T) {
	long := strings.Repeat("x", 5000)
	finding := weakened.Finding{Path: long, NewPath: long, Removed: 50, Tests: slices.Repeat([]string{long}, 50),
		Skips: slices.Repeat([]weakened.Skip{{Line: 1, Text: long}}, 50)}
	shown := slices.Repeat(weakened.Report{finding}, 50).Markdown()
	testrig.Contains(t, shown, "and 45 more;", "50 skips added", "and 47 more\n", "\n- and 30 more")
	if len(shown) > 20_000 {
		t.Fatalf("the list has %d bytes", len(shown))
	}
}

func TestManyFilesDoNotHideASkipOrADeletion(t *testing.T) {
	report := slices.Repeat(weakened.Report{{Path: "testdata/a", Removed: 1}}, 30)
	report = append(report, weakened.Finding{Kind: weakened.NotATest, Path: "y_test.go", NewPath: "y.go"},
		weakened.Finding{Path: "z_test.go", Skips: []weakened.Skip{{Line: 7, Text: "t.Skip()"}}})
	testrig.Equal(t, strings.Split(report.Markdown(), "\n")[:2], []string{
		`- Changed z_test.go: 1 skip added: "t.Skip()" (line 7)`,
		"- Renamed y_test.go to y.go, which is no longer a test",
	})
}
