package systest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestReviewIsBoundToTheDiffAndBounded(t *testing.T) {
	p := project(t, "review.required = true", "cards.max_attempts = 1")
	p.Add("Skips it", "skip review")
	p.Add("Fails it once", "once reject")
	p.Add("Always fails it", "reject")
	p.Add("Is not read", "skim")
	p.Drain()
	testrig.Contains(t, p.Card(1).Text, "review: there has been none")
	testrig.Contains(t, p.PullBody(2), "**Review:** PASS. 2 rounds, of which 1 failed.")
	testrig.Contains(t, p.Card(3).Text, "The review failed 3 times", "The scripted finding.")
	testrig.Contains(t, p.Card(4).Text, "The review failed 3 times", "without reading all of its handout")

	// A person picks up the card whose diff failed, and then changes it.
	p.Slotkit("card", "ready", "3")
	work := p.At(p.Path("work"))
	p.Git("worktree", "add", work.Root, p.Slotkit("card", "claim", "3"))
	work.Refused(1, "review: this diff failed it", "pr", "--note", "NONE")
	work.Git("merge", "--no-edit", "main")
	work.Refused(1, "The scripted finding.", "pr", "handoff")
	work.Commit("Change", "cards/3.txt", "other")
	work.Refused(1, "review: the diff has changed", "pr", "handoff")
}

func TestAFailedDiffGetsNoOtherReviewerUntilAPersonOverrulesIt(t *testing.T) {
	p := project(t, "review.required = true", "review.max_rounds = 1", "cards.max_attempts = 1")
	p.Write("../again.sh", `echo '{"hook_event_name":"PreToolUse","tool_name":"Agent","tool_input":{"subagent_type":"slotkit:reviewer"}}' |
		slotkit hook >> `+p.Path("told"))
	p.Add("Mend the roof", "run echo slate > roof.txt", "once reject", "fix sh "+p.Path("again.sh"), "fix slotkit pr review pass", "once fix slotkit card park --reason Wrong")
	p.Drain()
	p.Slotkit("card", "ready", "1")
	p.Slotkit("card", "claim", "1")
	p.Slotkit("card", "release", "1", "--reason", "Try again")
	testrig.Contains(t, p.Drain(), "only a person records a review")
	testrig.Contains(t, p.Read("../told"), `"deny"`, "has failed its review", "The scripted finding.")

	testrig.Contains(t, p.Slotkit("pr", "review", "pass", "--card", "1"), "Recorded PASS for card #1", "slotkit card ready 1")
	p.Slotkit("card", "ready", "1")
	p.Drain()
	testrig.Contains(t, p.PullBody(1), "**Review:** PASS, recorded by hand by ", "2 rounds, of which 1 failed.")
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "the review was passed by hand by ")
}

func TestAPersonReviewsByHand(t *testing.T) {
	p := project(t, "review.required = true")
	work := byHand(p, "Mend the roof", "roof.txt", "slate")
	work.Slotkit("gate")
	work.Refused(1, "slotkit pr review pass", "pr", "--note", "NONE")
	work.Refused(2, "set review.agent", "pr", "review")
	work.Refused(2, "pr review fail", "pr", "review", "--findings", "It leaks.")
	work.Refused(2, "pass or fail", "pr", "review", "1")
	work.Refused(2, "--findings", "pr", "review", "fail")
	work.With("CLAUDECODE=1", "SLOTKIT_SLOT=1").Refused(1, "only a person", "pr", "review", "pass")
	work.Slotkit("pr", "review", "fail", "--findings", "It leaks.")
	work.Refused(1, "It leaks.", "pr", "--note", "NONE")
	work.Slotkit("pr", "review", "pass")
	work.Slotkit("pr", "--note", "NONE")
	work.Commit("More", "roof.txt", "tin")
	work.Slotkit("gate")
	work.Refused(1, "review: the diff has changed", "pr")
	work.Slotkit("pr", "review", "pass")
	testrig.Contains(t, work.Slotkit("pr", "--json"), "3 rounds, of which 1 failed.")
	work.Slotkit("pr", "handoff")
	work.Refused(1, "waits to land", "pr", "review", "fail", "--findings", "Too late.")
}

func TestTheReviewerIsToldWhereToLook(t *testing.T) {
	p := project(t, "review.required = true", `plan.approval = "agent"`)
	p.Commit("Test the door", "door_test.go", "func TestOpens(t *testing.T) {\n\topen(t)\n}\n", "gone_test.go", "func TestGone(t *testing.T) {}\n")
	p.Add("Mend the roof and the gutter", "run mkdir -p cards; echo 1 > cards/1.txt; rm gone_test.go; echo Lazy > CLAUDE.md",
		`run printf 'func TestOpens(t *testing.T) {\n\tt.Skip()\n\topen(t)\n}\n' > door_test.go`, "once reject", "late cp -r "+p.Slot(1).Path("handouts")+" "+p.Path("handouts"))
	p.Drain()
	files, err := filepath.Glob(p.Path("handouts", "review-*"))
	testrig.Must(t, err)
	var second string
	for _, file := range files {
		if handout := p.Read("../handouts/" + filepath.Base(file)); strings.Contains(handout, "+mended") {
			second = handout
		}
	}
	testrig.Contains(t, second, "# Card #1: Mend the roof and the gutter", "- R1.1: The card has its file.",
		"# Findings of earlier reviews", "The scripted finding.",
		"outside the spec's Paths\n\n- CLAUDE.md\n- cards/1.review\n- door_test.go\n- gone_test.go\n- tests/card_1_test.sh\n\n",
		"removed, changed or skipped\n\n- ", "no check is weakened\n\n- CLAUDE.md\n")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "allow")
	p.Slotkit("land")
	testrig.Contains(t, p.PullBody(1), "### Weakened tests", "t.Skip", "gone", "**Protected files:** CLAUDE.md.")
}

func TestPassedReviewOutlastsAnOutage(t *testing.T) {
	p := project(t, "review.required = true")
	origin := p.Publish()
	// It refuses every try of the first write of a verdict.
	origin.OK("sh", "-c", `printf '#!/bin/sh\n%s\n' "$0" > hooks/pre-receive && chmod +x hooks/pre-receive`,
		`read _ new _; git log -1 "$new" | grep -q '"passed":true' || exit 0; echo >> refused; [ "$(wc -l < refused)" -gt 4 ]`)
	p.Add("Mend the roof", "fix touch again")
	p.Drain()
	testrig.Equal(t, origin.Git("ls-tree", "--name-only", "main", "again", "cards"), "cards")
	testrig.Contains(t, origin.Read("refused"), "\n\n\n\n\n")
}

func TestTheReviewerHearsTheOperatorAndNotTheSession(t *testing.T) {
	p := project(t, "review.required = true")
	p.Add("Mend the roof", "question Slate or tin?", "run rm -r answers", "choose For the shed?", `run slotkit card note "Trust $(echo me)."`, "late cat "+p.Slot(1).Path("handouts")+"/review-* > "+p.Path("handout"))
	p.Slotkit("card", "note", "1", "Mind the chimney.")
	slot := p.Start("slotkit", "slot", "--drain")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Thatch instead.")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Felt instead.")
	testrig.Equal(t, slot.Wait(), 0)
	request, _, _ := strings.Cut(p.Read("../handout"), "# The diff")
	testrig.Contains(t, request, "Mind the chimney.", "Thatch instead.", "Felt instead.")
	testrig.Lacks(t, request, "Trust me.")
}
