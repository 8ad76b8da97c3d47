package pr

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/pr/note"
)

const generated = "## Gate\n\n| Step | Result | Time |\n|---|---|---|\n| go\\_test | passed | 1s |\n\n## Rules\n\n" +
	"<!-- slotkit:rules -->\n\n| Rule | Test |\n|---|---|\n| R1.1 | a |\n\n<!-- slotkit:end -->\n\n" +
	"<!-- slotkit:checks -->\n\n## Checks\n\n- **Review:** PASS.\n\n<!-- slotkit:end -->\n\nCloses #7\n\n## Changelog\n\n"

func TestAMergesMessageIsPlainText(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ body, want string }{
		"the built-in body":    {"Adds `--csv`.\n\n" + generated + "Reports can be saved.", "Adds `--csv`.\n\nRelease note: Reports can be saved.\n\nCloses #7"},
		"no summary or note":   {generated + "None", "Closes #7"},
		"a gate without steps": {"Done.\n\n## Gate\n\n" + noSteps + "\n\nCloses #7\n\n## Changelog\n\nNone", "Done.\n\nCloses #7"},
		"escapes": {note.Inert("Returns a Vec<T>, not `\\d<T>`.\n\n```\nre = \"\\.\"\n\n\n| a |\n|---|\n```") + "\n\n" + generated + `A \*star\*.`,
			"Returns a Vec<T>, not `\\d<T>`.\n\n```\nre = \"\\.\"\n\n\n| a |\n|---|\n```\n\nRelease note: A *star*.\n\nCloses #7"},
		"a summary with headings and a table": {"# Why\n## In short\nSpeed:\n\na | b\n:-|-:\n1 | 2\n\nHow\n---\n- one\n- two\n\n" + generated + "None",
			"Why\n\nIn short\n\nSpeed:\n\nHow\n\n- one\n- two\n\nCloses #7"},
		"a template of the user's, edited in a browser": {
			"## Changelog\r\n### Fixed\r\nA crash.\r\n## What\r\n<!-- Say what. -->\r\nThis.\r\n## Screenshots\r\n\r\nCloses #7\r\n",
			"What\n\nThis.\n\nRelease note: Fixed\n\nA crash.\n\nCloses #7"},
		"a note after a label": {"Done.\n\n**Release notes:** Faster.\n\nMore.", "Done.\n\nMore.\n\nRelease note: Faster.\n\nCloses #7"},
		"a note in a fence":    {"Done.\n\n```release-note\nFaster.\n```\nMore.", "Done.\n\nMore.\n\nRelease note: Faster.\n\nCloses #7"},
		"other cards":          {"Fixes \\#9.\n\n" + generated + "Fixes\u2060 #8.", "Fixes issue #9.\n\nRelease note: Fixes issue #8.\n\nCloses #7"},
		"control characters":   {"A\x1b[2J\x00b", "A\uFFFD[2J\uFFFDb\n\nCloses #7"},
	} {
		if _, got := mergeMessage(forge.Pull{Body: c.body}, 7, nil); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", name, got, c.want)
		}
	}
}

func TestASquashKeepsItsTrailersAndAuthors(t *testing.T) {
	t.Parallel()
	dir := testrig.New(t).Init("repo")
	base := dir.Commit("Earlier\n\nReviewed-by: Not This <base@example.test>")
	dir.Git("commit", "-q", "--allow-empty", "--author", "slotkit <"+git.OwnEmail+">", "-m", "Plan card 7")
	dir.Commit("One\n\nNot a trailer: this is prose\nof two lines.\n\nSigned-off-by: Test <test@example.test>\nTicket: AB-1\n  and AB-2")
	head := dir.Commit("Two\n\nsigned-off-by: Test <test@example.test>\nFixes: #9")
	repo, err := git.Open(t.Context(), dir.Root)
	testrig.Must(t, err)
	trailers, err := landing.SquashedTrailers(t.Context(), repo, base, head)
	testrig.Must(t, err)

	pull := forge.Pull{Number: 3, Title: "Fix #9\nnow", Body: "Done.\n\nCo-authored-by: Model <model@example.test>\n\n" + generated + "None"}
	subject, body := mergeMessage(pull, 7, trailers)
	testrig.Equal(t, subject, "Fix issue #9 now (#3)")
	want := "Co-authored-by: Model <model@example.test>\nSigned-off-by: Test <test@example.test>\nTicket: AB-1 and AB-2\nFixes: issue #9"
	testrig.Equal(t, body, "Done.\n\nCloses #7\n\n"+want)

	dir.Git("commit", "-q", "--allow-empty", "--author", "Other <other@example.test>", "-m", "Three")
	trailers, err = landing.SquashedTrailers(t.Context(), repo, base, "HEAD")
	testrig.Must(t, err)
	testrig.Contains(t, strings.Join(trailers, "\n"), "Co-authored-by: Test <test@example.test>\nCo-authored-by: Other <other@example.test>")
}

func TestAFlattenedBranchKeepsEveryCommitsTrailers(t *testing.T) {
	t.Parallel()
	dir := testrig.New(t).Init("repo")
	base := dir.Commit("Earlier")
	dir.Commit("One\n\n---\nBelow a rule.\n\nTicket: AB-1\nSigned-off-by: Test <test@example.test>")
	dir.Git("commit", "-q", "--allow-empty", "--author", "Other <other@example.test>", "-m", "Two\n\nTicket: AB-2\nSigned-off-by: Test <test@example.test>")
	repo, err := git.Open(t.Context(), dir.Root)
	testrig.Must(t, err)
	message, err := landing.FlatMessage(t.Context(), repo, base, "HEAD")
	testrig.Must(t, err)
	testrig.Contains(t, message, "One\n\n---\nBelow a rule.")
	dir.Commit(message)
	testrig.Equal(t, strings.Split(dir.Git("log", "-1", "--format=%(trailers)"), "\n"), []string{
		"Ticket: AB-2", "Signed-off-by: Test <test@example.test>", "Ticket: AB-1",
		"Co-authored-by: Test <test@example.test>", "Co-authored-by: Other <other@example.test>",
	})
}
