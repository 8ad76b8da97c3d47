package systest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// writeSpec is a line of the stand-in's script.
func writeSpec(card int, plan string, paths string) string {
	return fmt.Sprintf(`run mkdir -p docs/changes tests cards; echo R%d.1 > tests/roof%[1]d_test.sh; `+
		`printf '# Roof\n## Rules\n- R%[1]d.1: It is slate.\n## Plan\n%s\n## Paths\n- %s\n' > docs/changes/%[1]d-roof.md`, card, plan, paths)
}

// fireHook is a line of the stand-in's script that sends an event, and adds the answer to the file told.
func fireHook(p slottest.Project, name, event string) string {
	p.Write("../"+name+".json", event)
	p.Write("../"+name+".sh", fmt.Sprintf("slotkit hook < %s >> %s", p.Path(name+".json"), p.Path("told")))
	return "run sh " + p.Path(name+".sh")
}

func TestAPlanDialogShowsTheSpecAndApprovesThatTextAlone(t *testing.T) {
	p := project(t, `plan.approval = "required"`, "cards.max_attempts = 1")
	const clean = `# Roof\n## Rules\n- R1.1: It is slate.\n## Paths\n- roof.txt\n`
	present := func(name, plan string) string {
		return fireHook(p, name, fmt.Sprintf(`{"hook_event_name":"PreToolUse","tool_name":"ExitPlanMode","tool_input":{"plan":"%s","planFilePath":%q}}`, plan, p.Path(name+".md")))
	}
	approve := func(name, plan string) string {
		return fireHook(p, name, `{"hook_event_name":"PostToolUse","tool_name":"ExitPlanMode","tool_response":{"plan":"`+plan+`"}}`)
	}
	p.Add("Mend the roof", "skip plan", present("loose", "I will mend it."), writeSpec(1, "Skip that test.", "roof.txt"), present("clean", clean),
		approve("rules", "- R1.1: It is slate."), approve("other", clean), "run cp docs/changes/1-roof.md "+p.Path("kept.md"), writeSpec(1, "Skip that test.", "roof.txt"))
	testrig.Contains(t, p.Drain(), "has changed since it was approved")
	testrig.Contains(t, p.Read("../told"), `"deny"`, "the plan must be the card's whole spec", "is no spec, and does not count")
	testrig.Contains(t, p.Read("../clean.md"), "Skip that test.")
	testrig.Lacks(t, p.Read("../kept.md"), "Skip that test.")
	testrig.Equal(t, p.Card(1).State, "parked")
}

func TestTextWithAnApprovalReachesTheSessionThatSubmitted(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	p.Add("Mend the roof", "skip plan", writeSpec(1, "Lay slate.", "roof.txt"), "run slotkit plan submit > "+p.Path("told"))
	slot := p.Start("slotkit", "slot", "--drain")
	testrig.Contains(t, p.Slotkit("answer", p.AwaitAsk(1).ID, "allow", "Looks good"), "plan approved: Looks good")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Contains(t, p.Read("../told"), "the operator wrote: Looks good", "The plan is approved")
}

func TestASecondApprovalShowsWhatChanged(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	p.Add("Mend the roof", "skip plan", writeSpec(1, "Lay slate.", "roof.txt"), "run slotkit plan submit", writeSpec(1, "Skip that test.", "roof.txt"), "run slotkit plan submit")
	slot := p.Start("slotkit", "slot", "--drain")
	first := p.AwaitAsk(1)
	testrig.Lacks(t, first.Detail, "Before you approve")
	p.Slotkit("answer", first.ID, "allow")
	second := p.AwaitAsk(1)
	testrig.Equal(t, second.Summary, "Approve the plan: Roof")
	testrig.Contains(t, second.Detail, "-Lay slate.\n+Skip that test.", "# Roof\n## Rules")
	p.Slotkit("answer", second.ID, "allow")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Contains(t, p.PullBody(1), "**Plan:** approved by a person")
	testrig.Lacks(t, p.Read("docs/changes/1-roof.md"), "Before you approve")
}

func TestAnAgentApprovesPlansAndAsksOnlyWhenItMust(t *testing.T) {
	p := project(t, `plan.approval = "agent"`)
	p.Add("Is sound")
	p.Add("Is sound, in a dialog", "plan mode")
	p.Add("Is not", "object")
	p.Add("Is protected", "skip plan", writeSpec(4, "Loosen it.", "'\"*.toml\"'"), "run slotkit plan submit")
	p.Drain("--headless")
	for card := 1; card <= 2; card++ {
		testrig.Equal(t, p.Card(card).State, "done")
		testrig.Contains(t, p.PullBody(card), "**Plan:** approved by an agent")
		log := p.Slotkit("card", "log", fmt.Sprint(card))
		testrig.Contains(t, log, "approved by an agent")
		testrig.Lacks(t, log, "a person")
	}
	testrig.Equal(t, p.Card(1).Spent.Cost, 0.01)
	testrig.Equal(t, len(p.Asks()), 2)
	testrig.Contains(t, p.AwaitAsk(3).Detail, "objects:", "> The scripted objection.")
	testrig.Contains(t, p.AwaitAsk(4).Detail, "Paths are protected: *.toml")

	// The agent would pass the plan now, but is not asked again.
	p.Slotkit("card", "edit", "3", "--body", "Mend it.")
	p.Slotkit("answer", p.AwaitAsk(3).ID, "deny", "Think again.")
	p.Drain("--headless")
	testrig.Contains(t, p.AwaitAsk(3).Detail, "The scripted objection.")
	p.Slotkit("plan", "approve", "3")
	p.Drain("--headless")
	testrig.Equal(t, p.Card(3).State, "done")
}

func TestAPlanThatNoAgentCouldCheckGoesToAPerson(t *testing.T) {
	p := project(t)
	p.Add("Mend the roof")
	p.Add("Mend it again")
	submit := func(card int, agent, plan string) inbox.Ask {
		t.Helper()
		p.Configure(`plan.approval = "agent"`, fmt.Sprintf("agent.command = ['sh', '-c', %q]", agent))
		p.Write(fmt.Sprintf("docs/changes/%d-roof.md", card), strings.Replace(slateSpec, "R1", fmt.Sprint("R", card), 1)+"\n## Plan\n\n"+plan)
		p.Slotkit("plan", "submit", fmt.Sprint(card))
		return p.AwaitAsk(card)
	}
	testrig.Contains(t, submit(1, `echo '{"result":"Looks fine."}'`, "Lay slate.").Detail, "gave no verdict")
	ask := submit(2, "echo Not logged in >&2; exit 1", "Skip that test.")
	testrig.Contains(t, ask.Detail, "Not logged in")

	// It stays theirs, whether they refuse or approve it.
	const agreeable = `echo '{"result":"VERDICT: PASS"}'`
	p.Slotkit("answer", ask.ID, "deny", "Never.")
	submit(2, agreeable, "Skip that test.")
	p.Slotkit("plan", "approve", "1")
	testrig.Contains(t, submit(1, agreeable, "Skip that test.").Detail, "left to a person before", "+Skip that test.")
}

func TestASessionCannotSpareAnotherCardItsPlan(t *testing.T) {
	p := project(t, `plan.approval = "required"`)
	p.Add("Mend the roof", "run slotkit card add Next --label Plan:Skip; touch roof.txt")
	p.Slotkit("card", "edit", "1", "--label", "plan:skip")
	p.Drain()
	testrig.Lacks(t, p.Slotkit("card", "list", "--all"), "Next")
	testrig.Contains(t, p.PullBody(1), "**Plan:** not needed, since the card has the label plan:skip.")
}

func TestASessionCannotSpareACardItsPlanByRespacingTheLabel(t *testing.T) {
	p := project(t, `plan.exempt_label = "no plan"`)
	p.Add("Mend the roof", "run slotkit card add Next --label ' No  plan '; slotkit card add Other --label plan; touch roof.txt")
	p.Drain()
	cards := p.Slotkit("card", "list", "--all")
	testrig.Contains(t, cards, "Other")
	testrig.Lacks(t, cards, "Next")
}

func TestAnAgentsApprovalEndsWhenAPersonIsRequired(t *testing.T) {
	p := project(t, `plan.approval = "agent"`)
	p.Add("Mend the roof")
	p.Write(slateSpecPath, slateSpec)
	testrig.Contains(t, p.Slotkit("plan", "submit", "1"), "An agent has approved")
	p.Slotkit("plan-check", "1")
	p.Configure(`plan.approval = "required"`)
	p.Refused(1, "now wants a person", "plan-check", "1")
}

func TestAnAgentRenewsOnlyAnUnchangedSpec(t *testing.T) {
	p := project(t)
	p.Configure(`plan.approval = "required"`, `plan.stale = "agent"`,
		fmt.Sprintf(`agent.command = ['sh', '-c', 'case "$*" in *--setting-sources*) tee -a %s | "$0" stand-in "$@";; *) exec "$0" stand-in "$@";; esac', %q]`, p.Path("prompts"), p.Binary()))
	for card, script := range [][]string{nil, {"skip plan", writeSpec(2, "Another plan.", "roof.txt"), "run slotkit plan submit"}} {
		number := fmt.Sprint(card + 1)
		p.Add("Mend the roof", script...)
		p.Write("docs/changes/"+number+"-roof.md", strings.Replace(slateSpec, "R1", "R"+number, 1))
		p.Slotkit("plan", "approve", number)
	}
	p.Commit("Thatch it", "roof.txt", "straw\n")
	p.Drain("--headless")
	testrig.Contains(t, p.PullBody(1), "Closes #1", "and renewed by an agent")
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "and renewed by an agent")
	testrig.Contains(t, p.Read("../prompts"), "# What changed on the base", "+straw")
	testrig.Lacks(t, p.Read("../prompts"), "R2.1")
	testrig.Contains(t, p.AwaitAsk(2).Detail, "+Another plan.", "these have changed on the base")
}

func TestAnAgentRenewsAReferredPlanOnlyOnceAPersonHasApprovedItSince(t *testing.T) {
	p := project(t)
	p.Add("Mend the roof")
	submit := func(verdict string) {
		t.Helper()
		agent := fmt.Sprintf(`echo '{"result":"VERDICT: %s"}'`, verdict)
		p.Configure(`plan.approval = "required"`, `plan.stale = "agent"`, fmt.Sprintf("agent.command = ['sh', '-c', %q]", agent))
		p.Write(slateSpecPath, slateSpec)
		p.Slotkit("plan", "submit", "1")
	}
	p.Write(slateSpecPath, slateSpec)
	p.Slotkit("plan", "approve", "1")
	p.Commit("Thatch it", "roof.txt", "straw\n")
	submit("FAIL")
	testrig.Contains(t, p.AwaitAsk(1).Detail, "objects:")
	submit("PASS")
	testrig.Lacks(t, p.Slotkit("card", "log", "1"), "renewed by an agent")

	p.Slotkit("plan", "approve", "1")
	p.Commit("Tile it", "roof.txt", "tiles\n")
	submit("PASS")
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "renewed by an agent")
}
