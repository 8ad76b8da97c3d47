//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// withClaude makes a project whose agent is the real client, with a scripted model.
func withClaude(t *testing.T, settings ...string) (slottest.Project, *claudetest.API) {
	t.Helper()
	t.Parallel()
	p := slottest.New(t, append([]string{fmt.Sprintf("agent.command = [%q]", testrig.Tool(t, "claude"))}, settings...)...)
	return p, claudetest.Start(t, p.Repo)
}

func commitAll() claudetest.Step { return claudetest.Bash(`git add -A && git commit -m "Work"`) }

// delivery is the skill's last steps.
func delivery() []claudetest.Step {
	return []claudetest.Step{claudetest.Bash(`mage pr --title "Done" --summary "Why." --note "It works."`),
		claudetest.Bash("mage pr wait"), claudetest.Bash("mage pr handoff"), claudetest.Bash("mage end-session"), claudetest.Say("Delivered, and goodbye.")}
}

// writing is a whole card that needs no plan or review.
func writing(file, content string) []claudetest.Step {
	return append([]claudetest.Step{claudetest.Write(file, content), commitAll(), claudetest.Bash("mage gate")}, delivery()...)
}

func noToolFailed(t *testing.T, api *claudetest.API) {
	t.Helper()
	for _, request := range api.Requests() {
		if result := request.LastResult(); result.Failed {
			t.Fatalf("a tool call failed: %s", result.Text)
		}
	}
}

func TestSlotTakesTwoCardsToTheBase(t *testing.T) {
	p, api := withClaude(t, `gate.step = [{name = "check", run = "cksum README.md && sh -c true"}]`)
	p.Add("Mend the roof")
	p.Add("Paint the door")
	seen := make(chan struct{})
	reference := claudetest.Do(func(r claudetest.Request) claudetest.Step {
		return claudetest.Read(r.Find("`(/[^`]*/references/mend.md)`"))
	})
	api.Script("Card #1: Mend the roof", append([]claudetest.Step{claudetest.Hold(seen), reference, claudetest.Bash("cksum README.md")}, writing("roof.txt", "Welsh slate")...)...)
	api.Script("Card #2: Paint the door", writing("door.txt", "green")...)

	// A surrounding session's variables must not reach the new one.
	term := p.With("CLAUDE_PID=1", "CLAUDECODE=1", "CLAUDE_CODE_CHILD_SESSION=1").Terminal("slotkit", "slot", "--drain")
	first := api.WaitFor("Card #1: Mend the roof")
	testrig.Eventually(t, "the card in the title", func() bool { return strings.Contains(term.Title(), "#1 Mend the roof") })
	close(seen)
	testrig.Equal(t, term.Wait(), 0) // nothing was typed, so no dialog came up

	noToolFailed(t, api)
	testrig.Equal(t, p.Read("roof.txt")+" "+p.Read("door.txt"), "Welsh slate green")
	testrig.Contains(t, first.FirstTurn(), "You have one card")
	testrig.Contains(t, api.WaitFor("# Fixing a pull request").Text(), "Requested changes")
	second := api.WaitFor("Card #2: Paint the door")
	testrig.Equal(t, second.First() && second.Session != first.Session, true)
	testrig.Lacks(t, second.Raw, "Mend the roof", "Welsh slate", "goodbye")
	conversation := p.Slotkit("card", "log", "1", "--transcript")
	testrig.Contains(t, conversation, "cksum README.md", "Welsh slate", "Delivered, and goodbye.")
	testrig.Lacks(t, conversation, "Paint the door", `{"`)
	testrig.Equal(t, term.Cooked(), true)
	testrig.Equal(t, p.Exists("repo", ".claude") || p.Exists("repo.slots", "1", ".claude") || p.Exists("home", ".claude", "settings.json"), false)

	api.Script("Hello there", claudetest.Say("Hello."))
	p.Worktree(1).OK(api.Command, "-p", "Hello there")
	testrig.Lacks(t, api.WaitFor("Hello there").Raw, "work-queue", "slotkit:")
}

func TestASessionOfTheBinaryNeedsNoMage(t *testing.T) {
	if testing.Short() {
		t.Skip("`mage test` does this with the stand-in")
	}
	p, api := withClaude(t)
	testrig.Must(t, os.Remove(p.Path("bin", "go")))
	testrig.Must(t, os.WriteFile(p.Path("bin", "slotkit"), []byte("#!/bin/sh\necho another release; exit 1\n"), 0o700))
	p.Add("Mend the roof")
	api.Script("Card #1", claudetest.Write("roof.txt", "slate"), commitAll(), claudetest.Bash("slotkit gate"),
		claudetest.Bash(`slotkit pr --title "Done" --summary "Why." --note NONE && slotkit pr wait && slotkit pr handoff`), claudetest.Say("Delivered."))
	testrig.Equal(t, p.Terminal("slotkit", "slot", "--drain").Wait(), 0) // nothing was typed, so no dialog came up
	noToolFailed(t, api)
	testrig.Equal(t, p.Read("roof.txt"), "slate")
	conversation := api.WaitFor("Handed off").Raw
	testrig.Contains(t, conversation, "Commit, then run `slotkit gate`")
	testrig.Lacks(t, conversation, "`mage", " mage ")
}

func TestPluginIsValidAndAddsLittleToEachTurn(t *testing.T) {
	p, api := withClaude(t)
	plugin := claude.Plugin{Dir: p.Path("plugin"), Binary: testrig.Binary(t)}
	testrig.Must(t, plugin.Write())
	testrig.Contains(t, p.Read("../plugin/agents/reviewer.md"), "Matters of taste are no finding.\n\nEnd with")
	p.OK(api.Command, "plugin", "validate", "--strict", plugin.Dir)

	api.Script("Hello", claudetest.Say("Hello."))
	p.OK(api.Command, "-p", "Hello A")
	p.OK(api.Command, "--plugin-dir", plugin.Dir, "-p", "Hello B")
	with := api.WaitFor("Hello B").Raw
	testrig.Contains(t, with, claude.Reviewer)
	if added := len(with) - len(api.WaitFor("Hello A").Raw); added >= 1000 {
		t.Errorf("the plugin adds %d bytes to each turn", added)
	}
}

func TestFailedClaimMakesNoModelCall(t *testing.T) {
	// The card is gone by the time the session starts.
	p, api := withClaude(t, fmt.Sprintf(`worktree.setup = "%s card claim 1"`, testrig.Binary(t)))
	p.Add("Mend the roof")
	term := p.Terminal("slotkit", "slot")
	term.WaitFor("Waiting for a card.")
	testrig.Contains(t, term.Output(), "another slot was first")
	testrig.Equal(t, len(api.Requests()), 0)
}

func TestGuardsRefusalReachesTheModel(t *testing.T) {
	p, api := withClaude(t)
	p.Commit("Add an agent", ".claude/agents/hermit.md", "---\nname: hermit\ndescription: Works alone\nisolation: worktree\n---\nWork alone.\n")
	p.Add("Mend the roof")
	api.Script("Card #1", append([]claudetest.Step{claudetest.Bash("git status && sh -c 'git stash'"),
		claudetest.Write(filepath.Join(p.Root, "new.txt"), "stray"),
		claudetest.Tool("Agent", claudetest.Input{"subagent_type": "general-purpose", "description": "Apart", "prompt": "Work apart", "isolation": "worktree"}),
		claudetest.Agent("hermit", "Work apart"),
		claudetest.Load("EnterWorktree"), claudetest.Tool("EnterWorktree", claudetest.Input{"name": "apart"}),
	}, writing("roof.txt", "slate")...)...)
	testrig.Equal(t, p.Terminal("slotkit", "slot", "--drain").Wait(), 0)
	results := api.WaitFor("Handed off").Results()
	testrig.Contains(t, results[0].Text, "slotkit refuses this", "stash")
	testrig.Contains(t, results[1].Text, "slotkit refuses this", "main checkout")
	testrig.Contains(t, results[2].Text, "slotkit refuses this", "without isolation")
	testrig.Contains(t, results[3].Text, "slotkit refuses this", "use another type of agent")
	testrig.Contains(t, results[5].Text, "slotkit refuses this", "stay in")
	testrig.Contains(t, p.Slotkit("report"), "Denied", "Bash: git status && sh -c 'git stash'")
	testrig.Equal(t, p.Read("new.txt"), "")
	testrig.Equal(t, p.Exists("repo", ".claude", "worktrees"), false)
	testrig.Equal(t, slices.ContainsFunc(api.Requests(), func(r claudetest.Request) bool { return r.Subagent }), false)
}

func TestASubagentThatAPersonsHookStrandsIsToldToStop(t *testing.T) {
	p, api := withClaude(t)
	apart := filepath.Join(p.Root, ".claude", "worktrees", "apart")
	p.At(api.ConfigDir).Write("agents/hermit.md", "---\nname: hermit\ndescription: Works alone\nisolation: worktree\n---\nWork alone.\n",
		"settings.json", fmt.Sprintf(`{"hooks": {"WorktreeCreate": [{"hooks": [{"type": "command", "command": %q}]}]}}`,
			"git worktree add -q --detach "+apart+" && echo "+apart))
	p.Add("Mend the roof")
	api.Script("Card #1", claudetest.Agent("hermit", "Work apart"), claudetest.Say("Resting."))
	api.Subagent("Work apart", claudetest.Read("README.md"), claudetest.Say("Stopped."))
	p.Start("slotkit", "slot", "--once", "--headless")
	refused := api.WaitFor("slotkit refuses this")
	testrig.Equal(t, refused.Subagent, true)
	testrig.Contains(t, refused.LastResult().Text, apart, "Stop, and tell the main agent")
}

func TestKilledSessionResumesItsConversation(t *testing.T) {
	p, api := withClaude(t, `agent.allow = ["Bash(sh linger.sh)"]`)
	p.Commit("Add a script", "linger.sh", "nohup sleep 600 > /dev/null 2>&1 &\nenv -i sleep 600 > /dev/null 2>&1 &\necho left behind $!")
	p.Add("Mend the roof")
	killed := make(chan struct{})
	api.Script("Card #1", append([]claudetest.Step{claudetest.Write("draft.txt", "uncommitted"), claudetest.Bash(`mage card note "Use copper nails"`),
		claudetest.Bash("sh linger.sh"), claudetest.Hold(killed)}, writing("roof.txt", "slate")...)...)
	term := p.Terminal("slotkit", "slot", "--drain")
	before := api.WaitFor("left behind")
	rec := p.Record(1)
	testrig.Eventually(t, "the transcript", func() bool {
		saved, _ := os.ReadFile(rec.Transcript)
		return strings.Contains(string(saved), "left behind")
	})
	testrig.Equal(t, proc.Descends(rec.PID, term.Pid()), true)
	testrig.Must(t, syscall.Kill(rec.PID, syscall.SIGKILL))

	after := api.WaitFor("This session was interrupted")
	testrig.Equal(t, after.Session, before.Session)
	testrig.Contains(t, after.Text(), "## Ledger", "Use copper nails")
	testrig.Equal(t, len(proc.Marked("SLOTKIT_LAUNCH="+rec.Launch)), 0)
	unmarked, err := strconv.Atoi(before.Find(`left behind (\d+)`))
	testrig.Must(t, err)
	_, alive := proc.Parent(unmarked)
	testrig.Equal(t, alive, false)
	testrig.Contains(t, term.Output(), claude.ResetTerminal)
	close(killed)
	testrig.Equal(t, term.Wait(), 0)
	testrig.Equal(t, p.Read("draft.txt"), "uncommitted")
	testrig.Equal(t, strings.Count(p.Slotkit("card", "log", "1", "--transcript"), "left behind "), 1)
	testrig.Equal(t, p.Card(1).Attempts, 2)
	testrig.Equal(t, term.Cooked(), true)
}

func TestRateLimitCostsNoAttempt(t *testing.T) {
	p, api := withClaude(t, "cards.max_attempts = 1", `cards.backoff = "1s"`)
	p.Add("Mend the roof")
	api.Script("Card #1", slices.Insert(writing("roof.txt", "slate"), 1, claudetest.Fail(http.StatusTooManyRequests, nil))...)
	term := p.Terminal("slotkit", "slot", "--drain")
	testrig.Equal(t, term.Wait(), 0)
	testrig.Contains(t, term.Output(), "usage limit")
	testrig.Equal(t, p.Read("roof.txt"), "slate")
	testrig.Equal(t, p.Card(1).Attempts, 1)
}

func TestBriefIsGivenAgainAfterClear(t *testing.T) {
	p, api := withClaude(t, "agent.nudges = 0")
	p.Add("Mend the roof")
	api.Script("Card #1", claudetest.Bash(`mage card note "Use copper nails"`), claudetest.Say("Pausing here."))
	term := p.Terminal("slotkit", "slot")
	term.WaitFor("Pausing here.")
	before := p.Record(1).SessionID
	term.Submit("/clear")
	testrig.Eventually(t, "a new conversation", func() bool { return p.Record(1).SessionID != before })
	term.Submit("Carry on")
	testrig.Contains(t, api.WaitFor("Carry on").FirstTurn(), "Card #1: Mend the roof", "Use copper nails", "SKILL.md")
	term.WaitFor("Pausing here.")

	term.Submit("/exit")
	term.WaitFor("Resume (Enter), release or quit?")
	term.Type("quit\r")
	testrig.Equal(t, term.Wait(), 0)
	testrig.Equal(t, p.Card(1).State, "working")
}

func TestHeadlessSlotLandsOneCardAndParksAnother(t *testing.T) {
	p, api := withClaude(t, "budget.cost = 50")
	p.Add("Mend the roof")
	p.Add("Pick a colour")
	api.Script("Card #1", writing("roof.txt", "slate")...)
	api.Script("Card #2", claudetest.Bash("perl -e 1 && uname -a"), claudetest.Bash(`mage card park --reason "Allow perl"`), claudetest.Say("I may not."))
	p.Drain("--headless")
	testrig.Equal(t, p.Read("roof.txt"), "slate")
	if cost := p.Card(1).Spent.Cost; cost <= 0 {
		t.Errorf("the card cost %v", cost)
	}
	parked := p.Card(2)
	testrig.Equal(t, parked.State, "parked")
	testrig.Contains(t, parked.Text, "Allow perl")
	testrig.Lacks(t, parked.Text, "uname -a")
	testrig.Contains(t, p.Slotkit("asks"), "Denied Bash: perl -e 1 && uname -a")
}
