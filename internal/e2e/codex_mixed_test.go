//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/codextest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// withBothAgents makes a project in which `slot --agent` runs either real client.
func withBothAgents(t *testing.T, settings ...string) (slottest.Project, *codextest.API, *claudetest.API) {
	t.Helper()
	p, codex := withCodex(t, append(settings, fmt.Sprintf("agent.commands.claude = [%q]", testrig.Tool(t, "claude")))...)
	return p, codex, claudetest.Start(t, p.Repo)
}

func codexLimit() codextest.Step {
	return codextest.Fail(http.StatusTooManyRequests, codextest.Input{"type": "usage_limit_reached", "resets_at": time.Now().Add(5 * time.Hour).Unix()})
}

// codexHalfBuilds leaves a commit, a note and an uncommitted file, in three replies.
func codexHalfBuilds() []codextest.Step {
	return []codextest.Step{
		codextest.Shell(`echo slate > roof.txt && git add -A && git commit -m "Lay the slates"`),
		codextest.Escalated(`mage card note "Use copper nails"`),
		codextest.Write("gutter.txt", "zinc"),
	}
}

func boardOf(p slottest.Project) (b board.Board) {
	p.T.Helper()
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("status", "--json")), &b))
	return b
}

// tokensOf returns a card's tokens as its claim, its log and the report have them.
func tokensOf(p slottest.Project, number int) []int {
	p.T.Helper()
	type counted struct{ Card, Tokens int }
	var shown counted
	var log []counted
	var report struct{ Landed []counted }
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("card", "show", strconv.Itoa(number), "--json")), &shown))
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("card", "log", strconv.Itoa(number), "--json")), &log))
	testrig.Must(p.T, json.Unmarshal([]byte(p.Slotkit("report", "--json")), &report))
	var logged, reported int
	for _, event := range log {
		logged += event.Tokens
	}
	for _, row := range report.Landed {
		if row.Card == number {
			reported = row.Tokens
		}
	}
	return []int{shown.Tokens, logged, reported}
}

func TestCodexLimitPausesItsSlotWhileClaudeFinishesItsCard(t *testing.T) {
	p, codex, claude := withBothAgents(t, "cards.max_attempts = 1")
	p.Add("Mend the roof")
	p.Add("Paint the door")
	codex.Script("Card #1", append(codexHalfBuilds(), codexLimit())...)
	claude.Script("Card #1", writing("ridge.txt", "clay")...)
	claude.Script("Card #2", writing("door.txt", "green")...)

	limited := p.Terminal("slotkit", "slot", "1")
	limited.WaitFor("Card #1 goes on at") // since no other slot runs
	testrig.Contains(t, p.Slotkit("status"), "Usage limit of codex · until", "3.3k tokens")
	testrig.Lacks(t, p.Card(1).Text, "$")

	p.Drain("2", "--agent", "claude", "--headless")

	noToolFailed(t, claude)
	testrig.Equal(t, p.Read("roof.txt")+p.Read("gutter.txt")+p.Read("ridge.txt")+p.Read("door.txt"), "slate\nzinc\nclaygreen")
	brief := claude.WaitFor("Card #1: Mend the roof").FirstTurn()
	testrig.Contains(t, brief, "You have one card", "Attempt 1 of 1", "Codex reached its usage limit", "Use copper nails")
	testrig.Equal(t, len(codex.Requests()), 4)
	b := boardOf(p)
	testrig.Equal(t, []any{b.Slots[0].Agent, b.Slots[0].State, b.UsageLimit, len(b.OtherLimits)}, []any{"codex", "paused", board.UsageLimit{}, 1})
	testrig.Equal(t, tokensOf(p, 1), slices.Repeat([]int{3 * codextest.TokensPerReply}, 3))
	testrig.Contains(t, p.Card(1).Text, "(codex)", "(claude)", " + 3.3k tokens")
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "slot 1 (codex)", "slot 2 (claude)", "the session cost 3.3k tokens")
	testrig.Contains(t, p.Slotkit("report"), " + 3.3k tokens", "No codex session starts here before")
	testrig.Lacks(t, p.Card(2).Text+p.Slotkit("card", "log", "2"), "tokens", "claude")
}

func TestDrainingCodexSlotStaysToFinishClaudesCard(t *testing.T) {
	skipIfShort(t)
	p, codex, claude := withBothAgents(t, "cards.max_attempts = 1", `cards.backoff = "10m"`)
	p.Add("Mend the roof")
	stays := make(chan struct{})
	claude.Script("Card #1", claudetest.Write("gutter.txt", "zinc"), claudetest.Bash(`mage card note "Use copper nails"`),
		claudetest.Hold(stays), claudetest.Fail(http.StatusTooManyRequests, nil))
	codex.Script("Card #1", codexWrites("roof.txt", "slate")...)

	limited := p.Terminal("slotkit", "slot", "1", "--agent", "claude", "--drain")
	claude.WaitFor("Card #1")
	other := p.Terminal("slotkit", "slot", "2", "--drain")
	other.WaitFor("It takes over #1")
	close(stays)
	testrig.Equal(t, []int{other.Wait(), limited.Wait()}, []int{0, 0})

	testrig.Equal(t, p.Read("gutter.txt")+p.Read("roof.txt"), "zincslate\n")
	testrig.Contains(t, codex.WaitFor("Card #1").FirstTurn(), "You have one card", "Claude Code reached its usage limit", "Use copper nails")
}

func TestACardComesBackToTheAgentWhoseLimitEndsFirst(t *testing.T) {
	skipIfShort(t)
	p, codex, claude := withBothAgents(t, "cards.max_attempts = 1", `cards.backoff = "8s"`)
	p.Add("Mend the roof")
	stays := make(chan struct{})
	claude.Script("Card #1", append([]claudetest.Step{claudetest.Hold(stays), claudetest.Fail(http.StatusTooManyRequests, nil)}, writing("roof.txt", "slate")...)...)
	codex.Script("Card #1", codexLimit())

	first := p.Terminal("slotkit", "slot", "1", "--agent", "claude", "--drain")
	claude.WaitFor("Card #1")
	second := p.Terminal("slotkit", "slot", "2", "--drain")
	second.WaitFor("It takes over #1")
	close(stays)
	testrig.Equal(t, []int{first.Wait(), second.Wait()}, []int{0, 0})
	testrig.Equal(t, len(codex.Requests()), 1)
	testrig.Equal(t, p.Read("roof.txt"), "slate")
}

func TestLimitedSlotKeepsACardThatTheOtherAgentsSlotMayNotTake(t *testing.T) {
	skipIfShort(t)
	p, codex, claude := withBothAgents(t)
	p.Slotkit("card", "add", "Mend the roof", "--label", "roof")
	codex.Script("Card #1", codexLimit())
	claude.Script("Card #1", writing("roof.txt", "slate")...)
	p.Terminal("slotkit", "slot", "1").WaitFor("Card #1 goes on at")

	p.Drain("2", "--agent", "claude", "--headless", "--label", "door")
	testrig.Equal(t, p.Card(1).State, "working")
	p.Drain("2", "--agent", "claude", "--headless", "--label", "roof")
	testrig.Equal(t, p.Card(1).State, "done")
}

func TestPageShowsCodexsSlotItsTokensAndItsLimit(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t)
	p.Add("Mend the roof")
	api.Script("Card #1", append(codexHalfBuilds(), codexLimit())...)
	p.Terminal("slotkit", "slot").WaitFor("Card #1 goes on at")
	link, _ := servePage(p.Repo, "0")
	b := openTab(t, p.Sandbox)
	b.visit(link)
	shows := func(parts ...string) {
		t.Helper()
		for _, part := range parts {
			b.until(fmt.Sprintf(`document.body.textContent.includes(%q)`, part))
		}
	}
	shows("Usage limit of codex", "codex · build · 3.3k tokens", "3.3k tokens spent")
	b.until(`(location.hash = "#card-1") !== ""`)
	shows("slot 1 · codex · session")
	b.until(`!document.body.textContent.includes("$0.00")`)
}

func TestSlotRestartedWithTheOtherAgentGivesItAWholeBrief(t *testing.T) {
	skipIfShort(t)
	p, codex, claude := withBothAgents(t)
	p.Add("Mend the roof")
	codex.Script("Card #1", append(codexHalfBuilds(), codexLimit())...)
	claude.Script("Card #1", writing("ridge.txt", "clay")...)
	first := p.Terminal("slotkit", "slot", "1")
	first.WaitFor("Card #1 goes on at")
	testrig.Must(t, syscall.Kill(slotPID(p, 1), syscall.SIGKILL))
	first.Wait()

	testrig.Contains(t, p.Drain("1", "--agent", "claude", "--headless"), "Resuming card #1")

	testrig.Contains(t, claude.WaitFor("Card #1").FirstTurn(), "You have one card", "Card #1: Mend the roof", "Use copper nails")
	testrig.Equal(t, p.Read("gutter.txt")+p.Read("ridge.txt"), "zinc\nclay")
	testrig.Equal(t, tokensOf(p, 1), slices.Repeat([]int{3 * codextest.TokensPerReply}, 3))
}

func slotPID(p slottest.Project, n int) int {
	p.T.Helper()
	status, err := p.Slot(n).Status().Read()
	testrig.Must(p.T, err)
	if status.PID <= 0 {
		p.T.Fatalf("slot %d has no process", n)
	}
	return status.PID
}

func TestCardThatCodexSetAsideStartsAfreshWithClaude(t *testing.T) {
	skipIfShort(t)
	p, codex, claude := withBothAgents(t)
	p.Add("Mend the roof")
	codex.Script("Card #1", append(codexHalfBuilds(), codextest.Escalated(`mage ask "Slate or clay?"`), codextest.Say("I will wait."))...)
	claude.Script("Card #1", writing("ridge.txt", "clay")...)
	p.Drain("--headless")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Clay, please")

	p.Drain("--agent", "claude", "--headless")

	testrig.Contains(t, claude.WaitFor("Card #1").FirstTurn(), "You have one card", "Card #1: Mend the roof", "Use copper nails", "Clay, please")
	testrig.Equal(t, p.Card(1).State, "done")
}

func TestCodexTokensCountOnceOverASetAsideAKillAndANewCard(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t)
	p.Add("Mend the roof")
	killed := make(chan struct{})
	api.Script("Card #1", slices.Concat([]codextest.Step{
		codextest.Escalated(`mage ask "Slate or clay?"`), codextest.Say("I will wait."), codextest.Shell("echo halfway-$((1+1))"), codextest.Hold(killed),
	}, codexWrites("roof.txt", "slate"))...)
	api.Script("Card #2", codexWrites("door.txt", "green")...)
	p.Drain("--headless")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Slate")
	p.Add("Paint the door")

	slot := p.Start("slotkit", "slot", "--drain", "--headless")
	api.WaitFor("halfway-2")
	first := p.Record(1)
	testrig.Equal(t, first.Recalled && first.PID > 0, true)
	testrig.Must(t, syscall.Kill(first.PID, syscall.SIGKILL))
	testrig.Eventually(t, "the next session", func() bool { return p.Record(1).Launch != first.Launch })
	close(killed)
	testrig.Equal(t, slot.Wait(), 0)

	replies := map[bool]int{true: -1} // the request that was held got none
	for _, request := range api.Requests() {
		replies[strings.Contains(request.FirstTurn(), "Card #1")]++
	}
	testrig.Equal(t, tokensOf(p, 1), slices.Repeat([]int{replies[true] * codextest.TokensPerReply}, 3))
	testrig.Equal(t, tokensOf(p, 2), slices.Repeat([]int{replies[false] * codextest.TokensPerReply}, 3))
	testrig.Lacks(t, p.Card(1).Text+p.Slotkit("card", "log", "1")+p.Slotkit("card", "list", "--all")+p.Slotkit("report"), "$")
}

func TestLoggedOutCodexIsOneAskAndStopsNoClaudeSlot(t *testing.T) {
	skipIfShort(t)
	p, codex, claude := withBothAgents(t, "cards.max_attempts = 1", `cards.backoff = "10m"`)
	p.Add("Mend the roof")
	codex.Script("Card #1", codextest.Do(func(codextest.Request) codextest.Step {
		return codextest.Fail(http.StatusUnauthorized, codextest.Input{"message": "Incorrect API key"})
	}))
	claude.Script("Card #1", writing("roof.txt", "slate")...)
	p.Terminal("slotkit", "slot", "1").WaitFor("cannot use its account")

	p.Terminal("slotkit", "slot", "2", "--agent", "claude", "--headless")
	p.Await(1, "done")
	testrig.Eventually(t, "the Claude slot to wait", func() bool { return boardOf(p).Slots[1].State == "waiting" })

	b := boardOf(p)
	testrig.Equal(t, []any{b.Slots[0].State, len(b.Asks)}, []any{"needs-you", 1})
	testrig.Contains(t, b.Asks[0].Summary, "Codex cannot use its account")
}

func TestCodexSlotRefusesABudgetInDollars(t *testing.T) {
	skipIfShort(t)
	settings := []string{`agent.kind = "codex"`, `agent.command = ["codex"]`, `cards.backoff = "10m"`, "cards.max_attempts = 1"}
	p, api := withCodex(t, append(settings, "budget.daily_cost = 50.0")...)
	p.Add("Mend the roof")
	p.Refused(2, "remove budget.daily_cost from slotkit.toml", "slot", "--drain")
	testrig.Equal(t, len(p.Card(1).History), 0)

	p.Configure(settings...)
	configured := make(chan struct{})
	api.Script("Card #1", slices.Concat(codexHalfBuilds(), []codextest.Step{codextest.Hold(configured), codexLimit()})...)
	slot := p.Terminal("slotkit", "slot")
	api.WaitFor("Card #1")
	p.Configure(append(settings, "budget.cost = 5.0")...)
	close(configured)
	slot.WaitFor("budget.cost cannot be enforced")
	c := p.Card(1)
	testrig.Equal(t, []any{c.State, c.Attempts}, []any{"ready", 0})
	testrig.Contains(t, p.Git("log", "--all", "--patch", "--", "gutter.txt"), "+zinc")
	testrig.Contains(t, p.Slotkit("asks"), "budget.cost")

	p.Configure(settings...)
	slot.WaitFor("Paused until") // so it has gone on to the usage limit, with no wait for its backoff
}
