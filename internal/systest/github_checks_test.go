package systest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/pr"
)

func allGreen(string) []forge.Check { return []forge.Check{{Name: "ci", State: forge.CheckPassed}} }

func (g githubRepo) stateDir() state.Dir { return state.Dir(filepath.Join(g.Root, ".git", "slotkit")) }

func (g githubRepo) troubles() []trouble.Trouble {
	g.T.Helper()
	all, err := trouble.List(g.stateDir())
	testrig.Must(g.T, err)
	return all
}

// landUntil makes passes until one says part.
func (g githubRepo) landUntil(part string) {
	g.T.Helper()
	testrig.Eventually(g.T, "a pass that says "+part, func() bool { return strings.Contains(g.Slotkit("land", "--no-wait"), part) })
}

// passBase has CI pass the base as it is now.
func (g githubRepo) passBase() {
	g.hub.PostCheck(g.origin.Git("rev-parse", "main"), forge.Check{Name: "ci", State: forge.CheckPassed})
}

// moveMain pushes a file to the base from another clone.
func (g githubRepo) moveMain(file, content string) {
	rival := g.Clone("rival-" + file)
	rival.Commit("Add "+file, file, content)
	rival.Git("push", "-q")
}

func TestGitHubTheReleaseNoteIsNoCIAndABrokenWorkflowIsRed(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"release-note"}, AutoMerge: true}, noRetries)
	a := g.handOff("a")
	g.lands("#1 waits to land: waiting for release-note")
	g.hub.Report(a.head(), githubdouble.Report{Name: "release-note", Workflow: "Release note", Result: "SUCCESS"})
	g.lands("#1 waits to land: no checks yet, besides slotkit's own release-note")
	g.hub.Report(a.head(), githubdouble.Report{Workflow: ".github/workflows/ci.yml", Event: "push", Result: "FAILURE"})
	g.lands("#1 waits to land: it fails .github/workflows/ci.yml, and main is checked before it is blamed")
	g.Write("slotkit.toml", g.Read("slotkit.toml")+"timeout = \"1ms\"\n") // no such check runs on the base
	g.lands(`#1 returned: The check ".github/workflows/ci.yml" failed. The workflow failed outside of any job`)
}

func TestGitHubAWaitNamesItsChecksAndLeavesOutIgnoredOnes(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[land]\nignore_checks = [\"coverage*\"]\n")
	a := g.open("a")
	a.check(forge.CheckPending)
	g.hub.Report(a.head(), githubdouble.Report{Name: "coverage/patch", Result: "FAILURE"}, githubdouble.Report{Name: "coverage/project"})
	wait := g.Terminal("slotkit", "pr", "wait")
	wait.WaitFor("waiting for ci")
	testrig.Equal(t, pr.Awaited(g.stateDir(), 1), "waiting for ci")
	a.check(forge.CheckPassed)
	testrig.Equal(t, wait.Wait(), 0)
	testrig.Equal(t, pr.Awaited(g.stateDir(), 1), "")

	g.Slotkit("pr", "handoff")
	g.moveMain("b", "b")
	g.lands("#1 waits to land: it was brought up to date with main; waiting for ci")
	g.lands("#1 waits to land: no checks yet; waiting for ci")
	testrig.Contains(t, g.Slotkit("status"), "waiting for ci")
	g.Write("slotkit.toml", g.Read("slotkit.toml")+"timeout = \"1ms\"\n")
	g.lands("#1 stopped: pull request #2 did not land within 1ms: no checks yet; waiting for ci. Raise land.timeout")
}

func TestGitHubAnUnpaidBillCostsACardNothing(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[land]\ntimeout = \"1ms\"\n[cards]\nmax_attempts = 1\n")
	g.hub.SetUnpaid(true)
	g.hub.RunCI(allGreen)
	g.open("a")
	testrig.Contains(t, g.Slotkit("pr", "wait"), "CI did not start ci: The job was not started", "nothing for you to fix")
	g.Slotkit("pr", "handoff")
	testrig.Contains(t, g.Slotkit("land"), "#1 waits to land: CI did not start ci")
	raised := g.troubles()
	testrig.Contains(t, raised[0].Detail, "spending limit", "Pay the bill")
	testrig.Lacks(t, g.Slotkit("asks"), "cannot land")

	// A job that is asked for again is queued before it is refused again.
	g.hub.RunCI(nil)
	g.hub.SetUnpaid(false)
	g.landUntil("CI has yet to start ci")
	g.hub.Report(g.hub.Pulls()[0].Head, githubdouble.Report{Name: "ci", Workflow: "CI", Result: "FAILURE", NoSteps: true, Annotation: githubdouble.Unpaid})
	testrig.Equal(t, []any{len(g.troubles()), g.troubles()[0].Since}, []any{1, raised[0].Since})

	g.hub.RunCI(allGreen)
	g.landUntil("#1 landed")
	testrig.Equal(t, len(g.troubles()), 0)
}

func TestGitHubAMergeQueueWhoseJobsDidNotStartIsJoinedAgain(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, Queue: true}, "[cards]\nmax_attempts = 1\n")
	g.hub.RunCI(allGreen)
	g.handOff("a")
	g.hub.SetUnpaid(true)
	g.landUntil("#1 waits to land: CI did not start ci")
	testrig.Equal(t, len(g.troubles()), 1)
	g.hub.SetUnpaid(false)
	g.moveMain("b", "b") // the double builds the same commit twice within a second
	g.landUntil("#1 landed")
	testrig.Equal(t, len(g.troubles()), 0)
}
