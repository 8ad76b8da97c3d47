package systest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// atLanding is a gate whose one step runs script in the lander's worktree alone, where $T is the sandbox.
func atLanding(script string) string {
	return fmt.Sprintf(`gate.step = [{name = "check", run = 'case $PWD in */land) T=$PWD/../..; echo run >> $T/runs; %s;; esac'}]`, script)
}

func landingRuns(p slottest.Project) int { return strings.Count(p.Read("../runs"), "run\n") }

func handOffAll(p slottest.Project, names ...string) {
	p.T.Helper()
	for _, name := range names {
		p.HandOff(name, name, name)
	}
}

func TestABatchIsCheckedOnceAndMovesTheBaseOnce(t *testing.T) {
	for _, remote := range []bool{false, true} {
		t.Run(fmt.Sprint("remote=", remote), func(t *testing.T) {
			p := project(t, atLanding("true"), "land.batch = 3", `land.method = "merge"`)
			base := p.Repo
			if remote {
				base = p.Publish()
				base.Git("config", "core.logAllRefUpdates", "true")
			}
			handOffAll(p, "a", "b", "c", "d")
			p.Slotkit("land")
			testrig.Equal(t, landingRuns(p), 2)
			testrig.Equal(t, base.Git("log", "--first-parent", "--format=%s", "-4", "main"), "d (#4)\nc (#3)\nb (#2)\na (#1)")
			testrig.Equal(t, base.Git("rev-parse", "main@{1}", "main@{2}"), base.Git("rev-parse", "main~1", "main~4"))
			testrig.Equal(t, base.Git("diff", "--name-only", "main~3", "main~2"), "b")
		})
	}
	t.Parallel()
}

func TestARedBatchCostsOnlyTheCardAtFault(t *testing.T) {
	p := project(t, atLanding("echo two doors; ! ls front back"))
	handOffAll(p, "a", "front", "c", "back", "e")
	testrig.Equal(t, p.Slotkit("land"), "#1 landed\n#2 landed\n#3 landed\n#4 returned: The gate fails on its merge with main.\n#5 landed")
	testrig.Contains(t, p.Card(4).Text, "two doors")
	testrig.Equal(t, landingRuns(p), 6) // 5 cards, 2, 1, then #4 twice, and #5: the base had just passed
}

func TestAFlakeAtLandingCostsNoAttemptAndIsJournalled(t *testing.T) {
	p := project(t, atLanding("! mkdir $T/flaked"))
	handOffAll(p, "a")
	testrig.Equal(t, p.Slotkit("land"), "#1 landed")
	lines, _ := story(p, "flaky return")
	testrig.Contains(t, lines, `flaky: the gate's step "check" failed and then passed on tree `)
	testrig.Lacks(t, lines, "return")
}

func TestLandingTrustsNeitherASlotsPassNorItsOwnLeftovers(t *testing.T) {
	p := project(t, `gate.step = [{name = "app", run = "sh app.sh", paths = ["app.sh"]}]`, "land.retries = 0")
	p.Commit("Add the app", ".gitignore", "lib/\n", "app.sh", "mkdir -p lib; echo true > lib/made.sh")
	handOffAll(p, "a")
	p.Slotkit("land")
	p.HandOff("Stop making it", "app.sh", ". ./lib/made.sh")
	p.HandOff("Add a helper", "app.sh", ". ./lib/util.sh", "lib/util.sh", "true")
	testrig.Contains(t, p.Slotkit("land"), "#2 returned", "#3 returned")
	testrig.Contains(t, p.Card(3).Text, "fail in a clean checkout", "git status --ignored")
	p.CheckFreshClone(p.Root)
}

func TestALongGateShowsItsBatchAndKeepsTheLease(t *testing.T) {
	p := project(t, atLanding("until [ -e $T/go ]; do sleep 0.05; done"), "land.batch = 2", `cards.lease = "6s"`)
	origin := p.Publish()
	handOffAll(p, "a", "b", "c")
	lander := p.Start("slotkit", "land")
	testrig.Eventually(t, "the gate", func() bool { return landingRuns(p) == 1 })
	var shown board.Board
	testrig.Must(t, json.Unmarshal([]byte(p.Slotkit("status", "--json")), &shown))
	var rows []string
	for _, l := range shown.Landing {
		rows = append(rows, fmt.Sprint(l.Place, " ", l.InBatch, " ", l.Why))
	}
	const gated = " true in a batch of 2: the gate is running on its merge with main"
	testrig.Equal(t, rows, []string{"1" + gated, "2" + gated, "3 false #1 is ahead of it"})
	testrig.Contains(t, p.Slotkit("status"), "Landing · a batch of 2")

	lease := origin.Git("rev-parse", "refs/slotkit/claims/land")
	testrig.Eventually(t, "a renewal", func() bool { return origin.Git("rev-parse", "refs/slotkit/claims/land") != lease })
	rival := p.Clone("rival")
	testrig.Contains(t, rival.Slotkit("land", "--no-wait"), "another machine is landing")
	rival.Commit("Push in the middle", "notes", "mine")
	rival.Git("push", "-q")
	p.Write("../go", "")
	testrig.Equal(t, lander.Wait(), 0)
	testrig.Equal(t, origin.Git("log", "--format=%s", "-4", "main"), "c (#3)\nb (#2)\na (#1)\nPush in the middle")
	testrig.Equal(t, landingRuns(p), 3)
}

func TestDrainInAFreshCloneLandsWhatWaits(t *testing.T) {
	p := project(t)
	origin := p.Publish()
	handOffAll(p, "a")
	p.Clone("runner").Drain()
	testrig.Equal(t, origin.Git("show", "main:a"), "a")
}

func TestAConflictCostsNoAttemptAndATwiceBeatenCardGoesFirst(t *testing.T) {
	p := project(t, "cards.max_attempts = 1")
	resolve := func(number int, content string) {
		card := fmt.Sprint(number)
		desk := p.At(p.Path("desk"))
		desk.Git("switch", "-q", p.Slotkit("card", "claim", card))
		desk.Git("merge", "-q", "-X", "ours", "main")
		desk.Commit("Resolve", "list", content)
		handOff(desk)
		desk.Git("switch", "-q", "--detach")
	}
	p.HandOff("Unlucky", "list", "1")
	for round := range 2 {
		p.Commit("Be first", "list", fmt.Sprint("theirs ", round))
		testrig.Equal(t, p.Slotkit("land"), "#1 returned: It conflicts with main in list.")
		if round == 0 {
			resolve(1, "1 again")
		}
	}
	p.HandOff("Newer", "list", "2")
	p.HandOff("Elsewhere", "other", "3")
	testrig.Equal(t, p.Slotkit("land"), "#2 waits to land: #1 has lost twice on the same files, and lands first\n#3 landed")
	resolve(1, "1 at last")
	testrig.Equal(t, p.Slotkit("land"), "#2 returned: It conflicts with main in list.\n#1 landed")
	testrig.Equal(t, p.Card(2).Attempts, 0)
}

func TestACardThatIsHandedOffDuringALookIsLookedAtToo(t *testing.T) {
	p := project(t, `base = "main"`, `land.mode = "manual"`)
	origin := p.Publish()
	handOffAll(p, "a")
	lander := holdAt(p, origin, "merge-tree", 1, "land", "--no-wait").slot
	handOffAll(p, "b")
	p.Write("../bin/git.free", "")
	testrig.Equal(t, lander.Wait(), 0)
	testrig.Contains(t, lander.Output(), "#2 waits to land: land.mode is manual")
}
