//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// afterInit is a repository with the config that init writes, but for the client's path and a short patience.
func afterInit(t *testing.T) (slottest.Project, *claudetest.API) {
	t.Helper()
	t.Parallel()
	p := slottest.New(t)
	p.Git("rm", "-q", "slotkit.toml")
	p.Commit("Add a check", "Makefile", "test:\n\tfor test in $(wildcard tests/*.sh); do sh $$test || exit; done\n")
	p.Publish()
	p.Slotkit("init")
	config := strings.Replace(p.Read("slotkit.toml"), "[agent]\n", fmt.Sprintf("[agent]\ncommand = [%q]\npatience = '1s'\n", testrig.Tool(t, "claude")), 1)
	p.Git("clean", "-qfd") // the launcher would be compiled for nothing: the plugin brings its own `mage`
	p.Commit("Adopt slotkit", "slotkit.toml", config)
	p.Git("push", "-q")
	api := claudetest.Start(t, p.Repo)
	api.Subagent(reviewerCue, readHandout(), claudetest.Say(passingReview))
	return p, api
}

// finishing is the skill from a card's last edit on. A resumed conversation may have another worktree than it names first.
func finishing(file, content string) []claudetest.Step {
	return slices.Concat([]claudetest.Step{claudetest.Write(file, content), claudetest.Together(commitAll(), claudetest.Bash("mage gate"))}, reviewing(),
		[]claudetest.Step{claudetest.Bash(`mage pr --title "Done" --summary "Why." --note NONE && mage pr wait && mage pr handoff`), claudetest.Say("Delivered.")})
}

func TestANightWithNobodyThereAndAMorningInAnotherClone(t *testing.T) {
	p, api := afterInit(t)
	add := func(title string, steps ...[]claudetest.Step) {
		number := p.Slotkit("card", "add", title, "--label", "plan:skip")
		api.Script("Card #"+number+":", slices.Concat(steps...)...)
	}
	stop := claudetest.Say("Stopping.")
	p.Add("Mend the roof")
	api.Script("Card #1:", slices.Concat([]claudetest.Step{claudetest.Write(roofSpecPath, roofSpec), claudetest.Bash("mage plan submit"), stop,
		claudetest.Write("tests/roof_test.sh", roofTest)}, finishing("roof.txt", "slate"))...)
	add("Paint the door", []claudetest.Step{claudetest.Tool("AskUserQuestion", claudetest.Input{"questions": []claudetest.Input{{
		"question": "Which colour?", "header": "Colour", "multiSelect": false,
		"options": []claudetest.Input{{"label": "Red", "description": "Bold"}, {"label": "Green", "description": "Calm"}},
	}}}), stop, claudetest.Do(func(r claudetest.Request) claudetest.Step {
		return claudetest.Write("colour.txt", r.Find(`Answer: (\w+)`))
	})}, finishing("door.txt", "painted"))
	add("Build the house", []claudetest.Step{claudetest.Do(func(r claudetest.Request) claudetest.Step {
		file := r.Find("scratch folder, `([^`]+)`") + "/parts.jsonl"
		parts := `{"number": 1, "title": "Walls"}` + "\n" + `{"number": 2, "title": "Windows", "blocked_by": [1]}`
		return claudetest.Together(claudetest.Write(file, parts), claudetest.Bash("mage card split --file "+file))
	}), stop})
	add("Lay the path", []claudetest.Step{claudetest.Bash(`mage card park --reason "Order the gravel"`), stop})
	add("Sweep the yard", []claudetest.Step{claudetest.Bash("perl -e 1")}, finishing("yard.txt", "swept"))
	add("Oil the gate", []claudetest.Step{claudetest.Bash("make test")}, finishing("gate.txt", "oiled"))

	testrig.Equal(t, p.Terminal("slotkit", "slot", "--drain").Wait(), 0)
	testrig.Equal(t, p.Card(5).State+" "+p.Card(6).State, "done done")
	api.WaitFor("Never disguise")
	testrig.Contains(t, p.Slotkit("asks"), "Denied Bash: perl -e 1")

	other := p.Clone("other")
	var kinds []string
	for _, ask := range other.Asks() {
		kinds = append(kinds, string(ask.Kind))
		testrig.Equal(t, other.Card(ask.Card).Attempts == 0, ask.Kind != "parked")
		other.Slotkit("answer", ask.ID, map[bool]string{true: "Green", false: "allow"}[ask.Kind == "question"])
	}
	testrig.Equal(t, kinds, []string{"plan", "question", "split", "parked"})

	for number, name := range map[int]string{4: "path", 7: "walls", 8: "windows"} {
		api.Script(fmt.Sprintf("Card #%d:", number), finishing(name+".txt", "built")...)
	}
	testrig.Equal(t, p.Terminal("slotkit", "slot", "--drain").Wait(), 0)
	testrig.Equal(t, other.Slotkit("card", "list", "--json")+other.Slotkit("asks", "--json"), "[][]")
	other.Git("pull", "-q")
	testrig.Equal(t, other.Read("roof.txt")+other.Read("colour.txt")+other.Read("windows.txt"), "slateGreenbuilt")
	testrig.Equal(t, api.WaitFor("Answer: Green").Session, api.WaitFor("Card #2:").Session)
}

func TestAPlanInADialogIsSetAsideAndGoesOnInAnotherSlot(t *testing.T) {
	p, api := withClaude(t, `plan.approval = "required"`, `agent.patience = "1s"`)
	p.Add("Mend the roof")
	write := func(file, content string) claudetest.Step {
		return claudetest.Do(func(r claudetest.Request) claudetest.Step {
			return claudetest.Write(r.Find("Your worktree is `([^`]+)`")+"/"+file, content)
		})
	}
	api.Script("Card #1", slices.Concat([]claudetest.Step{claudetest.Write(roofSpecPath, roofSpec)}, presenting(roofSpec),
		[]claudetest.Step{claudetest.Say("Stopping."), write("roof.txt", "slate"), write("tests/roof_test.sh", "# R1.1"), commitAll(), claudetest.Bash("mage gate")},
		delivery())...)
	testrig.Equal(t, p.Terminal("slotkit", "slot", "1", "--drain").Wait(), 0)
	p.Slotkit("plan", "approve", "1")
	testrig.Equal(t, p.Terminal("slotkit", "slot", "2", "--drain").Wait(), 0)

	card := p.Card(1)
	testrig.Equal(t, card.State+" "+p.Read("roof.txt"), "done slate")
	resumed := api.WaitFor("still fresh")
	testrig.Equal(t, resumed.Session, api.WaitFor("Card #1").Session)
}

func TestAHeadlessConversationThatIsRecalledIsPaidForOnce(t *testing.T) {
	p, api := withClaude(t)
	p.Add("Mend the roof")
	p.Add("Paint the door")
	api.Script("Card #1", slices.Concat([]claudetest.Step{claudetest.Bash("perl -e 1"), claudetest.Bash("mage ask 'Which roof?'"), claudetest.Say("Stopping.")},
		writing("roof.txt", "slate"))...)
	api.Script("Card #2", writing("door.txt", "green")...)
	p.Drain("--headless")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "yes")
	p.Drain("--headless")

	requests := map[string]float64{}
	for _, request := range api.Requests() {
		requests[request.Session]++
	}
	each := func(number int) string {
		return fmt.Sprintf("%.5f", p.Card(number).Spent.Cost/requests[api.WaitFor(fmt.Sprintf("Card #%d", number)).Session])
	}
	testrig.Equal(t, p.Card(1).State, "done")
	testrig.Equal(t, each(1), each(2))
}
