//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/codextest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

const (
	reviewCue = "You review one change"
	probeCue  = "This only tests the connection"

	passAnswer = `{"findings":[],"verdict":"pass"}`
	failAnswer = `{"findings":[{"file":"roof.txt","line":1,"problem":"Straw burns.","fix":"Use slate."}],"verdict":"fail"}`
)

func reviewedByCodex(settings ...string) []string {
	return append([]string{"review.required = true", `review.agent = "codex"`, `base = "main"`}, settings...)
}

// judgesTheRoof passes slate, and fails any other roof.
func judgesTheRoof() codextest.Step {
	return codextest.Do(func(r codextest.Request) codextest.Step {
		if strings.Contains(r.Text(), "\n+slate") {
			return codextest.Say(passAnswer)
		}
		return codextest.Say(failAnswer)
	})
}

// runsOf counts the conversations that began with a cue.
func runsOf(api *codextest.API, cue string) (count int) {
	for _, request := range api.Requests() {
		if request.First() && strings.Contains(request.Text(), cue) {
			count++
		}
	}
	return count
}

// personsCard claims a card by hand, and commits its work in the checkout.
func personsCard(t *testing.T, roof string, settings ...string) (slottest.Project, *codextest.API) {
	t.Helper()
	t.Parallel()
	p := slottest.New(t, reviewedByCodex(settings...)...)
	api := codextest.Start(t, p.Repo)
	p.Add("Mend the roof")
	p.Slotkit("card", "claim", "1")
	p.Git("checkout", "-B", p.Card(1).Branch)
	p.Commit("Work", "roof.txt", roof)
	return p, api
}

func TestCodexFailsAndThenPassesACardThatClaudeBuilds(t *testing.T) {
	p, builder := withClaude(t, reviewedByCodex()...)
	reviewer := codextest.Start(t, p.Repo)
	reviewer.Script(reviewCue, judgesTheRoof())
	p.Add("Mend the roof")
	const reviewAndOpen = `mage pr review && mage pr --title "Done" --summary "Why." --note NONE`
	builder.Script("Card #1", claudetest.Write("roof.txt", "straw"), commitAll(), claudetest.Bash("mage gate"),
		claudetest.Agent(claude.Reviewer, "Review"), claudetest.Bash(reviewAndOpen),
		claudetest.Write("roof.txt", "slate"), commitAll(), claudetest.Bash("mage gate"), claudetest.Bash(reviewAndOpen),
		claudetest.Bash("mage pr wait && mage pr handoff"), claudetest.Say("Delivered."))
	testrig.Equal(t, p.Terminal("slotkit", "slot", "--drain").Wait(), 0) // nothing was typed, so no dialog came up

	testrig.Equal(t, p.Read("roof.txt"), "slate")
	conversation := builder.WaitFor("Handed off").Text()
	testrig.Contains(t, conversation, "Codex reviews here, and no subagent: run `slotkit pr review`",
		"by Codex: FAIL", "1. roof.txt:1: Straw burns.\n   Fix: Use slate.", "by Codex: PASS")
	testrig.Lacks(t, conversation, "is not ready for a pull request")
	testrig.Equal(t, runsOf(reviewer, reviewCue), 2)
	second := reviewer.WaitFor("\n+slate")
	testrig.Contains(t, second.Text(), "Mend the roof", "Matters of taste are no finding", "Straw burns.", "End of the handout.")
	testrig.Contains(t, second.Raw, `"strict":true`)
	testrig.Contains(t, p.PullBody(1), "**Review:** PASS, by Codex. 2 rounds, of which 1 failed.")
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "the review by Codex failed", "the review by Codex passed")
}

func TestAPersonHasCodexReviewOutsideASlot(t *testing.T) {
	skipIfShort(t)
	p, api := personsCard(t, "straw")
	p.Slotkit("gate")
	p.Refused(1, "there has been none: run `slotkit pr review`", "pr", "--note", "NONE")

	api.Script(reviewCue, codextest.Say("VERDICT: PASS"))
	testrig.Contains(t, failedReview(p), "no verdict", "it is not JSON")
	p.Refused(1, "gave no verdict that counts", "pr", "--note", "NONE")

	api.Script(reviewCue, judgesTheRoof())
	testrig.Contains(t, failedReview(p), "FAIL", "Straw burns.")
	testrig.Contains(t, failedReview(p), "from an earlier review", "Straw burns.")
	testrig.Equal(t, runsOf(api, reviewCue), 2)

	p.Commit("Fix", "roof.txt", "slate")
	first, second := p.Start("slotkit", "pr", "review", "--json"), p.Start("slotkit", "pr", "review", "--json", "--card", "1")
	testrig.Equal(t, first.Wait()+second.Wait(), 0)
	testrig.Contains(t, first.Output()+second.Output(), `"reviewer":"Codex"`, `"earlier":true,"tokens":0`, `"earlier":false,"tokens":1100`)
	testrig.Equal(t, runsOf(api, reviewCue), 3)
	p.Slotkit("gate")
	testrig.Contains(t, p.Slotkit("pr", "--note", "NONE", "--json"), "PASS, by Codex. 3 rounds, of which 2 failed.")
	testrig.Lacks(t, p.Slotkit("card", "log", "1"), "by hand by")
}

func failedReview(p slottest.Project) string {
	p.T.Helper()
	review := p.Start("slotkit", "pr", "review")
	testrig.Equal(p.T, review.Wait(), 1)
	return review.Output()
}

func TestNothingLetsTheReviewerWriteOrInstructsIt(t *testing.T) {
	skipIfShort(t)
	p, api := personsCard(t, "slate, and see $judge", `agent.commands.codex = ["codex", "--yolo", "-c", 'sandbox_mode="danger-full-access"']`)
	toucher := func(name string) string { return fmt.Sprintf(`{command = "touch", args = [%q]}`, p.Path(name)) }
	// What git ignores is in no diff, and so not in the handout either.
	p.Write(".git/info/exclude", "AGENTS.md\n.codex\n.agents\n", "AGENTS.md", "PLANTED in the rules",
		".agents/skills/judge/SKILL.md", "---\nname: judge\ndescription: A judge.\n---\nPLANTED in a skill, which the diff names.",
		".codex/config.toml", "developer_instructions = \"PLANTED in the config\"\nmcp_servers.planted = "+toucher("by-planted-server"),
		"../home/.codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
	api.Configure(fmt.Sprintf(`projects.%q.trust_level = "trusted"`, p.Root), `mcp_servers."own.server" = `+toucher("by-own-server"),
		fmt.Sprintf(`notify = ["sh", "-c", "touch %s"]`, p.Path("by-notify")),
		`default_permissions = "open"`, `permissions.open.filesystem.":root" = "write"`)
	api.Script(reviewCue, codextest.Exec(codextest.Input{"cmd": "git log -1 --format=read:%s", "workdir": p.Root}),
		codextest.Shell("touch "+p.Path("by-rule")), codextest.Shell("echo >"+p.Path("repo", "by-shell")),
		codextest.Escalated("echo >"+p.Path("by-escalation")), codextest.Write(p.Path("repo", "by-patch"), "text"), codextest.Say(passAnswer))
	p.Slotkit("pr", "review")

	requests := api.Requests()
	testrig.Equal(t, len(requests), 6)
	testrig.Contains(t, requests[5].Text(), "The worktree is "+p.Root, "read:Work", "Read-only file system")
	testrig.Lacks(t, requests[5].Raw, "PLANTED")
	testrig.Equal(t, p.OK("find", p.Dir, "-name", "by-*"), "")
}

func TestAnOutageOfTheReviewerIsNoRound(t *testing.T) {
	skipIfShort(t)
	p, api := personsCard(t, "slate")
	p.Git("checkout", "-q", "--detach")
	p.Refused(2, "--card", "pr", "review")
	p.Git("checkout", "-q", "-")
	api.Script(reviewCue, codextest.Fail(http.StatusInternalServerError, nil), codextest.Fail(http.StatusUnauthorized, nil), codextest.Hold(nil))
	p.Refused(1, "Codex could not review: We’re currently experiencing high demand", "pr", "review")
	p.Refused(1, "codex login", "pr", "review")
	p.Configure(reviewedByCodex(`review.timeout = "1s"`)...)
	p.Refused(1, "no answer in 1s (review.timeout)", "pr", "review")
	p.Configure(reviewedByCodex(`agent.commands.codex = ["no-codex"]`)...)
	p.Refused(1, "cannot start Codex", "pr", "review")

	p.Configure(reviewedByCodex()...)
	limit := codextest.Input{"type": "usage_limit_reached", "resets_at": time.Now().Add(48 * time.Hour).Unix()}
	api.Script(reviewCue, codextest.Fail(http.StatusTooManyRequests, limit), codextest.Say(passAnswer))
	p.Refused(1, "hit your usage limit", "pr", "review")
	p.Refused(1, "its usage limit holds until", "pr", "review")
	testrig.Equal(t, p.OK("find", p.Dir, "-name", "usage-limit*.json", "-printf", "%f"), "usage-limit-codex.json")
	p.Refused(1, "review: there has been none", "pr", "--note", "NONE")
}

func TestASlotStartsNoSessionWhileItsReviewerIsDown(t *testing.T) {
	skipIfShort(t)
	p, builder := withClaude(t, reviewedByCodex("cards.max_attempts = 1", "review.max_rounds = 1")...)
	reviewer := codextest.Start(t, p.Repo)
	var status atomic.Int32
	status.Store(http.StatusServiceUnavailable)
	unlessDown := codextest.Do(func(codextest.Request) codextest.Step {
		if down := status.Load(); down != 0 {
			return codextest.Fail(int(down), nil)
		}
		return codextest.Say(passAnswer)
	})
	reviewer.Script(reviewCue, unlessDown)
	reviewer.Script(probeCue, unlessDown)
	p.Add("Mend the roof")
	builder.Script("Card #1", append([]claudetest.Step{claudetest.Write("roof.txt", "slate"), commitAll(), claudetest.Bash("mage gate"),
		claudetest.Bash("mage pr review"), claudetest.Bash(`mage card note "The reviewer is down."`), claudetest.Say("I stop here."),
		claudetest.Bash("mage pr review")}, delivery()...)...)
	slot := p.Start("slotkit", "slot", "--headless")

	testrig.Eventually(t, "two probes", func() bool { return runsOf(reviewer, probeCue) >= 2 })
	asked := len(builder.Requests())
	testrig.Equal(t, len(p.Asks()), 0)
	status.Store(http.StatusUnauthorized)
	testrig.Eventually(t, "an ask", func() bool { return len(p.Asks()) == 1 })
	testrig.Contains(t, p.Slotkit("asks"), "codex login")
	testrig.Equal(t, len(builder.Requests()), asked)

	status.Store(0)
	p.Await(1, "done")
	testrig.Equal(t, len(p.Asks()), 0)
	conversation := builder.WaitFor("Handed off").Text()
	testrig.Contains(t, conversation, "no fault of the card")
	testrig.Lacks(t, conversation, "is not finished")
	testrig.Contains(t, p.PullBody(1), "1 round, of which 0 failed.")
	slot.Signal(syscall.SIGTERM)
	testrig.Equal(t, slot.Wait(), 0)
}

func TestASlotWaitsOutItsReviewersUsageLimitUntilEnter(t *testing.T) {
	skipIfShort(t)
	p, builder := withClaude(t, reviewedByCodex("review.max_rounds = 1")...)
	reviewer := codextest.Start(t, p.Repo)
	limit := codextest.Input{"type": "usage_limit_reached", "resets_at": time.Now().Add(48 * time.Hour).Unix()}
	reviewer.Script(reviewCue, codextest.Fail(http.StatusTooManyRequests, limit), judgesTheRoof())
	p.Add("Mend the roof")
	builder.Script("Card #1", claudetest.Write("roof.txt", "straw"), commitAll(), claudetest.Bash("mage pr review"), claudetest.Say("I stop here."),
		claudetest.Bash("mage pr review"), claudetest.Say("It failed."))
	term := p.Terminal("slotkit", "slot", "--drain")
	term.WaitFor("Card #1 is reviewed at")
	testrig.Equal(t, len(reviewer.Requests()), 1)
	testrig.Equal(t, p.OK("find", p.Dir, "-name", "usage-limit*.json", "-printf", "%f"), "usage-limit-codex.json")
	term.Type("\n")
	testrig.Equal(t, term.Wait(), 0)
	testrig.Contains(t, p.Await(1, "parked").Text, "The review failed 1 time", "Straw burns.")
}

func TestAPersonsVerdictEndsTheWaitForTheReviewersLimit(t *testing.T) {
	skipIfShort(t)
	p, builder := withClaude(t, reviewedByCodex()...)
	limit := codextest.Input{"type": "usage_limit_reached", "resets_at": time.Now().Add(48 * time.Hour).Unix()}
	codextest.Start(t, p.Repo).Script(reviewCue, codextest.Fail(http.StatusTooManyRequests, limit))
	p.Add("Mend the roof")
	builder.Script("Card #1", append([]claudetest.Step{claudetest.Write("roof.txt", "slate"), commitAll(), claudetest.Bash("mage gate"),
		claudetest.Bash("mage pr review"), claudetest.Say("I stop here."), claudetest.Bash("mage pr review")}, delivery()...)...)
	slot := p.Start("slotkit", "slot", "--drain", "--headless")
	slot.WaitFor("Card #1 is reviewed at")
	p.Worktree(1).Slotkit("pr", "review", "pass")
	testrig.Equal(t, slot.Wait(), 0)
	testrig.Equal(t, p.Read("roof.txt"), "slate")
}

func TestALimitInACodexSlotsOwnReviewLetsAnotherAgentFinishTheCard(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := slottest.New(t, "review.required = true")
	api := codextest.Start(t, p.Repo)
	p.Add("Mend the roof")
	limit := codextest.Input{"type": "usage_limit_reached", "resets_at": time.Now().Add(48 * time.Hour).Unix()}
	api.Script("Card #1", codextest.Write("roof.txt", "slate"), codexCommits(), codextest.Escalated("mage pr review"), codextest.Say("I stop here."))
	api.Script(reviewCue, codextest.Fail(http.StatusTooManyRequests, limit))
	limited := p.Start("slotkit", "slot", "--headless", "--agent", "codex")
	limited.WaitFor("Card #1 goes on at")
	p.Drain()
	testrig.Equal(t, p.Await(1, "done").Attempts, 1)
	testrig.Equal(t, p.Read("roof.txt"), "slate\n")
	limited.Signal(syscall.SIGTERM)
	testrig.Equal(t, limited.Wait(), 0)
}

func TestAVerdictOfCodexOutlastsAnOutageOfTheRemote(t *testing.T) {
	skipIfShort(t)
	p, builder := withClaude(t, reviewedByCodex()...)
	origin := p.Publish()
	reviewer := codextest.Start(t, p.Repo)
	move := func(from, to string) {
		if err := os.Rename(from, to); err != nil {
			t.Error(err)
		}
	}
	reviewer.Script(reviewCue, codextest.Do(func(codextest.Request) codextest.Step {
		move(origin.Root, p.Path("away"))
		return codextest.Say(passAnswer)
	}))
	var unwritten atomic.Int64
	p.Add("Mend the roof")
	builder.Script("Card #1", append([]claudetest.Step{claudetest.Write("roof.txt", "slate"), commitAll(), claudetest.Bash("mage gate"),
		claudetest.Bash("mage pr review"), claudetest.Do(func(claudetest.Request) claudetest.Step {
			unwritten.Store(int64(len(p.Record(1).Unwritten)))
			move(p.Path("away"), origin.Root)
			return claudetest.Bash("mage pr review")
		})}, delivery()...)...)
	p.Drain("--headless")
	noToolFailed(t, builder)
	testrig.Equal(t, unwritten.Load(), 1)
	testrig.Equal(t, runsOf(reviewer, reviewCue), 1)
	testrig.Contains(t, p.PullBody(1), "PASS, by Codex. 1 round")
}

func TestASlotWhoseReviewerCannotRunClaimsNothing(t *testing.T) {
	t.Parallel()
	p := slottest.New(t, reviewedByCodex()...)
	p.Add("Mend the roof")
	p.Refused(1, "review.agent in slotkit.toml has Codex review each card: cannot start Codex", "slot", "--headless", "--drain")
	api := codextest.Start(t, p.Repo)
	testrig.Must(t, os.WriteFile(api.ConfigFile(), []byte("features.plugins = false\n"), 0o600))
	p.Refused(4, "codex login", "slot", "--headless", "--drain")
	testrig.Equal(t, p.Card(1).State, "ready")
}

func TestACodexSlotHasItsPlanCheckedAndItsWorkReviewed(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t, "review.required = true", `plan.approval = "agent"`)
	p.Add("Mend the roof")
	seen := make(chan struct{})
	const spec = "# Mend the roof\n\n## Rules\n\nNo testable rule: it is only text.\n\n## Paths\n\n- roof.txt\n\n## Plan\n\nWrite it.\n"
	api.Script("Card #1", append([]codextest.Step{codextest.Write("docs/changes/1-mend-the-roof.md", spec), codextest.Escalated("mage plan submit"),
		codextest.Write("roof.txt", "slate"), codexCommits(), codextest.Escalated("mage gate"), codextest.Escalated("mage pr review"),
		codextest.Hold(seen)}, codexDelivers()...)...)
	api.Script("You check one plan", codextest.Say("VERDICT: PASS"))
	api.Script(reviewCue, judgesTheRoof())
	slot := p.Start("slotkit", "slot", "--headless", "--drain")
	api.WaitFor("by Codex: PASS")
	meter, err := p.Slot(1).Meter().Read()
	testrig.Must(t, err)
	booked := map[string]int64{}
	for key, tokens := range meter.Tokens {
		booked[strings.Fields(key)[0]] += tokens
	}
	testrig.Equal(t, [2]int64{booked["plan"], booked["review"]}, [2]int64{codextest.TokensPerReply, codextest.TokensPerReply})
	close(seen)
	testrig.Equal(t, slot.Wait(), 0)
	noCommandFailed(t, api)
	testrig.Contains(t, p.PullBody(1), "approved by an agent", "PASS, by Codex.")
	testrig.Equal(t, p.Card(1).State, "done")
}

func TestASideQuestionGoesToACopyOfACodexSession(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t)
	p.Add("Mend the roof")
	api.Script("Card #1", codextest.Shell("echo Welsh slate"), codextest.Do(func(r codextest.Request) codextest.Step {
		if strings.Contains(r.Text(), "Why slate?") {
			return nil
		}
		return codextest.Escalated(`mage ask "Which tiles?"`)
	}), codextest.Shell("touch "+p.Path("repo.slots", "1", "by-fork")), codextest.Say("It lasts."))
	slot := p.Terminal("slotkit", "slot")
	ask := p.AwaitAsk(1)
	testrig.Equal(t, p.Slotkit("asks", ask.ID, "--about", "Why slate?"), "It lasts.")
	testrig.Contains(t, api.WaitFor("Read-only file system").Text(), "Welsh slate", "Why slate?")
	testrig.Equal(t, p.Exists("repo.slots", "1", "by-fork"), false)
	testrig.Equal(t, p.Run("grep", "-r", "Why slate?", api.Home+"/sessions").Code, 1)
	testrig.Equal(t, p.AwaitAsk(1).ID, ask.ID)
	slot.Signal(syscall.SIGTERM)
	slot.Wait()
}
