package systest

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/githubdouble"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

type logged struct {
	Kind, Text string
	Cost       float64 `json:"cost_usd"`
}

// story returns the card's events of these kinds, one to a line, and its whole cost.
func story(p slottest.Project, kinds string) (lines string, cost float64) {
	p.T.Helper()
	var events []logged
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("card", "log", "1", "--json")), &events))
	for _, e := range events {
		cost += e.Cost
		if slices.Contains(strings.Fields(kinds), e.Kind) {
			lines += e.Kind + ": " + e.Text + "\n"
		}
	}
	return lines, cost
}

func TestCardLogExplainsACrashAConflictAndTheLanding(t *testing.T) {
	p := project(t)
	p.Publish()
	rival := p.Clone("rival")
	rival.Commit("Thatch the roof", "roof.txt", "thatch")
	p.Add("Fix the roof", "once run echo slate > roof.txt", "once crash", "once cost 0.5", "skip wait",
		fmt.Sprintf("once run until [ -e '%s' ]; do sleep 0.1; done", rival.Path("pushed")))
	slot := p.Start("slotkit", "slot", "--drain")
	slot.WaitFor("(resume)")
	rival.Git("push", "-q")
	testrig.Must(t, os.WriteFile(rival.Path("pushed"), nil, 0o600))
	testrig.Equal(t, slot.Wait(), 0)

	const shared = "claim retry hand-off return release park landing close"
	want := regexp.MustCompile(`^claim: claimed by slot 1 on .*, attempt 1
retry: Attempt 1 ended: its session ended before the hand-off \(.*killed.*\) \(costs an attempt\)
hand-off: handed off pull request #1
return: returned from landing \(costs no attempt\): It conflicts with main in roof.txt.
claim: claimed by slot 1 on .*, attempt 2
hand-off: handed off pull request #1
landing: merged pull request #1
$`)
	for name, clone := range map[string]slottest.Project{"its own clone": p, "another clone": rival} {
		if lines, cost := story(clone, shared); !want.MatchString(lines) || cost != 0.5 {
			t.Errorf("from %s, the card cost $%.2f and its log is:\n%s", name, cost, clone.Slotkit("card", "log", "1"))
		}
	}
}

func TestTheLandersGateResultIsLogged(t *testing.T) {
	p := project(t, `gate.step = [{name = "apart", run = "! ls roof.txt door.txt"}]`)
	handOff(byHand(p, "Fix the roof", "roof.txt", "slate"))
	p.Commit("Add a door", "door.txt", "")
	p.Slotkit("land")
	lines, _ := story(p, "pr gate return")
	testrig.Contains(t, lines, "pr: opened pull request #1\n", "gate: failed on the merge with main: ", "(costs an attempt): The gate fails")
	testrig.Equal(t, strings.Count(lines, "gate: failed"), 2)
}

func TestADryRunLeavesACardWithAClosedPullRequestAlone(t *testing.T) {
	g := onGitHub(t, githubdouble.Rules{}, "")
	c := g.open("roof")
	g.hub.ClosePull(c.pull)
	before := g.origin.Git("for-each-ref")
	c.Refused(3, "closed without a merge", "pr", "--dry-run")
	testrig.Equal(t, g.origin.Git("for-each-ref"), before)
	c.Refused(3, "closed without a merge", "pr")
	testrig.Contains(t, c.shown(), "parked")
}
