package systest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// byHand claims a new card as a person, and commits path and content pairs on its branch, in a worktree of its own.
func byHand(p slottest.Project, title string, files ...string) *testrig.Repo {
	p.T.Helper()
	number := p.Slotkit("card", "add", title, "--label", "area:roof", "--label", "bug")
	work := p.At(p.Path("work" + number))
	p.Git("worktree", "add", "-b", p.Slotkit("card", "claim", number), work.Root, "main")
	work.Commit("Work on "+title, files...)
	return work
}

func handOff(work *testrig.Repo) {
	work.T.Helper()
	work.Slotkit("gate")
	work.Slotkit("pr", "--note", "NONE")
	work.Slotkit("pr", "handoff")
}

func TestPRRefusesEachMissingStep(t *testing.T) {
	p := project(t)
	work := byHand(p, "Mend the roof", "roof.txt", "slate")
	open := []string{"pr", "--title", "Slate", "--summary", "Fixes #9.\n\n## Changelog\nNot this.", "--note", "The roof is dry."}
	work.Refused(1, "gate: this tree has no receipt", open...)
	work.Slotkit("gate")
	work.Refused(1, "note: the release note is empty", "pr", "--title", "Slate")
	work.Refused(1, "has no pull request", "pr", "wait")
	work.Refused(1, "has no pull request", "pr", "handoff")
	work.Write("loose.txt", "")
	work.Refused(1, "uncommitted changes to 1 file, such as loose.txt", open...)
	work.Commit("More")
	work.Refused(1, "no receipt", open...)
	work.Slotkit("gate")
	work.Refused(1, "shorten the summary", "pr", "--note", "NONE", "--summary", strings.Repeat("a", 70000))
	work.Refused(2, "not both", "pr", "--note", "NONE", "--note-file", "-")

	body := work.Slotkit(append(open, "--dry-run")...)
	testrig.Contains(t, body, "| check | passed |", "Closes #1\n\n## Changelog\n\nThe roof is dry.")
	testrig.Lacks(t, body, "Fixes #9")
	testrig.Equal(t, p.Card(1).PR, 0)
	testrig.Contains(t, work.Slotkit(append(open, "--json")...), `"created":true`, `"labels":["area:roof"]`)

	work.Commit("Yet more", "roof.txt", "Welsh slate")
	work.Slotkit("gate")
	work.Refused(1, "lacks your latest commit", "pr", "handoff")
	testrig.Contains(t, work.Slotkit("pr", "--summary", "Another.", "--note", "Another."), "whose body stays")
	testrig.Contains(t, work.Slotkit("pr", "wait"), "green")
	work.Slotkit("pr", "handoff")
	work.Slotkit("pr", "handoff")
	work.Refused(3, "handed-off", "pr")
	testrig.Equal(t, p.Slotkit("land"), "#1 landed")
	testrig.Equal(t, p.Git("log", "-1", "--format=%B"), "Slate (#1)\n\nFixes issue #9.\n\nAbout the Changelog\n\nNot this.\n\nRelease note: The roof is dry.\n\nCloses #1")
	testrig.Equal(t, strings.TrimSpace(p.PullBody(1)), body)
	testrig.Equal(t, p.Read("roof.txt"), "Welsh slate")
}

func TestPRClaimsAFreeCardForAPerson(t *testing.T) {
	p := project(t, `base = "main"`)
	p.Add("Mend the roof")
	p.Slotkit("gate")
	p.Refused(1, "no commit that the base lacks", "pr", "--card", "#1", "--note", "NONE")
	testrig.Equal(t, p.Card(1).State, "ready")
	p.Git("switch", "-c", "mine")
	p.Commit("Work", "roof.txt", "slate")
	p.Slotkit("gate")
	p.Refused(2, "card's number", "pr", "--note", "NONE")
	p.Refused(3, "card #1 is not claimed", "pr", "handoff", "--card", "1")
	p.Slotkit("pr", "--card", "#1", "--note", "NONE")
	p.Slotkit("pr", "handoff", "--card", "1")
	p.Slotkit("land")
	testrig.Equal(t, p.Git("show", "main:roof.txt"), "slate")
}

func TestRevokedHolderCannotPush(t *testing.T) {
	p := project(t)
	p.Publish()
	work := byHand(p, "Mend the roof", "roof.txt", "slate")
	work.Slotkit("gate")
	other := p.Clone("other")
	other.Slotkit("card", "revoke", "1")
	other.Slotkit("card", "claim", "1")
	work.Refused(3, "holds card #1", "pr", "--note", "NONE")
	testrig.Equal(t, p.Git("ls-remote", "origin", "refs/heads/card/*"), "")
}

func TestRepositoryOverridesTheBody(t *testing.T) {
	p := project(t, `pr.template = "body.md"`)
	work := byHand(p, "Mend the roof", "roof.txt", "slate")
	work.Slotkit("gate")
	try := []string{"pr", "--summary", "why", "--note", "Dry.", "--dry-run"}
	work.Refused(2, "pr.template", try...)
	p.Write("body.md", "{{ .Summary }}")
	work.Refused(2, "loses the release note", try...)
	p.Write("body.md", "\ufeff{{ .Summary | upper }}\r\n\r\n## Changelog\r\n\r\n{{ .Changelog }}\r\n")
	testrig.Equal(t, work.Slotkit(try...), "WHY\n\n## Changelog\n\nDry.")
}

func TestExemptLabelLetsACardGoWithoutAPlan(t *testing.T) {
	p := project(t, `plan.approval = "required"`, `plan.exempt_label = "tiny"`, "gate.step = []")
	work := byHand(p, "Mend the roof", "roof.txt", "slate")
	work.Slotkit("gate")
	p.Slotkit("card", "edit", "1", "--label", "plan:skip")
	work.Refused(1, "plan: ", "pr", "--note", "NONE")
	p.Slotkit("card", "edit", "1", "--label", "tiny")
	testrig.Contains(t, work.Slotkit("pr", "--note", "NONE"), "pull request #")
}

func TestPlanMustBeApprovedUnchangedAndCited(t *testing.T) {
	const path, spec = "docs/changes/1-roof.md", "# Roof\n\n## Rules\n\n- R1.1: It is slate.\n\n## Paths\n\n- roof.txt\n"
	p := project(t, `plan.approval = "required"`, "gate.step = []")
	work := byHand(p, "Mend the roof", "roof.txt", "slate")
	refused := func(why string) { t.Helper(); work.Slotkit("gate"); work.Refused(1, why, "pr", "--note", "NONE") }
	refused("plan: ")
	work.Write(path, spec)
	refused("the spec is not committed: commit " + path)
	work.Commit("Plan", path, spec)
	refused("has no approved plan")
	work.With("SLOTKIT_SLOT=1").Refused(1, "only a person approves", "plan", "approve")
	testrig.Contains(t, p.Slotkit("plan", "approve", "1"), "- R1.1: It is slate.", "- roof.txt")
	refused("rules: ")
	work.Refused(1, "R1.1", "plan-check", "--rules")
	work.Commit("Test", "roof_test.py", "def test_r1_1(): pass\n", path, strings.Replace(spec, "slate", "tin", 1))
	refused("has changed since it was approved")
	work.Commit("Undo", path, spec)
	work.Slotkit("plan-check")
	work.Refused(1, "has a spec already", "plan", "new")

	p.Commit("Thatch it meanwhile", "roof.txt", "straw")
	testrig.Equal(t, work.Run("slotkit", "plan-check").Code, 1)
	work.Slotkit("gate")
	testrig.Contains(t, work.Slotkit("pr", "--note", "NONE", "--dry-run"), "## Rules", "test_r1_1")
}

func TestLandingKeepsHandOffOrderAndGatesTheMergeResult(t *testing.T) {
	for _, remote := range []bool{false, true} {
		t.Run(fmt.Sprint("remote=", remote), func(t *testing.T) {
			p := project(t, `gate.step = [{name = "one roof", run = "echo too many roofs; [ $(ls | grep -c roof) -lt 2 ]"}]`)
			base := "main"
			if remote {
				base = "origin/main"
				p.Publish()
			}
			works := []*testrig.Repo{byHand(p, "Clashes", "slate-roof", "Spanish"), byHand(p, "Is first", "slate-roof", "Welsh"),
				byHand(p, "Is red together", "tin-roof", ""), byHand(p, "Weakens the gate", "straw-roof", "", "slotkit.toml", ""), byHand(p, "Is last", "door", "")}
			for _, i := range []int{1, 0, 2, 3, 4} {
				handOff(works[i])
			}
			testrig.Contains(t, p.Slotkit("land"), "#2 landed\n#1 returned: It conflicts with main in slate-roof.\n#3 returned: The gate fails", "#4 returned", "#5 landed")
			testrig.Equal(t, p.Git("log", "--format=%s", "-2", base), "Is last (#5)\nIs first (#1)")
			testrig.Equal(t, p.Card(3).State, "ready")
			testrig.Contains(t, p.Card(3).Text, "too many roofs")
			testrig.Equal(t, p.Slotkit("land"), "Nothing waits to land.")
			testrig.Lacks(t, p.Git("for-each-ref"), "claims/land", "claims/2")
		})
	}
	t.Parallel()
}

func TestReturnedCardsBriefHasTheReason(t *testing.T) {
	p := project(t)
	work := byHand(p, "Mend the roof", "roof.txt", "slate")
	handOff(work)
	work.Git("switch", "--detach")
	p.Commit("Thatch it", "roof.txt", "straw")
	p.Slotkit("land")
	p.Drain()
	testrig.Contains(t, p.Read(".git/slotkit/slots/1/handouts/brief.md"), "Why the card came back", "conflicts with main in roof.txt")
	testrig.Equal(t, p.Read("roof.txt"), "slate")
	testrig.Equal(t, p.Git("branch", "--list", "card/*"), "")
}

func TestLandingWaitsForADirtyCheckoutAndSaysWhy(t *testing.T) {
	p := project(t)
	p.Add("Mend the roof")
	p.Write("README.md", "half a thought")
	slot := p.Start("slotkit", "slot", "--drain")
	slot.WaitFor("uncommitted changes to 1 file, such as README.md")
	testrig.Equal(t, p.Run("slotkit", "land").Code, 1)
	testrig.Contains(t, p.Slotkit("asks", "--json"), `"kind":"landing"`, "README.md")
	testrig.Equal(t, p.Read("README.md")+p.Read("cards/1.txt"), "half a thought")
	p.Commit("Finish the thought")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Equal(t, p.Read("README.md")+p.Read("cards/1.txt"), "half a thought1\n")
}

func TestOnlyWhatWasHandedOffLands(t *testing.T) {
	p := project(t)
	moved, closed := byHand(p, "Moves on", "a", ""), byHand(p, "Is closed", "b", "")
	handOff(moved)
	handOff(closed)
	moved.Commit("Unchecked", "c", "")
	p.Slotkit("card", "close", "2")
	before := p.Git("rev-parse", "main")
	testrig.Contains(t, p.Slotkit("land"), "#1 returned: Its branch got commits after the hand-off.")
	testrig.Equal(t, p.Git("rev-parse", "main"), before)
}

func TestManualModeLeavesMergingToAPerson(t *testing.T) {
	p := project(t, `land.mode = "manual"`)
	p.Add("Mend the roof")
	testrig.Contains(t, p.Drain(), "a person merges it")
	testrig.Equal(t, p.Card(1).State, "handed-off")
	p.Git("merge", "card/1-mend-the-roof")
	testrig.Equal(t, p.Slotkit("land"), "#1 landed")
}

func TestLanderHasPortsAndReturnsACardThatBreaksTheSetup(t *testing.T) {
	p := project(t, `worktree.setup = "test ! -e package.json"`, `gate.step = [{name = "port", run = "test -n \"$SLOTKIT_PORT\""}]`)
	works := []*testrig.Repo{byHand(p, "Breaks it", "package.json", "{"), byHand(p, "Needs a port", "b", "")}
	for _, work := range works {
		handOff(work.With("SLOTKIT_PORT=20000"))
	}
	p.Commit("Move the base", "c", "")
	testrig.Contains(t, p.Slotkit("land"), "#1 returned", "#2 landed")
	testrig.Contains(t, p.Card(1).Text, "worktree.setup")
}

func TestCardThatCannotBeLandedIsParkedInTheEnd(t *testing.T) {
	p := project(t, `land.timeout = "1s"`, `forge.poll = "200ms"`)
	handOff(byHand(p, "Mend the roof", "a", ""))
	p.Write(".git/slotkit/clean/gate", "a file where the gate needs a folder")
	p.Drain()
	testrig.Contains(t, p.Card(1).Text, "parked", "it could not be landed", "not a directory")
}
