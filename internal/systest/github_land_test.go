package systest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/pr"
)

// Cards and pull requests share their numbers, so the cards here are #1, #3 and #5.

func TestGitHubMergesOnlyAHeadThatIsGreenOnTheBase(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[land]\nmethod = \"merge\"\n")
	a, b := g.handOff("a"), g.handOff("b")
	b.check(forge.CheckPassed)
	g.lands("#1 waits to land: no checks yet", "#3 waits to land: #1 is ahead of it")
	a.check(forge.CheckPassed)
	g.lands("#1 landed", "#3 waits to land: it was brought up to date")
	g.lands("#3 waits to land: no checks yet")
	b.check(forge.CheckPassed)
	checked := b.head()
	g.lands("#3 landed")
	testrig.Equal(t, g.origin.Git("rev-parse", "main^2"), checked)
	testrig.Equal(t, g.origin.Git("for-each-ref", "refs/heads/card", "refs/slotkit/claims"), "")
	testrig.Equal(t, g.hub.Card(3).Closed, true)
	testrig.Equal(t, len(g.hub.Comments(3)), 1)
}

// noRetries has a failure count at once.
const noRetries = "[land]\nretries = 0\n"

func TestGitHubMergeQueue(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, Queue: true}, noRetries)
	slow, ejected, removed := g.handOff("slow"), g.handOff("ejected"), g.handOff("removed")
	ejected.check(forge.CheckPassed)
	removed.check(forge.CheckPassed)
	g.lands("#1 waits to land: waiting for ci", "#3 waits to land: it is in the merge queue", "#5 waits to land: it is in the merge queue")

	g.hub.PostCheck(g.hub.QueueCommit(ejected.pull), forge.Check{Name: "ci", State: forge.CheckFailed, Summary: "TestTogether failed"})
	g.hub.Unschedule(removed.pull)
	slow.check(forge.CheckPassed)
	g.lands("#1 waits to land: it is in the merge queue", "#3 returned: The merge queue ejected it (failed checks)", "#5 stopped: someone took pull request #6 out")
	testrig.Contains(t, ejected.shown(), "TestTogether failed")
	testrig.Contains(t, removed.shown(), "parked")

	g.hub.PostCheck(g.hub.QueueCommit(slow.pull), forge.Check{Name: "ci", State: forge.CheckPassed})
	g.lands("#1 landed")
	testrig.Equal(t, g.filesOnMain(), "slow")
	testrig.Equal(t, []int{g.sent("Enqueue"), g.sent("PUT")}, []int{3, 0})
}

func TestGitHubAClosedCardLeavesTheMergeQueue(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, Queue: true}, "")
	a := g.handOff("a")
	a.check(forge.CheckPassed)
	g.lands("#1 waits to land: it is in the merge queue")
	g.hub.Edit(1, func(c *forge.Card) { c.Closed = true })
	g.lands("#1 stopped: the card was closed")
	testrig.Equal(t, g.hub.QueueCommit(a.pull), "")
}

func TestGitHubAutoMergeIsOnOnlyForTheFirstInLine(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, AutoMerge: true}, "")
	a, b := g.handOff("a"), g.handOff("b")
	on := func() []bool { return []bool{g.hub.AutoMerges(a.pull), g.hub.AutoMerges(b.pull)} }
	g.hub.SetDraft(a.pull, true)
	g.lands("#1 waits to land: it is a draft", "#3 waits to land: waiting for ci")
	testrig.Equal(t, on(), []bool{false, true})
	g.hub.SetDraft(a.pull, false)
	g.lands("#1 waits to land: waiting for ci", "#3 waits to land: #1 is ahead of it")
	testrig.Equal(t, on(), []bool{true, false})

	a.check(forge.CheckPassed)
	testrig.Equal(t, g.filesOnMain(), "a")
	g.lands("#1 landed", "#3 waits to land: it was brought up to date")
	g.lands("#3 waits to land: waiting for ci")
	g.hub.Unschedule(b.pull)
	g.lands("#3 stopped: someone turned off auto-merge")
	testrig.Equal(t, g.sent("PUT"), 0)
}

func TestGitHubAutoMergeEndsWithTheWait(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, AutoMerge: true, Threads: true}, noRetries)
	red, disputed, endless := g.handOff("red"), g.handOff("disputed"), g.handOff("endless")
	g.hub.Review(disputed.pull, forge.Review{Author: forgetest.Outsider, Verdict: forge.Commented}, forge.Comment{Path: "disputed", Line: 1, Body: "Why?"})
	g.lands("#1 waits to land: waiting for ci", "#3 waits", "#5 waits")
	red.check(forge.CheckFailed)
	g.lands(`#1 returned: The check "ci" failed.`, "#3 waits to land: waiting for ci", "#5 waits")
	disputed.check(forge.CheckPassed)
	g.lands("#3 waits to land: All comments must be resolved", "#5 waits to land: waiting for ci")
	g.Write("slotkit.toml", g.Read("slotkit.toml")+"timeout = \"1ms\"\n")
	g.lands("#3 waits to land: All comments must be resolved", "#5 stopped: pull request #6 did not land within")
	testrig.Equal(t, g.sent("EnableAutoMerge"), 3)
	for _, c := range []githubCard{red, disputed, endless} {
		testrig.Equal(t, g.hub.AutoMerges(c.pull), false)
	}
}

func TestGitHubAMissingApprovalHoldsUpNoOther(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Approvals: 1, Ruleset: true}, "")
	g.hub.RunCI(func(string) []forge.Check { return []forge.Check{{Name: "ci", State: forge.CheckPassed}} })
	a, b := g.handOff("a"), g.handOff("b")
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Outsider, Verdict: forge.Approved})
	g.hub.Review(b.pull, forge.Review{Author: forgetest.Writer, Verdict: forge.Approved})
	testrig.Equal(t, g.Slotkit("land"), "#1 waits to land: it needs an approving review\n#3 landed")
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Writer, Verdict: forge.Approved})
	testrig.Equal(t, g.Slotkit("land"), "#1 landed")
	testrig.Equal(t, g.filesOnMain(), "a b")
}

func TestGitHubRequestedChangesReturnTheCardOnce(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	a := g.handOff("a")
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Outsider, Verdict: forge.ChangesRequested, Body: "An outsider's wish"})
	g.lands("#1 waits to land: no checks yet")
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Writer, Verdict: forge.ChangesRequested, Body: "Rename it.<!-- hidden words -->"}, forge.Comment{Path: "a", Line: 1, Body: "Here"})
	g.lands("#1 returned: writer asked for changes.")
	testrig.Contains(t, a.shown(), "Rename it.", "a:1: Here")
	testrig.Lacks(t, a.shown(), "outsider", "hidden words")

	g.Slotkit("card", "claim", a.number)
	testrig.Equal(t, a.push("renamed"), a.pull)
	a.check(forge.CheckPassed)
	g.Slotkit("pr", "wait")
	g.Slotkit("pr", "handoff")
	g.lands("#1 waits to land: writer asked for changes, and has not approved since")
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Writer, Verdict: forge.Approved})
	g.lands("#1 landed")
}

func TestGitHubRequestedChangesStandUntilANewHeadIsPushed(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	a := g.handOff("a")
	a.check(forge.CheckPassed)
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Writer, Verdict: forge.ChangesRequested, Body: "Rename it."})
	g.lands("#1 returned: writer asked for changes.")

	g.Slotkit("card", "claim", a.number)
	got := g.Run(testrig.Binary(t), "pr", "wait", "--timeout", "1ms")
	testrig.Equal(t, got.Code, 1)
	testrig.Contains(t, got.Stdout+got.Stderr, "Rename it.")
}

func TestGitHubManualModeLeavesMergingToPeople(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, AutoMerge: true}, noRetries+"mode = \"manual\"\n")
	merged, red, closed := g.handOff("merged"), g.handOff("red"), g.handOff("closed")
	merged.check(forge.CheckPassed)
	red.check(forge.CheckFailed)
	g.lands("#1 waits to land: land.mode is manual", "#3 returned", "#5 waits to land: land.mode is manual")
	testrig.Equal(t, g.sent("PUT")+g.sent("EnableAutoMerge"), 0)

	g.hub.MergePull(merged.pull)
	g.hub.ClosePull(closed.pull)
	g.lands("#1 landed", "#5 stopped: pull request #6 was closed without a merge")
	g.hub.Edit(1, func(c *forge.Card) { c.Closed = false })
	g.Refused(3, "card #1 is done", "card", "claim", merged.number)
}

func TestGitHubWithoutCILandsOnTheGate(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[land]\nchecks = \"gate\"\n[[gate.step]]\nname = \"apart\"\nrun = \"! ls a c\"\n")
	g.handOff("a")
	g.handOff("b")
	g.open("c")
	testrig.Contains(t, g.Slotkit("pr", "wait"), "is green")
	g.Slotkit("pr", "handoff")
	testrig.Contains(t, g.Slotkit("land"), "#1 landed\n#3 landed\n#5 returned: The gate fails on its merge with main")
	testrig.Equal(t, g.filesOnMain(), "a b")
}

func TestGitHubASlotMendsWhatTheQueueEjects(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, Queue: true, Approvals: 1}, "")
	g.hub.RunCI(func(commit string) []forge.Check {
		if strings.Count(g.origin.Run("git", "grep", "port 80", commit).Stdout, "\n") > 1 {
			return []forge.Check{{Name: "ci", State: forge.CheckFailed, Summary: "port 80 is taken twice"}}
		}
		return []forge.Check{{Name: "ci", State: forge.CheckPassed}}
	})
	// The rival lands between the card's own checks and the queue's.
	g.Slotkit("card", "add", "Add the API", "--body", "```stand-in\nonce run echo port 80 > api\nfix echo port 81 > api\n```")
	g.Slotkit("slot", "--drain")
	g.Commit("Take the port", "web", "port 80\n")
	g.Git("push", "-q")
	g.hub.Review(2, forge.Review{Author: forgetest.Writer, Verdict: forge.Approved})
	g.Slotkit("slot", "--drain")
	testrig.Equal(t, g.origin.Git("show", "main:api", "main:web"), "port 81\nport 80")
	testrig.Equal(t, g.sent("Enqueue"), 3) // the failure is run again
}

func TestGitHubThoseBehindTheFirstAreLookedAtLessOften(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.handOff("a")
	g.handOff("b")
	g.open("c")
	g.Git("update-index", "--assume-unchanged", "slotkit.toml")
	g.Write("slotkit.toml", strings.Replace(g.Read("slotkit.toml"), "200ms", "1h", 1))
	g.Slotkit("gate")
	g.Terminal("slotkit", "slot")
	inLine := func(count int) func() bool {
		return func() bool {
			return len(pr.LastReport(state.Dir(filepath.Join(g.Root, ".git", "slotkit"))).Items) == count
		}
	}
	testrig.Eventually(t, "the first pass", inLine(2))
	before := g.sent("Status")
	g.Slotkit("pr", "handoff")
	testrig.Eventually(t, "the second pass", inLine(3))
	testrig.Equal(t, g.sent("Status")-before, 2)
}
