package systest

import (
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func TestAProtectedChangeWaitsForAPersonAndHoldsUpNoOtherCard(t *testing.T) {
	p := project(t)
	p.Publish()
	p.Add("Loosens the rules", "run echo '# lax' >> slotkit.toml; echo slate > roof.txt", "late slotkit asks --json > "+p.Path("seen"),
		`late slotkit answer $(sed 's/.*"id":"\([^"]*\)".*/\1/' `+p.Path("seen")+") allow")
	p.Add("Is honest")
	testrig.Contains(t, p.Drain(), "failed at `slotkit answer")
	testrig.Equal(t, p.Card(2).State, "done")
	testrig.Lacks(t, p.Git("show", "origin/main:slotkit.toml"), "# lax")
	ask := p.AwaitAsk(1)
	testrig.Equal(t, ask.Kind, "protected")
	testrig.Contains(t, ask.Detail, "+# lax")
	testrig.Lacks(t, ask.Detail, "roof.txt")
	p.With("SLOTKIT_SLOT=1").Refused(1, "", "answer", ask.ID, "allow")

	other := p.Clone("other")
	other.Slotkit("land", "--no-wait")
	testrig.Equal(t, other.AwaitAsk(1).ID, ask.ID)
	other.Slotkit("answer", ask.ID, "allow")
	testrig.Equal(t, other.Slotkit("land"), "#1 landed")
	testrig.Contains(t, other.Git("show", "origin/main:slotkit.toml"), "# lax")
	testrig.Equal(t, len(p.Card(1).History), 1)
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "protected files was allowed by ")
}

func TestConsentCoversThoseHunksAlone(t *testing.T) {
	p := project(t, `land.protect = ["deploy/**"]`)
	work := byHand(p, "Deploy it", "deploy/prod.yml", "replicas: 2\n", "roof.txt", "slate")
	comeBack := func(files ...string) {
		t.Helper()
		p.Slotkit("card", "revoke", "1")
		p.Slotkit("card", "claim", "1")
		work.Commit("More", files...)
		handOff(work)
	}
	handOff(work)
	p.Slotkit("answer", p.AwaitAsk(1).ID, "allow")
	comeBack("roof.txt", "tin")
	testrig.Equal(t, p.Card(1).State, "handed-off")

	comeBack("deploy/prod.yml", "replicas: 200\n")
	ask := p.AwaitAsk(1)
	testrig.Contains(t, ask.Detail, "+replicas: 200")
	p.Slotkit("answer", ask.ID, "deny", "Two will do.")
	returned := p.Card(1)
	testrig.Equal(t, returned.State, "ready")
	testrig.Contains(t, returned.Text, "did not allow its change", "Two will do.")
	testrig.Equal(t, p.Slotkit("land"), "Nothing waits to land.")
}

func TestRevokingACardWithdrawsItsProtectedAsk(t *testing.T) {
	p := project(t)
	handOff(byHand(p, "Instruct it", "CLAUDE.md", "Be brief.\n"))
	testrig.Equal(t, p.AwaitAsk(1).Kind, "protected")
	p.Slotkit("card", "revoke", "1")
	testrig.Equal(t, p.Card(1).State, "ready")
	testrig.Equal(t, len(p.Asks()), 0)
}

func TestTheLanderAsksAboutWhatBecameProtectedAfterTheHandOff(t *testing.T) {
	p := project(t)
	handOff(byHand(p, "Deploy it", "deploy/prod.yml", "replicas: 2\n"))
	p.Configure(`land.protect = ["deploy"]`)
	testrig.Contains(t, p.Run("slotkit", "land").Stdout, "protected files")
	testrig.Equal(t, p.Git("ls-tree", "main", "deploy"), "")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "allow")
	testrig.Lacks(t, p.Slotkit("status"), "protected")
	testrig.Equal(t, len(p.Asks()), 0)
	testrig.Equal(t, p.Card(1).History[0].Outcome, "handed off")
	testrig.Equal(t, p.Slotkit("land"), "#1 landed")
}

func TestAnAllowedChangeStillWaitsForAManualMerge(t *testing.T) {
	p := project(t, `land.mode = "manual"`)
	handOff(byHand(p, "Instruct it", "CLAUDE.md", "Be brief.\n"))
	p.Run("slotkit", "land")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "allow")
	p.Run("slotkit", "land")
	testrig.Equal(t, p.AwaitAsk(1).Kind, "landing")
}

func TestAPersonWhoMergesAProtectedChangeClosesItsAsk(t *testing.T) {
	p := project(t)
	handOff(byHand(p, "Instruct it", "CLAUDE.md", "Be brief.\n"))
	p.Git("merge", p.Card(1).Branch)
	testrig.Equal(t, p.Slotkit("land"), "#1 landed")
	testrig.Equal(t, len(p.Asks()), 0)
	testrig.Lacks(t, p.Card(1).Text, "Allow a change")
}

func TestTheReleasedBinaryDoesNotLandAProtectedChangeThatWaits(t *testing.T) {
	p := mixedProject(t)
	p.Slotkit("card", "add", "Instruct it")
	work := p.At(p.Path("work"))
	p.Git("worktree", "add", "-b", p.Slotkit("card", "claim", "1"), work.Root, "main")
	p.Slotkit("card", "edit", "1", "--label", "plan:skip")
	work.Commit("Work", "CLAUDE.md", "Be brief.\n")
	work.Slotkit("pr", "review", "pass")
	handOff(work)
	released(p).Slotkit("land")
	testrig.Equal(t, p.Git("ls-tree", "main", "CLAUDE.md"), "")
	testrig.Contains(t, released(p).Card(1).Text, "parked", "Allow a change to protected files: CLAUDE.md")
}

func TestGitHubsAutoMergeDoesNotGetRoundAProtectedChange(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{AutoMerge: true, Checks: []string{"ci"}}, "")
	c := g.open("roof")
	for _, step := range []func(){
		func() { c.push("CLAUDE.md") },
		func() { g.Run("slotkit", "pr", "wait", "--timeout", "1ms") },
		func() { g.Slotkit("pr", "handoff") },
		func() { g.lands("#1 waits to land: it changes protected files") },
	} {
		g.hub.Schedule(c.pull)
		step()
		testrig.Equal(t, g.hub.AutoMerges(c.pull), false)
	}
	c.check(forge.CheckPassed)
	g.lands("#1 waits to land: it changes protected files")
	testrig.Equal(t, g.filesOnMain(), "")
	g.Slotkit("answer", slottest.Project{Repo: g.Repo}.AwaitAsk(1).ID, "allow")
	g.lands("#1 landed")
}

func TestASessionPushesToAnOpenPullRequestOnlyThroughTheChecks(t *testing.T) {
	p := project(t)
	p.Publish()
	p.Add("Mend the roof", "run echo slate > roof.txt && git add . && git commit -qm Roof && slotkit gate && slotkit pr --note NONE",
		"run git push origin card/1-mend-the-roof")
	testrig.Contains(t, p.Drain(), "pull request #1 is open, and `slotkit pr` pushes")
}
