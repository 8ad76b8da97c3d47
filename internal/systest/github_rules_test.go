package systest

import (
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
)

func TestGitHubARetargetedPullRequestIsLeftAlone(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, AutoMerge: true, Also: "release"}, "")
	release := g.origin.Git("rev-parse", "main")
	g.origin.Git("branch", "release")
	a := g.handOff("a")
	g.lands("#1 waits to land: waiting for ci")
	testrig.Equal(t, g.hub.AutoMerges(a.pull), true)
	b := g.open("b")
	head := a.head()
	g.hub.Retarget(a.pull, "release")
	g.hub.Retarget(b.pull, "release")
	testrig.Contains(t, g.Slotkit("pr", "wait"), "waits for a person: it targets release")
	testrig.Contains(t, g.Slotkit("pr", "handoff"), "it targets release")
	g.hub.Retarget(b.pull, "main")
	b.check(forge.CheckPassed)
	g.lands("#1 waits to land: it targets release, and slotkit lands only on main", "#3 landed")
	a.check(forge.CheckPassed)
	g.lands("#1 waits to land: it targets release")
	testrig.Equal(t, []string{a.head(), g.origin.Git("rev-parse", "release")}, []string{head, release})

	g.hub.Retarget(a.pull, "main")
	g.lands("#1 waits to land: it was brought up to date")
	g.hub.Retarget(a.pull, "release")
	g.hub.MergePull(a.pull)
	g.lands("#1 stopped: pull request #2 was merged into release, so main does not have it")
}

func TestGitHubARetargetJustAfterTheLookIsNoticed(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.hub.RunCI(allGreen)
	g.origin.Git("branch", "release")
	a := g.handOff("a")
	before := g.origin.Git("for-each-ref", "refs/heads/release", "refs/heads/card")
	g.hub.RetargetAfterALook(a.pull, "release")
	g.lands("#1 waits to land: the pull request now targets release")

	g.hub.Retarget(a.pull, "main")
	g.moveMain("b", "b")
	g.hub.RetargetAfterALook(a.pull, "release")
	g.lands("#1 waits to land: it targets release")
	testrig.Equal(t, g.origin.Git("for-each-ref", "refs/heads/release", "refs/heads/card"), before)

	g.hub.Retarget(a.pull, "main")
	testrig.Equal(t, g.Slotkit("land"), "#1 landed")
}

func TestGitHubAPullRequestThatARuleBlocksHoldsUpNoOther(t *testing.T) {
	rules := githubdouble.Rules{Checks: []string{"ci"}, Strict: true, Threads: true}
	g := onGitHub(t, rules, "")
	a, b := g.handOff("a"), g.handOff("b")
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Outsider, Verdict: forge.Commented}, forge.Comment{Path: "a", Line: 1, Body: "Why?"})
	head := a.head()
	a.check(forge.CheckPassed)
	g.moveMain("c", "c")
	g.lands("#1 waits to land: All comments must be resolved", "#3 waits to land: it was brought up to date")
	testrig.Equal(t, a.head(), head)

	// BEHIND hides any other rule, so a pull request that was blocked is tried again beside the line.
	g.hub.ResolveThreads(a.pull)
	b.check(forge.CheckPassed)
	g.lands("#1 waits to land: it was brought up to date", "#3 landed")
	g.hub.RunCI(allGreen)
	testrig.Equal(t, g.Slotkit("land"), "#1 landed")
}

func TestGitHubApprovalsSurviveTheLandingOfOthers(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Approvals: 1, Ruleset: true, Dismiss: true}, "[land]\nbatch = 1\n[[gate.step]]\nname = \"apart\"\nrun = \"! ls a c\"\n")
	g.hub.RunCI(allGreen)
	for _, name := range []string{"a", "b", "c"} {
		g.hub.Review(g.handOff(name).pull, forge.Review{Author: forgetest.Writer, Verdict: forge.Approved})
	}
	g.lands("#1 landed", "#3 landed", "#5 returned: The gate fails on its merge with main")
}

func TestGitHubRebasesABranchThatHoldsMerges(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[land]\nmethod = \"rebase\"\n")
	g.hub.RunCI(allGreen)
	resolved := g.open("a")
	g.moveMain("a", "theirs")
	g.Git("fetch", "-q")
	g.Git("merge", "-q", "-X", "ours", "origin/main")
	resolved.push("more")
	g.Slotkit("pr", "handoff")
	g.lands("#1 waits to land: it could not be rebased, and was made one commit on main; waiting for ci")
	testrig.Equal(t, g.sent("PUT"), 0)
	testrig.Equal(t, g.origin.Git("log", "--format=%B", "main.."+resolved.branch), "Add a\n\nAdd more")
	g.lands("#1 landed")

	// Its result merges cleanly, but its first commit does not apply.
	undone := g.open("b")
	g.Git("rm", "-q", "b")
	undone.push("c")
	g.Slotkit("pr", "handoff")
	g.moveMain("b", "theirs")
	g.lands("#3 waits to land: it was brought up to date")
	g.lands("#3 waits to land: it could not be rebased")
	g.lands("#3 landed")
	testrig.Equal(t, g.origin.Git("show", "main:a", "main:b", "main:c"), "atheirsc")
}
