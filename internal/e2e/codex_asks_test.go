//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/codextest"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/work"
)

const commandEnded = "has ended, or got its answer"

// leftRunning starts a command outside the sandbox, and returns long before its end.
func leftRunning(command string) codextest.Step {
	return codextest.JavaScript(fmt.Sprintf(
		`text(await tools.exec_command({cmd: %q, sandbox_permissions: "require_escalated", yield_time_ms: 250}))`, command))
}

func polled() codextest.Step {
	return codextest.Do(func(r codextest.Request) codextest.Step {
		return codextest.JavaScript("text(await tools.write_stdin({session_id: " + r.Find(`"session_id":(\d+)`) + "}))")
	})
}

func TestAGateOutlastsCodexsYieldTime(t *testing.T) {
	p, api := withCodex(t, "agent.nudges = 0", "cards.max_attempts = 1",
		`gate.step = [{name = "slow", run = "for i in $(seq 600); do test -e $HOME/done && break; sleep 0.2; done; test -e $HOME/done"}]`)
	p.Add("Mend the roof")
	api.Script("Card #1", slices.Concat([]codextest.Step{codextest.Write("roof.txt", "slate"), codexCommits(),
		leftRunning("mage gate"), codextest.Say("The gate is running."), expect(t, commandEnded), polled(), expect(t, "Gate passed")}, codexDelivers())...)
	slot := p.Start("slotkit", "slot", "--drain", "--headless") // which exits at the end of a turn
	api.WaitFor(`"session_id":`)
	testrig.Eventually(t, "the gate, after the model has stopped", func() bool {
		return strings.Contains(p.Slotkit("card", "log", "1", "--transcript"), "The gate is running.") && work.Of(p.Slot(1), p.Record(1)).Busyness() == timesheet.Gate
	})
	p.At(p.Path("home")).Write("done", "")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Equal(t, p.Read("roof.txt"), "slate\n")
}

func TestCodexPlansAndAsksThroughTheList(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t, `plan.approval = "required"`, "agent.nudges = 0")
	p.Add("Mend the roof")
	allowed := p.Path("home", "allowed")
	api.Script("Card #1", slices.Concat([]codextest.Step{
		codextest.Write(roofSpecPath, roofSpec), leftRunning("mage plan submit"), codextest.Say("I wait for the plan."),
		expect(t, commandEnded), polled(), expect(t, "approved"),
		codextest.Escalated(`mage ask "Which slate?" --choice Welsh --choice Spanish`), expect(t, "answered: Welsh"),
		codextest.Escalated(`mage ask --no-wait "Which nails?" --choice Copper --choice Steel`), codextest.Say("I wait for the nails."), expect(t, "Copper"),
		// The model goes on, and even stops, while its request waits.
		codextest.JavaScript(`// @exec: {"yield_time_ms": 500}` + "\n" + fmt.Sprintf(
			`text(await tools.exec_command({cmd: "touch %s", sandbox_permissions: "require_escalated"}))`, allowed)),
		codextest.Say("I wait for leave."), expect(t, commandEnded),
		codextest.Escalated("touch " + allowed + "-not"), expect(t, "Use the ladder"),
		codextest.Write("roof_test.sh", roofTest),
	}, codexWrites("roof.txt", "slate"))...)
	term := p.Terminal("slotkit", "slot", "--drain")
	next := func(kind inbox.Kind, shown string) inbox.Ask {
		t.Helper()
		term.WaitFor(shown)
		ask := p.AwaitAsk(1)
		testrig.Equal(t, ask.Kind, kind)
		return ask
	}
	p.Slotkit("answer", next(inbox.Plan, "I wait for the plan.").ID, "allow")
	p.Slotkit("tell", "1", "Mind the gutter")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Welsh")
	term.WaitFor("I wait for the nails.")
	testrig.Eventually(t, "the session to rest", func() bool { return !p.Record(1).Expecting.IsZero() })
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Copper")
	permission := next(inbox.Permission, "I wait for leave.")
	testrig.Contains(t, permission.Summary, "outside the sandbox")
	testrig.Contains(t, p.Slotkit("status"), "needs you")
	p.Slotkit("answer", permission.ID, "allow")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "deny", "Use the ladder")

	testrig.Equal(t, term.Wait(), 0)
	testrig.Equal(t, p.Read("roof.txt"), "slate\n")
	testrig.Equal(t, p.Exists("home", "allowed") && !p.Exists("home", "allowed-not"), true)
	api.WaitFor("Mind the gutter")
	testrig.Lacks(t, p.Slotkit("card", "log", "1"), "not confirmed", "in the terminal")
}

func TestCodexsQuestionIsSetAsideAndItsConversationGoesOnInAnotherSlot(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t, `agent.patience = "1s"`)
	p.Add("Mend the roof")
	api.Script("Card #1", slices.Concat([]codextest.Step{codextest.Write("draft.txt", "uncommitted"),
		leftRunning(`mage ask "Which slate?" --choice Welsh --choice Spanish`), codextest.Say("I wait."), expect(t, "Welsh")}, codexWrites("roof.txt", "slate"))...)
	testrig.Equal(t, p.Terminal("slotkit", "slot", "1", "--drain").Wait(), 0)
	testrig.Equal(t, p.Card(1).State, "parked")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Welsh")
	testrig.Equal(t, p.Terminal("slotkit", "slot", "2", "--drain").Wait(), 0) // with no dialog about the folder
	testrig.Equal(t, p.Read("draft.txt")+p.Read("roof.txt"), "uncommitted\nslate\n")
	testrig.Equal(t, api.WaitFor("is yours again").Thread, api.Requests()[0].Thread)
}

func TestCodexIsParkedAtItsTimeLimit(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t, `budget.time = "6s"`)
	p.Add("Mend the roof")
	api.Script("Card #1", codextest.Write("draft.txt", "uncommitted"), codextest.Shell("sleep 100"))
	p.Drain("--headless")
	testrig.Equal(t, p.Card(1).State, "parked")
	testrig.Contains(t, p.Card(1).Text, "limit of 9s")
}

func TestARequestThatCodexGivesUpHoldsNothingUp(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t)
	p.Add("Mend the roof")
	listed := make(chan struct{})
	givesUp := codextest.Do(func(r codextest.Request) codextest.Step {
		return codextest.Function("wait", codextest.Input{"cell_id": r.Find(`cell ID (\d+)`), "terminate": true})
	})
	api.Script("Card #1", slices.Concat([]codextest.Step{
		codextest.JavaScript(`// @exec: {"yield_time_ms": 500}` + "\n" + `await tools.exec_command({cmd: "true", sandbox_permissions: "require_escalated"})`),
		codextest.Hold(listed), givesUp, codextest.Shell("sleep 1"), codextest.Say("Never mind."),
	}, codexWrites("roof.txt", "slate"))...)
	term := p.Terminal("slotkit", "slot", "--drain")
	p.AwaitAsk(1)
	close(listed)
	testrig.Equal(t, term.Wait(), 0)
	testrig.Equal(t, p.Read("roof.txt"), "slate\n")
}
