package systest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

const roofSpec = "# Card 1\n\n## Rules\n\n- R1.1: The card has its file.\n\n## Paths\n\n- cards/1.txt\n"

func plans(p slottest.Project) string {
	var cards []struct {
		Number int
		Plan   string
	}
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("card", "list", "--json")), &cards))
	return fmt.Sprint(cards)
}

func TestAQuestionHoldsItsSlotOnlyWhileNothingElseIsReady(t *testing.T) {
	p := project(t, `agent.patience = "200ms"`, `forge.poll = "1s"`)
	p.Publish()
	other := p.Clone("other")
	p.Add("Mend the roof", "cost 1", "once run echo two > loose.txt", "choose Which roof?")
	term := p.Terminal("slotkit", "slot")
	id := p.AwaitAsk(1).ID
	testrig.Eventually(t, "the other clone to see the slot wait", func() bool { return strings.Contains(other.Slotkit("asks", "--json"), "elsewhere") })
	testrig.Equal(t, p.Card(1).State, "working")

	p.Await(p.Add("Paint the door"), "done")
	testrig.Equal(t, p.Await(1, "parked").Attempts, 0)
	testrig.Contains(t, p.Slotkit("status"), "You are away")
	testrig.Contains(t, other.Slotkit("asks", id), "Which roof?", "[2] Tin")
	other.Slotkit("answer", id, "2")
	p.Refused(1, "too late", "answer", id, "1")

	done := p.Await(1, "done")
	testrig.Equal(t, p.Git("show", "origin/main:answers/1.txt")+p.Git("show", "origin/main:loose.txt"), "Tintwo")
	testrig.Equal(t, done.Attempts, 1)
	testrig.Eventually(t, "each session's own dollar", func() bool { return p.Card(1).Spent.Cost == 2 })
	testrig.Contains(t, term.Output(), "works on #1: Mend the roof (resume)")
	testrig.Lacks(t, p.Slotkit("status"), "away")
}

func TestADrainingSlotSetsAStallAsideAndGoesOnAfterADenial(t *testing.T) {
	p := project(t, `agent.patience = "200ms"`)
	p.Add("Stalls", "once stall")
	p.Add("Asks", "ask rm -r build")
	testrig.Contains(t, p.Drain(), "Card #1 is parked until ask")
	testrig.Equal(t, p.Card(2).State, "done")
	testrig.Contains(t, p.Slotkit("asks"), "stalled", "I cannot decide.", "Denied Bash: rm -r build")

	testrig.Contains(t, p.Slotkit("answer", p.AwaitAsk(2).ID, "always"), "now have the rule Bash(rm ")
	testrig.Contains(t, p.Slotkit("asks", "--rules"), "Bash(rm ")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Use", "slate")
	p.Drain()
	testrig.Equal(t, p.Card(1).State, "done")
	testrig.Contains(t, p.Read(".git/slotkit/slots/1/handouts/brief.md"), "Answer: Use slate", "Bash(rm ")
	testrig.Contains(t, p.Read(".git/slotkit/slots/1/settings.json"), "Bash(rm ")
	p.Refused(2, "has no rule", "asks", "--remove-rule", "2")
	p.Slotkit("asks", "--remove-rule", "1")
	testrig.Equal(t, p.Slotkit("asks", "--rules", "--json"), "[]")
}

func TestPlansAreDraftedInTheEveningAndApprovedTogether(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	origin := p.Publish()
	p.Add("By command")
	p.Add("In a dialog", "plan mode")
	p.Slotkit("card", "add", "Needs none", "--label", "plan:skip")
	p.Add("Is sent back")
	start := origin.Git("rev-parse", "main")
	testrig.Equal(t, p.Start("slotkit", "slot", "--plan").Wait(), 0)
	testrig.Equal(t, origin.Git("log", "--all", "--format=", "--name-only", "--not", start, "--glob=refs/slotkit/*", "--", ":!docs/changes"), "")
	testrig.Equal(t, p.Card(3).Attempts, 0)

	other := p.Clone("other")
	testrig.Equal(t, plans(other), "[{1 drafted} {2 drafted} {3 none} {4 drafted}]")
	other.Refused(1, "card #3 was not approved", "plan", "approve", "1", "3", "2")
	other.Slotkit("answer", other.AwaitAsk(4).ID, "Name the slates")
	other.Commit("Touch what card 2 touches", "cards/2.txt", "early")
	other.Git("push", "-q")
	testrig.Equal(t, plans(other), "[{1 approved} {2 stale} {4 drafted} {3 none}]")
	testrig.Contains(t, other.Slotkit("card", "list"), "By command  [plan approved]")

	testrig.Equal(t, p.Start("slotkit", "slot", "--plan").Wait(), 0)
	testrig.Contains(t, p.Read(".git/slotkit/slots/1/handouts/brief.md"), "not approved. Name the slates", "write no code")
	other.Slotkit("plan", "approve", "2", "4")
	p.Drain()
	testrig.Equal(t, p.Slotkit("card", "list", "--json")+p.Slotkit("asks", "--json"), "[][]")
}

func TestASubmittedPlanIsApprovedWhileItsSessionWaits(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	p.Add("Mend the roof")
	slot := p.Start("slotkit", "slot", "--drain")
	p.AwaitAsk(1)
	testrig.Contains(t, p.Slotkit("plan", "approve", "1"), "R1.1")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Equal(t, len(p.Await(1, "done").History), 1)
}

func TestAnApprovedSpecThatWasNeverCommittedDoesNotBreakThePull(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	p.Commit("Draft a spec", "docs/changes/2-door.md", "To be written.\n")
	p.Publish()
	p.Add("Mend the roof")
	p.Add("Paint the door")
	person := p.Clone("person")
	person.Write("docs/changes/1-roof.md", roofSpec)
	person.Write("docs/changes/2-door.md", strings.NewReplacer("R1.", "R2.", "1.txt", "2.txt").Replace(roofSpec))
	person.Slotkit("plan", "approve", "1", "2")
	testrig.Equal(t, person.Slotkit("plan", "new", "1"), "docs/changes/1-roof.md")
	testrig.Equal(t, person.Read("docs/changes/1-roof.md"), roofSpec)
	person.Git("add", "docs/changes/1-roof.md")
	person.Slotkit("plan", "approve", "1")

	p.Add("Lay the path")
	person.Write("docs/changes/3-path.md", strings.NewReplacer("R1.", "R3.", "1.txt", "3.txt").Replace(roofSpec))
	submitted := person.Slotkit("plan", "submit", "3")
	person.Slotkit("plan", "new", "3")
	testrig.Equal(t, person.Slotkit("plan", "submit", "3"), submitted)
	p.Slotkit("plan", "approve", "3")
	p.Drain()
	person.Git("pull", "-q")
	testrig.Equal(t, person.Read("docs/changes/1-roof.md")+person.Read("cards/2.txt"), roofSpec+"2\n")
}

func TestASpecStaysWithThePersonWhoBuildsItsCard(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	p.Add("Mend the roof")
	p.Slotkit("card", "claim", "1")
	p.Write("docs/changes/1-roof.md", roofSpec)
	p.Slotkit("plan", "approve", "1")
	testrig.Equal(t, p.Read("docs/changes/1-roof.md"), roofSpec)
}

func TestAPersonsOwnSpecReplacesTheOneThatWasSetAside(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	p.Publish()
	p.Add("Mend the roof")
	p.Drain("--headless")
	p.Write("docs/changes/1-card.md", roofSpec+"- gutter.txt\n")
	p.Slotkit("plan", "approve", "1")
	p.Drain("--headless")
	testrig.Contains(t, p.Git("show", "origin/main:docs/changes/1-card.md"), "gutter.txt")
}

func TestAPlanSlotReleasesTheBuildThatItsLastProcessLeft(t *testing.T) {
	p := project(t)
	quitKeepingACard(p)
	testrig.Equal(t, p.Start("slotkit", "slot", "1", "--plan").Wait(), 0)
	testrig.Equal(t, p.Card(1).State, "ready")
}
