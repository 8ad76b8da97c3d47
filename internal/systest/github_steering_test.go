package systest

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/forge/github"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/flaky"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
	"github.com/slotkit/slotkit/internal/testrig/steeringtest"
	"github.com/slotkit/slotkit/pr"
)

func (g githubRepo) away() *testrig.Repo { return g.Clone("away").With(g.hub.Env()...) }

func TestGitHubSteering(t *testing.T) {
	t.Parallel()
	for name, play := range steeringtest.Cases() {
		t.Run(name, func(t *testing.T) {
			g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, AutoMerge: true}, steeringtest.Config)
			writer, err := github.New(github.Options{URL: g.hub.URL, Owner: githubdouble.Owner, Repo: githubdouble.Repo, Token: githubdouble.Token(forgetest.Writer)})
			testrig.Must(t, err)
			play(steeringtest.Site{People: g.hub, Forge: writer, Desk: slottest.Project{Repo: g.Repo}, Away: slottest.Project{Repo: g.away()}})
		})
	}
}

func TestGitHubAPauseTurnsOffEveryAutoMergeWithNoSlotRunning(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{Checks: []string{"ci"}, AutoMerge: true}, "")
	first := g.handOff("a")
	g.lands("#1 waits to land: waiting for ci")
	inProgress := g.open("b")
	g.hub.Schedule(inProgress.pull)
	testrig.Equal(t, g.hub.AutoMerges(first.pull), true)

	g.away().Slotkit("pause")
	g.hub.RunCI(allGreen)
	g.lands("#1 waits to land: landing is paused by")
	testrig.Equal(t, g.filesOnMain(), "")
	g.Slotkit("resume")
	g.lands("#1 landed")
}

// pauseAt has another clone pause just before the forge answers a request whose path ends so.
func (g githubRepo) pauseAt(path string) {
	away := g.away()
	g.before(path, func() { away.Run("slotkit", "pause") })
}

// before does something whenever the forge is about to answer a request whose path ends so.
func (g githubRepo) before(path string, do func()) {
	proxy := flaky.Start(g.T, g.hub.URL, func(r *http.Request) flaky.Fault {
		if strings.HasSuffix(r.URL.Path, path) {
			do()
		}
		return flaky.None
	})
	g.Write("slotkit.toml", strings.Replace(g.Read("slotkit.toml"), g.hub.URL, proxy.URL, 1))
}

func TestGitHubAPauseDuringTheLastLookStopsTheMerge(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.hub.RunCI(allGreen)
	g.handOff("a")
	g.pauseAt("/issues/1")
	g.lands("#1 waits to land: landing is paused")
}

func TestGitHubACardThatLeavesTheLineAfterItsLookIsLeftOut(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.hub.RunCI(allGreen)
	g.handOff("a")
	second := g.handOff("b")
	away := g.away()
	g.before("/issues/"+second.number, sync.OnceFunc(func() {
		away.Run("slotkit", "card", "park", "1", "--reason", "Not yet")
		g.Run("slotkit", "asks") // which fetches the claims, as a slot beside the lander would
	}))
	g.lands("#" + second.number + " landed")
	testrig.Equal(t, g.filesOnMain(), "b")
}

func TestGitHubAReviewIsNoticedBeforeTheNextPassIsDue(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[land]\nmode = \"manual\"\n")
	a := g.handOff("a")
	slot := g.Start("slotkit", "slot", "--label", "none")
	slot.WaitFor("a person merges it")
	lock, err := state.Await(t.Context(), g.stateDir().Path("land.lock"))
	testrig.Must(t, err)
	report := state.File[pr.Report]{Path: g.stateDir().Path("landing.json"), Version: 1}
	testrig.Must(t, report.Update(func(r *pr.Report) error {
		r.Next = time.Now().Add(time.Hour)
		return nil
	}))
	testrig.Must(t, os.RemoveAll(g.stateDir().Path("activity.json"))) // a review in the same second as the last change would not show
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Bot, Verdict: forge.Commented, Body: "Do not merge"})
	lock.Release()
	slot.WaitFor("#1 returned: bot commented")
}

func TestGitHubAPauseStopsABatchBetweenTwoMerges(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.hub.RunCI(allGreen)
	g.behind("a", "b")
	g.pauseAt("/merge")
	said := g.Slotkit("land")
	testrig.Contains(t, g.Slotkit("card", "log", "3"), "in a batch of #1, #3")
	testrig.Contains(t, said, "#1 landed", "#3 waits to land: landing is paused")
	testrig.Equal(t, g.filesOnMain(), "a z")
}

func TestGitHubARemarkThatIsAnsweredWithNoChangeWaitsForItsAuthor(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.hub.RunCI(allGreen)
	a := g.handOff("a")
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Bot, Verdict: forge.Commented, Body: "Do not merge"})
	g.lands("#1 returned: bot commented on the pull request.")

	g.Slotkit("card", "claim", a.number)
	g.moveMain("b", "b")
	g.Git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
	a.update()
	for range 2 {
		g.Slotkit("pr", "handoff", "--reply", "It waits. Closes #7.\n<!-- slotkit:state -->")
	}
	replies := g.hub.Comments(a.pull)
	testrig.Equal(t, len(replies), 1)
	testrig.Contains(t, replies[0].Body, "It waits.", "No fix has followed")
	testrig.Lacks(t, replies[0].Body, "Closes #7", "<!-- slotkit:state")

	g.hub.Comment(forgetest.Bot, a.pull, "Thanks")
	g.hub.Comment(forgetest.Outsider, a.pull, "LGTM")
	g.lands("#1 waits to land: bot commented, and was answered with no change")
	g.hub.Comment(forgetest.Bot, a.pull, "LGTM")
	g.lands("#1 landed")
}

// update pushes the branch as it is.
func (c githubCard) update() {
	c.Slotkit("gate")
	c.Slotkit("pr")
}

func TestGitHubOnlyAChangeAfterARemarkAnswersIt(t *testing.T) {
	const before, onBase, own = "1\n2\n3\n4\n", "one\n2\n3\n4\n", "1\n2\n3\nfour\n"
	for name, c := range map[string]struct {
		work  func(githubCard)
		lands bool
	}{
		"a rebase beside its lines": {func(a githubCard) { a.Git("pull", "-q", "--rebase", "origin", "main") }, false},
		"a conflict resolved": {func(a githubCard) {
			a.moveMain("a", "taken")
			a.Git("pull", "-q", "--no-rebase", "--no-edit", "-X", "ours", "origin", "main")
		}, false},
		"a fix within a merge": {func(a githubCard) {
			a.Git("pull", "-q", "--no-rebase", "--no-commit", "origin", "main")
			a.Commit("Merge the base", "a", "fixed")
		}, true},
		"a fix, and then another remark": {func(a githubCard) {
			a.push("fix")
			a.hub.Comment(forgetest.Bot, a.pull, "Do not merge")
			a.Run("slotkit", "pr", "wait")
		}, false},
		"a fix by an earlier holder": {func(a githubCard) {
			a.push("fix")
			a.Slotkit("card", "release", a.number)
			a.Slotkit("card", "claim", a.number)
			a.Run("slotkit", "pr", "wait")
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			g := onGitHub(t, githubdouble.Rules{}, "")
			g.hub.RunCI(allGreen)
			g.Commit("Add lines", "lines", before)
			g.Git("push", "-q")
			a := g.open("a")
			g.Commit("Change the last line", "lines", own)
			a.update()
			g.hub.Comment(forgetest.Writer, a.pull, "Not like this")
			testrig.Equal(t, g.Run("slotkit", "pr", "wait").Code, 1)
			g.moveMain("lines", onBase)
			c.work(a)
			a.update()
			g.Slotkit("pr", "handoff")
			testrig.Equal(t, g.Slotkit("land") == "#1 landed", c.lands)
			comments := g.hub.Comments(a.pull)
			testrig.Equal(t, strings.Contains(comments[len(comments)-1].Body, "No fix has followed"), !c.lands)
		})
	}
}

func TestGitHubAThreadReachesTheSessionWithoutItsOutsiders(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	a := g.handOff("a")
	say := func(login, path, body string) {
		g.hub.Review(a.pull, forge.Review{Author: login, Verdict: forge.Commented}, forge.Comment{Path: path, Line: 1, Body: body})
	}
	say(forgetest.Writer, "a", "Settled long ago")
	g.hub.ResolveThreads(a.pull)
	say(forgetest.Outsider, "outsider's path", "An outsider's wish")
	g.lands("#1 waits to land: no checks yet")
	say(forgetest.Writer, "outsider's path", "I agree with half of that")
	g.hub.Review(a.pull, forge.Review{Author: forgetest.Bot, Verdict: "pending"}, forge.Comment{Path: "a", Line: 2, Body: "A draft"})
	say(forgetest.Writer, "a", "Why?")
	say(githubdouble.Admin, "a", "Because of the export")
	g.lands("#1 returned: writer replied on a file that the branch lacks: I agree")
	testrig.Contains(t, a.shown(), "left out: 1 comment", "writer commented on a:1: Why?", "admin replied on a:1: Because of the export", "writer: Why?")
	testrig.Lacks(t, a.shown(), "outsider", "Settled", "A draft")
}

func TestGitHubRemarksThatWereNotAnsweredAreGivenAgainWhole(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.hub.RunCI(allGreen)
	a := g.handOff("a")
	g.hub.Comment(forgetest.Writer, a.pull, "A short wish")
	g.hub.Comment(forgetest.Writer, a.pull, strings.Repeat("A long wish. ", 2000)+"Its end.")
	g.lands("#1 returned")
	testrig.Contains(t, a.shown(), "A short wish", "no room here for 1 remark")

	g.Slotkit("card", "claim", a.number)
	printed := g.Run("slotkit", "pr", "wait").Stdout
	testrig.Contains(t, printed, "Its end.")
	testrig.Lacks(t, printed, "A short wish")
	g.Slotkit("card", "release", a.number)
	g.Slotkit("card", "claim", a.number)
	testrig.Contains(t, g.Run("slotkit", "pr", "wait").Stdout, "A short wish", "Its end.")
}

func TestGitHubAReviewerWhoCannotBeRequestedStopsNoPullRequest(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "[pr]\nreviewers = [\"nobody\", \"@writer\", \"Bot\"]\n")
	g.Git("switch", "-q", "-c", g.Slotkit("card", "claim", g.Slotkit("card", "add", "a")))
	g.Commit("Add a", "a", "a")
	g.Slotkit("gate")
	opened := g.Run("slotkit", "pr", "--note", "NONE")
	testrig.Equal(t, opened.Code, 0)
	testrig.Equal(t, strings.Count(opened.Stderr, "No review was requested from"), 1)
	testrig.Contains(t, opened.Stderr, "from nobody", "pr.reviewers")
	g.Slotkit("pr")
	testrig.Equal(t, g.hub.Requested(2), []string{forgetest.Writer})
}

func TestGitHubAHandOffOnOlderTextIsRefusedBeforeTheSlotHasNoticed(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	g.Write("slotkit.toml", strings.Replace(g.Read("slotkit.toml"), "200ms", "1h", 1))
	g.hub.RunCI(allGreen)
	p := slottest.Project{Repo: g.Repo}
	card := p.Add("First", "run echo a > a; touch "+p.Path("reached")+"; until [ -f "+p.Path("edited")+" ]; do sleep 0.1; done")
	g.hub.Comment(forgetest.Writer, card, "Known from the start")
	slot := p.Start("slotkit", "slot", "--once")
	testrig.Eventually(t, "the session to work", func() bool { return p.Exists("reached") })
	g.hub.Comment(forgetest.Writer, card, "A second thought")
	p.Write("../edited", "")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Equal(t, strings.Count(slot.Output(), "nothing was handed off"), 1)
	testrig.Contains(t, g.Slotkit("card", "log", "1"), "was told what has changed", "handed off")
}

func TestGitHubRevertUndoesEveryCommitOfARebaseAndNoOther(t *testing.T) {
	t.Parallel()
	for name, update := range map[string][]string{
		"as handed off":         {"fetch", "-q"},
		"rebased by a person":   {"pull", "-q", "--rebase", "origin", "main"},
		"updated with the base": {"pull", "-q", "--no-rebase", "--no-edit", "origin", "main"},
	} {
		t.Run(name, func(t *testing.T) {
			g := onGitHub(t, githubdouble.Rules{}, "")
			a := g.open("a")
			g.Commit("Address the review (#2)", "b", "b") // as a squash would be named
			a.update()
			g.Slotkit("pr", "handoff")
			g.moveMain("c", "c")
			g.Git(update...)
			g.Git("push", "-qf", "origin", a.branch)
			g.hub.RebasePull(a.pull)
			g.Slotkit("land", "--no-wait")
			testrig.Equal(t, g.filesOnMain(), "a b c")
			g.hub.RunCI(allGreen)
			g.Git("clone", "-q", "--no-local", g.origin.Root, g.Path("away")) // which never had the branch
			away := g.At(g.Path("away")).With(g.hub.Env()...)
			away.Slotkit("card", "revert", a.number)
			g.Slotkit("land")
			testrig.Equal(t, g.filesOnMain(), "c")
		})
	}
}

func TestGitHubRevertUndoesEveryCommitOfAFastForward(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	a := g.open("a")
	g.Commit("Address the review", "b", "b")
	a.update()
	g.Slotkit("pr", "handoff")
	g.hub.FastForwardPull(a.pull)
	g.Slotkit("land", "--no-wait")
	g.moveMain("c", "c")
	g.hub.RunCI(allGreen)
	g.Git("switch", "-q", "main")
	g.Slotkit("card", "revert", a.number)
	g.Slotkit("land")
	testrig.Equal(t, g.filesOnMain(), "c")
}
