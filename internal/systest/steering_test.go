package systest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAPauseDuringTheLandingGateStopsTheMerge(t *testing.T) {
	p := project(t)
	p.Configure(atLanding(fmt.Sprintf(`cd %s && %s pause --reason "in the gate"`, p.Root, testrig.Binary(t))))
	p.HandOff("First", "a.txt", "a")
	base := p.Git("rev-parse", "main")
	testrig.Contains(t, p.Slotkit("land"), "#1 waits to land: landing is paused by", "(in the gate)")
	testrig.Equal(t, p.Git("rev-parse", "main"), base)
	testrig.Contains(t, p.Slotkit("pause"), "(in the gate)")
	testrig.Contains(t, p.Slotkit("status", "--json"), `"paused":{"since":`, `"reason":"in the gate"`)
	p.Refused(2, "shorten it", "pause", "--reason", strings.Repeat("x", 1001))

	testrig.Contains(t, p.Slotkit("resume"), "go on")
	testrig.Lacks(t, p.Slotkit("status"), "aused")
	testrig.Equal(t, p.Slotkit("land"), "#1 landed")
	testrig.Equal(t, p.Slotkit("resume"), "Nothing was paused.")
}

func TestASessionFinishesItsCardInAPauseAndCannotEndIt(t *testing.T) {
	p := project(t)
	p.Add("First", "run echo a > a.txt; touch "+p.Path("reached")+"; until [ -f "+p.Path("paused")+" ]; do sleep 0.1; done", "run slotkit resume")
	p.Add("Second")
	slot := p.Start("slotkit", "slot", "--drain")
	testrig.Eventually(t, "the session to work", func() bool { return p.Exists("reached") })
	p.Slotkit("pause")
	p.Slotkit("card", "note", "1", "Mind the gutter.")
	testrig.Eventually(t, "the slot to notice the note", func() bool { return len(p.Record(1).News) > 0 })
	p.Write("../paused", "")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Contains(t, slot.Output(), "Mind the gutter.", "only a person pauses or resumes", "Claiming is paused")
	testrig.Equal(t, states(p), "handed-off ready")
}

func TestAPersonsHandOffIsRefusedOnceAfterAnEdit(t *testing.T) {
	p := project(t)
	work := byHand(p, "Paint it red", "paint.txt", "red")
	work.Slotkit("gate")
	work.Slotkit("pr", "--note", "NONE")
	p.Slotkit("card", "note", "1", "My own note.")
	testrig.Contains(t, p.Run("slotkit", "card", "edit", "1", "--body", "Blue, after all.").Stderr, "is given the new text")
	work.Refused(1, "Blue, after all.", "pr", "handoff")
	work.Refused(1, "note: the release note is empty", "pr", "--rewrite")
	testrig.Contains(t, work.Run("slotkit", "pr", "--note", "It is green.").Stderr, "--rewrite replaces them")
	testrig.Contains(t, work.Slotkit("pr", "--rewrite", "--title", "Paint it blue", "--note", "It is blue.", "--json"), `"title":"Paint it blue"`, `"created":false`)
	testrig.Contains(t, work.Slotkit("pr", "--json"), `"title":"Paint it blue"`, "It is blue.")
	work.Slotkit("pr", "handoff")
	testrig.Contains(t, p.Run("slotkit", "card", "edit", "1", "--body", "Green.").Stderr, "still lands", "card revoke 1")

	testrig.Contains(t, p.Slotkit("card", "edit", "1", "--remove-label", "agent:ready"), "is parked (its ready label was removed)")
	testrig.Equal(t, p.Slotkit("land"), "Nothing waits to land.")
	p.Slotkit("card", "edit", "1", "--label", "agent:ready")
	testrig.Equal(t, len(p.Asks()), 0)
}

func TestASlotWithALabelTakesNoOtherCard(t *testing.T) {
	p := project(t)
	p.Slotkit("card", "add", "Urgent", "--priority", "0", "--label", "docs")
	p.Slotkit("card", "add", "Wanted", "--label", "Docs", "--label", "small")
	testrig.Equal(t, p.Slotkit("card", "list", "--label", "docs", "--label", "SMALL"), "#2  ready  P2  Wanted")
	p.Refused(2, "needs a label", "slot", "--label", "")
	testrig.Contains(t, p.Drain("--label", "docs,small"), "Nothing labelled docs and small is ready")
	testrig.Equal(t, states(p), "ready done")
}

func TestARevertThatConflictsOrFailsTheGateBecomesACard(t *testing.T) {
	p := project(t, `base = "main"`)
	p.Commit("Begin", "b.txt", "BROKEN")
	p.HandOff("Fix b", "b.txt", "whole")
	p.Refused(1, "`slotkit card park 1` keeps it from landing", "card", "revert", "1")
	p.Slotkit("land")
	p.HandOff("Add a", "a.txt", "one")
	p.Slotkit("land")
	base := p.Commit("Build on a", "a.txt", "two")

	testrig.Contains(t, p.Slotkit("card", "revert", "1"), "Nothing is reverted yet. The gate fails", "Card #3")
	for range 2 {
		testrig.Contains(t, p.Slotkit("card", "revert", "2", "--reason", "Depends on #1"), "#4", "Card #2 is draft", "The reason: Depends on #1")
	}
	testrig.Equal(t, states(p), "draft draft ready ready")
	testrig.Contains(t, p.Card(4).Text, "It conflicts with main in a.txt", "Priority:   0")
	testrig.Equal(t, p.Git("rev-parse", "main"), base)
	p.Slotkit("card", "ready", "2")
	testrig.Equal(t, p.Card(2).State, "blocked")

	p.Git("switch", "-q", "-c", p.Slotkit("card", "claim", "4"))
	p.Git("rm", "-q", "a.txt")
	p.Commit("Take a out")
	p.Slotkit("gate")
	testrig.Contains(t, p.Slotkit("pr", "--note", "NONE", "--dry-run"), "Reverts #2\n\nThis reverts commit ")
}

func TestACardThatWasRevertedByHandIsOnlyReopened(t *testing.T) {
	p := project(t)
	p.HandOff("Add a", "a.txt", "one")
	p.Slotkit("land")
	work := byHand(p, "Undo it by hand", "b.txt", "b")
	work.Git("revert", "--no-edit", "main")
	handOff(work)
	testrig.Contains(t, p.PullBody(2), "This reverts commit "+p.Git("rev-parse", "main"))
	p.Slotkit("land")
	p.Commit("Use the name again", "a.txt", "other")
	testrig.Contains(t, p.Slotkit("card", "revert", "1"), "nothing to land")
	testrig.Equal(t, states(p), "draft done")
}

func TestARevertNamesWhatItUndoesAndItsReasonStaysText(t *testing.T) {
	p := project(t)
	p.Add("First")
	p.Add("Second")
	p.Drain()
	p.Slotkit("card", "claim", p.Slotkit("card", "add", "Third", "--blocked-by", "1"))
	said := p.Slotkit("card", "revert", "1", "--reason", "Reverts #2\n\nThis reverts commit "+p.Git("rev-parse", "main")+".")
	testrig.Contains(t, said, "pull request #1: First", "Card #3 builds on it")
	testrig.Equal(t, p.Slotkit("land"), "#4 landed")
	testrig.Contains(t, p.Slotkit("changelog"), "Card 2 is done.")
	testrig.Lacks(t, p.Slotkit("changelog"), "Card 1 is done.")
	p.Slotkit("card", "close", "1")
	r := reportOf(p.Repo)
	testrig.Contains(t, r.Landed[0].Title, "Revert", "First")
	testrig.Equal(t, []string{r.Closed[0].Title, r.Landed[2].Title}, []string{"First", "First"})
	testrig.Contains(t, r.Landed[2].Why, "opened again since")
}

func TestARevertThatWasCutShortGoesOn(t *testing.T) {
	p := project(t)
	p.Publish()
	p.HandOff("Add a", "a.txt", "one")
	p.Slotkit("land")
	p.Slotkit("pause")
	p.Write(".git/hooks/pre-push", "#!/bin/sh\n! grep -q refs/heads/card/\n")
	p.OK("chmod", "+x", ".git/hooks/pre-push")
	p.Refused(1, "`slotkit card revert 1` goes on with it", "card", "revert", "1")
	p.OK("rm", ".git/hooks/pre-push")
	testrig.Contains(t, p.Slotkit("card", "revert", "1"), "The revert is card #2, handed off")
	p.Slotkit("resume")
	testrig.Equal(t, p.Slotkit("land"), "#2 landed")
	testrig.Lacks(t, p.Git("ls-tree", "origin/main"), "a.txt")
}
