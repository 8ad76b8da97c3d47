package systest

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
)

const (
	laxGate     = `gate.step = [{name = "roof", run = "echo lax"}]`
	gateDiffers = "The gate of main differs from this branch's"
)

// tightenGate commits a laxGate that fails on a roof of straw.
func tightenGate(r *testrig.Repo) {
	r.T.Helper()
	r.Commit("Tighten the gate", "slotkit.toml", strings.Replace(r.Read("slotkit.toml"), "echo lax", "! grep straw roof.txt", 1))
}

func TestBaseGateIsFetchedAndCachedByItsOwnSteps(t *testing.T) {
	p := project(t, laxGate)
	p.Publish()
	work := byHand(p, "Mend the roof", "roof.txt", "straw")
	work.Slotkit("gate")
	same := work.Slotkit("gate", "--base")
	testrig.Contains(t, same, "1 cached")
	testrig.Lacks(t, same, "differs")

	other := p.Clone("other")
	tightenGate(other.Repo)
	other.Git("push", "-q")
	testrig.Contains(t, work.Slotkit("gate"), "1 cached")
	red := work.Run("slotkit", "gate", "--base")
	testrig.Equal(t, red.Code, 1)
	testrig.Contains(t, red.Stdout, `step "roof" failed`, "straw")
	testrig.Contains(t, work.Slotkit("gate", "--base", "--list"), "! grep straw roof.txt")
	work.Refused(2, "--install-hook", "gate", "--base", "--install-hook")

	work.Write("roof.txt", "slate")
	testrig.Contains(t, work.Slotkit("gate", "--base"), "1 passed", "`slotkit pr` still needs a pass of `slotkit gate`")
	work.Commit("Use slate")
	testrig.Contains(t, work.Slotkit("gate", "--base"), "1 cached")
	work.Refused(1, "no receipt", "pr", "--note", "NONE")
}

func TestBaseGateIsExplainedInTheBrief(t *testing.T) {
	p := project(t, laxGate, "cards.max_attempts = 2")
	work := byHand(p, "Mend the roof", "roof.txt", "straw")
	handOff(work)
	work.Git("switch", "--detach")
	tightenGate(p.Repo)
	testrig.Equal(t, p.Slotkit("land"), "#1 returned: The gate fails on its merge with main.")
	p.Drain()
	testrig.Contains(t, p.Read(".git/slotkit/slots/1/handouts/brief.md"), gateDiffers, "`slotkit gate --base`", "or merge main", `step "roof" failed`)
}

func TestBaseGateAdviceFitsTheCause(t *testing.T) {
	p := project(t, `gate.step = [{name = "one roof", run = "[ $(ls | grep -c roof) -lt 2 ]"}]`)
	handOff(byHand(p, "Is red together", "tin-roof", ""))
	p.Commit("Add a roof", "slate-roof", "")
	handOff(byHand(p, "Weakens the gate", "straw-roof", "", "slotkit.toml", ""))
	testrig.Contains(t, p.Slotkit("land"), "#1 returned", "#2 returned")
	testrig.Lacks(t, p.Card(1).Text, "--base")
	testrig.Contains(t, p.Card(2).Text, gateDiffers)
	testrig.Lacks(t, p.Card(2).Text, "or merge main")
}

func TestBaseGateIsExplainedForARedCheckAlone(t *testing.T) {
	const workflow = "on: push\njobs:\n  ci:\n    runs-on: ubuntu-latest\n    steps:\n      - name: lint\n        run: echo lax\n"
	g := onGitHub(t, githubdouble.Rules{}, noRetries+"[gate]\nworkflow = \"ci.yml\"\n")
	pushToMain := func(files ...string) {
		g.Git("switch", "-q", "main")
		g.Commit("Move on", files...)
		g.Git("push", "-q")
		g.passBase()
	}
	pushToMain("ci.yml", workflow)
	early, red, clashing := g.handOff("early"), g.handOff("red"), g.handOff("clashing")
	early.check(forge.CheckFailed)
	g.Slotkit("land", "--no-wait")
	testrig.Contains(t, early.shown(), `The check "ci" failed`)
	testrig.Lacks(t, early.shown(), "--base")

	pushToMain("clashing", "other")
	red.check(forge.CheckFailed)
	g.Slotkit("land", "--no-wait") // which tries it with the new base
	red.check(forge.CheckFailed)
	pushToMain("ci.yml", workflow+"        env:\n          STRICT: yes\n")
	g.Slotkit("land", "--no-wait")
	testrig.Contains(t, red.shown(), `The check "ci" failed`, gateDiffers)
	testrig.Contains(t, clashing.shown(), "It conflicts")
	testrig.Lacks(t, clashing.shown(), "--base")
}
