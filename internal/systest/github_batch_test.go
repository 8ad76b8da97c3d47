package systest

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// fileCI is CI that judges a commit by the names of its files, and remembers what it has run on.
type fileCI struct {
	mu   sync.Mutex
	runs []string
}

func (g githubRepo) runCI(passes func(files []string) bool) *fileCI {
	ci := &fileCI{}
	g.hub.RunCI(func(commit string) []forge.Check {
		ci.mu.Lock()
		defer ci.mu.Unlock()
		files := strings.Fields(g.origin.Git("ls-tree", "--name-only", commit))
		files = slices.DeleteFunc(files, func(file string) bool { return strings.Contains(file, ".") })
		ci.runs = append(ci.runs, strings.Join(files, " "))
		if !passes(files) {
			return []forge.Check{{Name: "ci", State: forge.CheckFailed, Summary: "TestTogether failed"}}
		}
		return allGreen(commit)
	})
	return ci
}

// take returns the runs since the last call.
func (ci *fileCI) take() (runs []string) {
	ci.mu.Lock()
	defer ci.mu.Unlock()
	runs, ci.runs = ci.runs, nil
	return runs
}

// behind hands off a card for each name, and then moves the base.
func (g githubRepo) behind(names ...string) (cards []githubCard) {
	for _, name := range names {
		cards = append(cards, g.handOff(name))
	}
	g.moveMain("z", "z")
	g.passBase()
	return cards
}

func (g githubRepo) leftNothing() {
	g.T.Helper()
	testrig.Equal(g.T, g.origin.Git("for-each-ref", "refs/slotkit/claims/land"), "")
	g.leftNoBatch()
}

func (g githubRepo) leftNoBatch() {
	g.T.Helper()
	testrig.Equal(g.T, g.origin.Git("for-each-ref", "refs/heads/card/batch"), "")
	for _, pull := range g.hub.Pulls() {
		if pull.Branch == "card/batch" {
			testrig.Equal(g.T, pull.State, forge.PullClosed)
		}
	}
}

func TestGitHubBisectsARedBatchOnATemporaryPullRequest(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}}, "")
	ci := g.runCI(func(files []string) bool { return !slices.Contains(files, "c") || !slices.Contains(files, "z") })
	cards := g.behind("a", "b", "c", "d", "e")
	ci.take()
	testrig.Contains(t, g.Slotkit("land"), "#1 landed\n#3 landed", "#5 returned: The check \"ci\" failed.", "#7 landed\n#9 landed")
	testrig.Contains(t, cards[2].shown(), "TestTogether failed")
	testrig.Equal(t, ci.take(), []string{"a b c d e z", "a b z", "a b c z", "a b c z", "a b d e z"})
	testrig.Equal(t, g.origin.Git("log", "--format=%s", "-4", "main"), "e (#10)\nd (#8)\nb (#4)\na (#2)")
	g.leftNothing()
}

func TestGitHubAnotherCloneGoesOnWithABatchAndAPushVoidsIt(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	for _, c := range g.behind("a", "b") {
		c.check(forge.CheckPassed)
	}
	batch := func() string { return g.origin.Git("rev-parse", "card/batch") }
	const waits = " waits to land: in a batch of 2: no checks yet on pull request #5"
	g.lands("#1"+waits, "#3"+waits)
	voided := batch()
	g.moveMain("y", "y")
	g.hub.PostCheck(voided, forge.Check{Name: "ci", State: forge.CheckPassed})
	g.lands("#1"+waits, "#3"+waits)

	g.origin.Git("update-ref", "-d", "refs/slotkit/claims/land") // as when the lease has run out
	other := githubRepo{g.Clone("other").With(g.hub.Env()...), g.hub, g.origin}
	checked := g.origin.Git("rev-parse", "card/batch^{tree}")
	g.hub.PostCheck(batch(), forge.Check{Name: "ci", State: forge.CheckPassed})
	other.lands("#1 landed", "#3 landed")
	testrig.Equal(t, g.origin.Git("rev-parse", "main^{tree}"), checked)
	testrig.Equal(t, g.filesOnMain(), "a b y z")
	g.leftNothing()
}

func TestGitHubLandsOneAtATimeWhereItMustAndSaysWhy(t *testing.T) {
	for why, c := range map[string]struct {
		rules githubdouble.Rules
		hook  string
	}{
		"main takes only branches that are up to date": {rules: githubdouble.Rules{Checks: []string{"ci"}, Strict: true}},
		"a batch's pull request could not be opened":   {hook: "#!/bin/sh\n[ $1 != refs/heads/card/batch ]\n"},
	} {
		t.Run(why, func(t *testing.T) {
			g := onGitHub(t, c.rules, "")
			g.origin.Write("hooks/update", c.hook+"\n")
			g.origin.OK("chmod", "+x", "hooks/update")
			g.hub.RunCI(allGreen)
			g.behind("a", "b")
			g.lands("#1 waits to land: it was brought up to date", "#3 waits to land: #1 is ahead of it; cards land one at a time, since "+why)
			testrig.Equal(t, g.Slotkit("land"), "#1 landed\n#3 landed")
			testrig.Equal(t, len(g.hub.Pulls()), 2)
		})
	}
	t.Parallel()
}

func TestGitHubRunsAFlakyCheckAgain(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}}, "")
	job, status := g.handOff("job"), g.handOff("status")
	job.check(forge.CheckFailed)
	g.hub.Report(status.head(), githubdouble.Report{Name: "ci", Result: "FAILURE", Status: true})
	heads := []string{job.head(), status.head()}
	const again = " waits to land: its failed checks are running again"
	g.lands("#1"+again, "#3"+again)
	testrig.Equal(t, []bool{job.head() == heads[0], status.head() == heads[1], g.sent("rerun-failed-jobs") == 1}, []bool{true, false, true})

	job.check(forge.CheckPassed)
	status.check(forge.CheckFailed)
	g.lands("#1 landed", "#3 returned")
	testrig.Contains(t, g.Slotkit("card", "log", "1"), "the check ci failed and then passed")
}

func TestGitHubARedBaseIsFoundByItsOwnChecks(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[cards]\nmax_attempts = 1\n")
	ci := g.runCI(func(files []string) bool { return !slices.Contains(files, "bug") || slices.Contains(files, "fix") })
	pushToMain := func(file string, state forge.CheckState) {
		g.moveMain(file, file)
		g.Git("fetch", "-q")
		g.hub.PostCheck(g.origin.Git("rev-parse", "main"), forge.Check{Name: "ci", State: state, Summary: "TestBase failed"})
	}
	pushToMain("bug", forge.CheckFailed)
	g.open("a")
	testrig.Contains(t, g.Slotkit("pr", "wait"), "ci fails on the base too")
	g.Slotkit("pr", "handoff")
	g.handOff("b")
	ci.take()
	testrig.Equal(t, g.Slotkit("land"), "#1 waits to land: main is red\n#3 waits to land: main is red")
	testrig.Equal(t, ci.take(), []string{"bug"})
	onlyAsk(slottest.Project{Repo: g.Repo}, `The check "ci" failed`)
	g.leftNothing()

	pushToMain("fix", forge.CheckPassed)
	testrig.Equal(t, g.Slotkit("land"), "#1 landed\n#3 landed")
	testrig.Equal(t, g.Slotkit("asks", "--json"), "[]")
}

func TestGitHubTheGateDoesNotLandACardThatFailedInABatch(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Approvals: 1, Ruleset: true, Dismiss: true}, "")
	g.runCI(func(files []string) bool { return !slices.Contains(files, "a") || !slices.Contains(files, "z") })
	for _, c := range g.behind("a", "b") {
		g.hub.Review(c.pull, forge.Review{Author: forgetest.Writer, Verdict: forge.Approved})
	}
	testrig.Contains(t, g.Slotkit("land"), "#1 returned", "#3 landed")
	testrig.Equal(t, g.filesOnMain(), "b z")
}

func TestGitHubAQuickCheckDoesNotLandWhatASlowOneHasYetToSee(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	cards := g.behind("a", "b")
	quick := forge.Check{Name: "cla", State: forge.CheckPassed}
	cards[0].check(forge.CheckPassed)
	cards[1].check(forge.CheckPassed)
	g.Slotkit("land", "--no-wait")
	g.hub.PostCheck(g.origin.Git("rev-parse", "card/batch"), quick)
	g.lands("#1 waits to land: in a batch of 2: waiting for ci", "#3 waits")

	g.Slotkit("card", "close", cards[1].number)
	g.lands("#1 waits to land: it was brought up to date")
	g.leftNoBatch()
	g.hub.PostCheck(cards[0].head(), quick)
	g.lands("#1 waits to land: waiting for ci")
}

func TestGitHubABaseOnWhichAJobDoesNotRunIsProbed(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.runCI(func(files []string) bool { return !slices.Contains(files, "bug") })
	g.handOff("a")
	g.moveMain("bug", "bug")
	g.hub.PostCheck(g.origin.Git("rev-parse", "main"), forge.Check{Name: "deploy-docs", State: forge.CheckPassed})
	testrig.Equal(t, g.Slotkit("land"), "#1 waits to land: main is red")
}

func TestGitHubABatchWhoseMergeIsAlwaysPutOffTimesOut(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[land]\ntimeout = \"2s\"\n")
	g.hub.RunCI(allGreen)
	cards := g.behind("a", "b")
	g.hub.SetComputing(cards[0].pull, true)
	testrig.Contains(t, g.Slotkit("land"), "#1 stopped: pull request #2 did not land within 2s", "#3 landed")
}

func TestGitHubABatchThatIsCutShortHasItsBaseChecked(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	ci := g.runCI(func(files []string) bool { return !slices.Contains(files, "z") || slices.Contains(files, "b") })
	cards := g.behind("a", "b")
	g.hub.SetComputing(cards[1].pull, true)
	ci.take()
	g.lands("#1 landed", "#3 waits")
	testrig.Equal(t, ci.take(), []string{"a b z"}) // not while the rest may still land
	g.Slotkit("card", "close", cards[1].number)
	g.Slotkit("land")
	onlyAsk(slottest.Project{Repo: g.Repo}, "main is red")
}
