//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// waitingOnGitea hands off cards that pass on the base as it is, and then adds the file "strict" to the base. CI fails
// where that file meets one named "bad". It returns the clone, and the count of the runs from then on.
func waitingOnGitea(t *testing.T, files ...string) (*giteaSite, slottest.Project, *atomic.Int32) {
	t.Helper()
	g := newGiteaSite(t, testrig.New(t).Init("audit"), "[review]\nrequired = false\n")
	p := slottest.Project{Repo: g.clone("a", g.Gitea.URL)}
	var runs atomic.Int32
	g.runCI(func(_, commit string) forge.Check {
		tree, resp, err := g.admin.GetTrees(g.Owner, g.Name, sdk.ListTreeOptions{Ref: commit})
		if err != nil || resp.StatusCode != http.StatusOK {
			return forge.Check{State: forge.CheckPending}
		}
		runs.Add(1)
		if listed := fmt.Sprint(tree.Entries); strings.Contains(listed, "{bad ") && strings.Contains(listed, "{strict ") {
			return forge.Check{Name: "ci", State: forge.CheckFailed, Summary: "The bad file is not allowed."}
		}
		return forge.Check{Name: "ci", State: forge.CheckPassed}
	})
	p.HandOff("strict", "strict", "")
	for _, file := range files {
		p.HandOff(file, file, file)
	}
	testrig.Eventually(t, "the cards' own checks", func() bool { return int(runs.Load()) == 1+len(files) })
	runs.Store(0)
	return g, p, &runs
}

// Not parallel: Gitea checks every open pull request again after each merge, and beside other servers on two cores that
// outlasts the timeout.
func TestGiteaLandsSixteenCardsWithOneBadInFewRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("the twelve-card run lands batches on Gitea, and `mage test` bisects on the GitHub double")
	}
	var files []string
	for n := range 15 {
		files = append(files, fmt.Sprint("good-", n))
	}
	files[5] = "bad"
	g, p, runs := waitingOnGitea(t, files...)
	said := p.OK("timeout", "15m", testrig.Binary(t), "land")
	t.Logf("landing started %d runs of CI:\n%s", runs.Load(), said)
	testrig.Equal(t, strings.Count(said, " landed"), 15)
	testrig.Contains(t, said, "#13 returned: The check \"ci\" failed. The bad file is not allowed.")
	if runs.Load() > 10 {
		t.Error("the target is at most 10")
	}
	g.endsEachBatchOnATreeThatPassed(15)
	open, err := g.Pulls(t.Context(), sdk.StateOpen)
	testrig.Must(t, err)
	testrig.Equal(t, len(open), 1)
	testrig.Equal(t, g.audit.Git("ls-remote", "origin", "refs/heads/card/batch"), "")
}

func TestGiteaLandsOneAtATimeWhereBranchesMustBeUpToDate(t *testing.T) {
	if testing.Short() {
		t.Skip("the GitHub double has the same rule")
	}
	t.Parallel()
	g, p, _ := waitingOnGitea(t, "a", "b", "c")
	_, _, err := g.admin.EditBranchProtection(g.Owner, g.Name, "main", sdk.EditBranchProtectionOption{BlockOnOutdatedBranch: new(true)})
	testrig.Must(t, err)
	land := p.Run("timeout", "15m", testrig.Binary(t), "land")
	testrig.Contains(t, land.Stderr, "cards land one at a time, since main takes only branches that are up to date")
	testrig.Equal(t, strings.Count(land.Stdout, " landed"), 4)
	g.landed(4)
	for _, commit := range strings.Fields(g.audit.Git("rev-list", "main..origin/main")) {
		testrig.Equal(t, g.passedTrees()[g.audit.Git("rev-parse", commit+"^{tree}")], true)
	}
}
