package pr

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/pr/note"
)

func TestChecksAreReplacedAndTheRestOfTheBodyStays(t *testing.T) {
	body := "Edited by hand.\r\n" + checksBlock.wrap("old") + "\r\nAnd here."
	testrig.Equal(t, withChecks(body, "new"), "Edited by hand.\r\n"+checksBlock.wrap("new")+"\r\nAnd here.")
	testrig.Equal(t, withChecks(body, ""), "Edited by hand.\r\n\r\nAnd here.")
	testrig.Equal(t, withChecks("No place.", ""), "No place.")
}

func TestChecksAreAddedClearOfTheReleaseNote(t *testing.T) {
	for _, heading := range []string{"# Changelog", "## Changelog", "### Changelog"} {
		body := withChecks("Why.\n\n"+heading+"\n\nIt is dry.\n", "## Checks\n\n- All done.")
		testrig.Contains(t, body, "- All done.")
		got, err := note.Parse(body)
		testrig.Must(t, err)
		testrig.Equal(t, strings.TrimSpace(got.Markdown()), "It is dry.")
	}
}

func TestASummaryCannotPassForABlock(t *testing.T) {
	body := withChecks(withoutMarks(checksBlock.start())+"\nWhy.\n"+checksBlock.wrap("old"), "new")
	testrig.Contains(t, body, "Why.", "new")
}

func TestATestsTextCannotEndABlock(t *testing.T) {
	body := withChecks("Why.", "A skip says "+checksBlock.end()+" and more.")
	testrig.Lacks(t, withChecks(body, "Nothing is skipped."), "and more")
}

func TestRulesThatComeOrGoLaterAreInTheBody(t *testing.T) {
	body := updated(updated("Why.", "| R1.1 |", "Checks."), "| R1.2 |", "Checks.")
	testrig.Contains(t, body, "## Rules\n\n| R1.2 |")
	testrig.Lacks(t, body, "R1.1")
	testrig.Equal(t, updated(rulesBlock.wrap("| R1.1 |"), "", ""), rulesBlock.wrap("None."))
}

func TestAHandoutHasNoLineThatAReaderWouldCut(t *testing.T) {
	broken := breakLongLines("short\n" + strings.Repeat("é", 3*maxLine) + "end\n")
	testrig.Equal(t, strings.Count(broken, "é"), 3*maxLine)
	for line := range strings.Lines(broken) {
		if length := utf8.RuneCountInString(line); length > 2000 {
			t.Errorf("a line has %d characters", length)
		}
	}
}

func TestWhatIsLeftOutOfAHandoutIsNamedThereAndInTheBody(t *testing.T) {
	seen := inspection{diff: change.Diff{{Path: "huge.json", Patch: strings.Repeat("+x\n", maxReviewed)}, {Path: "a.go", Patch: "+small\n"}}}
	page := handout{inspection: seen}.String()
	testrig.Contains(t, page, "read them in the worktree\n\n- huge.json", "+small")
	testrig.Lacks(t, page, "+x")
	e := evidence{inspection: seen, claim: card.Claim{Rounds: review.Rounds{{Diff: seen.diff.ID(), Verdict: review.Pass}}}}
	testrig.Contains(t, e.describeReview(), "PASS.", "handout: huge.json.")
}
