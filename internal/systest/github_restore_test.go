package systest

import (
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func TestGitHubRestoreTakesACardsOwnCommitsHoweverItWasMerged(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		method string
		merge  func(*githubdouble.Double, int)
	}{
		"rebased by a person":  {"squash", (*githubdouble.Double).RebasePull},
		"squashed by a person": {"rebase", (*githubdouble.Double).MergePull},
	} {
		t.Run(name, func(t *testing.T) {
			g := onGitHub(t, githubdouble.Rules{}, fmt.Sprintf("[land]\nmethod = %q\n", c.method))
			a := g.open("a")
			g.Commit("Address the review", "b", "b")
			a.update()
			g.Slotkit("pr", "handoff")
			g.Git("switch", "-q", "main")
			g.moveMain("secret", "not-a-real-key")
			c.merge(g.hub, a.pull)
			g.Slotkit("land", "--no-wait")
			g.Git("fetch", "-q")
			g.Git("push", "-qf", "origin", "main")
			g.restoreDropped()
			testrig.Equal(t, g.origin.Git("diff", "--name-only", "main", a.branch), "a\nb")
		})
	}
}

func TestGitHubASquashIsRestoredAfterTheForgeHasPurgedItsPullRequest(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	a := g.handOff("a")
	g.hub.MergePull(a.pull)
	g.Slotkit("land", "--no-wait")
	g.origin.Git("update-ref", "-d", fmt.Sprintf("refs/pull/%d/head", a.pull))
	g.Git("clone", "-q", "--no-local", g.origin.Root, g.Path("away")) // which never had the branch
	g.origin.Git("gc", "-q", "--prune=now")
	away := g
	away.Repo = g.At(g.Path("away")).With(g.hub.Env()...)
	away.Git("push", "-qf", "origin", "HEAD^:main")
	away.restoreDropped()
	testrig.Equal(t, g.origin.Git("diff", "--name-only", "main", a.branch), "a")
}

func (g githubRepo) restoreDropped() {
	g.T.Helper()
	g.Slotkit("land", "--no-wait")
	g.Slotkit("answer", onlyAsk(slottest.Project{Repo: g.Repo}, "took 1 landed card off main").ID, "restore")
}
