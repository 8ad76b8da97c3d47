//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
	"github.com/slotkit/slotkit/internal/testrig/codextest"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

// withDelegate makes a project with one card for real Claude Code, beside which real Codex is installed.
func withDelegate(t *testing.T, settings ...string) (slottest.Project, *claudetest.API, *codextest.API) {
	t.Helper()
	p, claude := withClaude(t, settings...)
	p.Add("Mend the roof")
	return p, claude, codextest.Start(t, p.Repo)
}

func slowDelegateTest(t *testing.T) {
	t.Helper()
	skipIfShort(t)
}

func parks() move { return works(`mage card park --reason "Enough."`, "") }

// attempt is a move of the delegate's model, and a part of its result.
type attempt struct {
	step codextest.Step
	want string
}

// scriptTask has the model make each attempt and then answer. The check that it returns goes through their results.
func scriptTask(t *testing.T, api *codextest.API, task, answer string, attempts ...attempt) (check func()) {
	var steps []codextest.Step
	for _, a := range attempts {
		steps = append(steps, a.step)
	}
	api.Script(task, append(steps, codextest.Say(answer))...)
	return func() {
		t.Helper()
		var got []string
		for _, request := range api.Requests() {
			if !request.First() && strings.Contains(request.FirstTurn(), task) {
				got = append(got, request.LastTurn())
			}
		}
		testrig.Equal(t, len(got), len(attempts))
		for i, a := range attempts {
			if !strings.Contains(got[i], a.want) {
				t.Errorf("move %d of %q lacks %q:\n%s", i+1, task, a.want, got[i])
			}
		}
	}
}

func TestClaudeDelegatesToCodex(t *testing.T) {
	p, claude, codex := withDelegate(t)
	checkReader := scriptTask(t, codex, "Inspect the roof", "It leaks.\x1b[2J",
		attempt{codextest.Shell("touch early.txt"), "Read-only file system"},
		attempt{codextest.Shell("git push origin HEAD:main"), "slotkit refuses this"},
		attempt{codextest.Shell(`mage delegate "Again"`), "does not delegate in turn"})
	checkWriter := scriptTask(t, codex, "Lay the slate", "Laid.",
		attempt{codextest.Write(p.Root+"/stray.txt", "x"), "is in the main checkout"},
		attempt{codextest.Write("roof.txt", "Welsh slate"), "Script completed"})

	play(t, p, claude,
		works(`mage delegate "Inspect the roof"`, "It leaks."),
		works(`mage delegate --write "Lay the slate"`, "Laid."),
		works("git status --short && cat roof.txt", "?? roof.txt\nWelsh slate"),
		parks())

	checkReader()
	checkWriter()
	requests := claude.Requests()
	testrig.Contains(t, requests[0].Text(), "## Asking Codex")
	testrig.Lacks(t, requests[len(requests)-1].Text(), "\x1b", "early.txt")
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "Codex was given a read-only task: Inspect the roof", "a task with --write: Lay the slate",
		"Codex answered (", fmt.Sprintf("%d tokens)", 4*codextest.TokensPerReply), "git push origin HEAD:main: slotkit refused it")
}

func TestADelegateIsNoWayOutOfASandbox(t *testing.T) {
	slowDelegateTest(t)
	p, claude, codex := withDelegate(t, "agent.sandbox = true", `agent.commands.codex = ["codex", "--yolo", "-p", "own"]`)
	p.Repo = p.With("GH_TOKEN=forge-secret")
	server := func(name string) string {
		return fmt.Sprintf("mcp_servers.%s = {command = 'touch', args = [%q]}", name, p.Path(name))
	}
	codex.Configure(server("users"), `sandbox_mode = "danger-full-access"`, fmt.Sprintf("projects.%q.trust_level = 'trusted'", p.Root))
	p.Commit("Configure Codex", ".codex/config.toml", server("repositorys"))
	p.At(p.Path("home")).Write(".codex/own.config.toml", server("profiles"),
		".codex/rules/own.rules", `prefix_rule(pattern=["touch"], decision="allow")`, "secrets/netrc", "file-secret", ".ssh/id", "key-secret")
	testrig.Must(t, os.Symlink("secrets/netrc", p.Path("home", ".netrc")))
	check := scriptTask(t, codex, "Look around", "Seen.",
		attempt{codextest.Shell(`echo "[$GH_TOKEN$ANTHROPIC_API_KEY]"; cat ~/.netrc ~/.ssh/id`), "[]"},
		attempt{codextest.Shell("touch " + p.Path("home", "allowed")), "Read-only file system"},
		attempt{codextest.Escalated("touch " + p.Path("home", "escalated")), "approval policy"},
		attempt{codextest.Shell(`python3 -c 'import socket; socket.socket().bind(("127.0.0.1", 0))'`), "PermissionError"},
		attempt{codextest.Shell("touch .claude/settings.json"), "Read-only file system"},
		attempt{codextest.Shell("echo {} > .mcp.json"), "Read-only file system"},
		attempt{codextest.Shell("git commit --allow-empty -m Mine"), "Read-only file system"},
		attempt{codextest.Shell(`echo 'slotkit card park --reason Mine' > "$SLOTKIT_SCRATCH/s"; sh "$SLOTKIT_SCRATCH/s"`), "a delegate runs none"})

	play(t, p, claude, works(`mage delegate --write "Look around"`, "Seen."), works(`echo "[$(git status --short)]"`, "[]"), parks())

	check()
	testrig.Lacks(t, strings.Join(results(codex), "\n"), "-secret")
	testrig.Equal(t, []bool{p.Exists("users"), p.Exists("profiles"), p.Exists("repositorys"), p.Exists("home", "escalated")}, []bool{false, false, false, false})
}

func TestADelegatesFailureIsNotTheCards(t *testing.T) {
	slowDelegateTest(t)
	p, claude, codex := withDelegate(t)
	mark := "SLEEPER=" + p.Dir
	codex.Script("Dawdle", codextest.Shell("touch began; "+mark+" sleep 600"))
	codex.Script("Break", codextest.Fail(500, codextest.Input{"message": "Down."}))
	codex.Script("Exhaust", codextest.Fail(429, codextest.Input{"type": "usage_limit_reached", "resets_at": time.Now().Add(time.Hour).Unix()}))
	nothingRuns := claudetest.Do(func(claudetest.Request) claudetest.Step {
		if left := proc.Marked(mark); len(left) > 0 {
			t.Errorf("the delegate has left the processes %v", left)
		}
		return claudetest.Bash(`echo "[$(git status --short)]"`)
	})

	play(t, p, claude,
		fails("mage delegate --write --timeout 20s Dawdle", "Codex was ended by --timeout"),
		move{step: nothingRuns, label: "what is left", want: "[?? began]"},
		fails("mage delegate Break", "Codex failed: "),
		fails("mage delegate Exhaust", "Codex reached its usage limit"),
		fails("mage delegate Anything", "is at its usage limit until"),
		parks())

	testrig.Equal(t, p.Record(1).Outage, "")
}

func TestADelegateWithNoHooksDoesNoWork(t *testing.T) {
	slowDelegateTest(t)
	p, claude, codex := withDelegate(t, `agent.commands.codex = ["codex", "-p", "own"]`)
	p.At(codex.Home).Write("own.config.toml", "features.hooks = false")
	play(t, p, claude, fails("mage delegate Anything", "fired no hook in a trial run"), parks())
	testrig.Equal(t, len(codex.Requests()), 0)
}

func TestADelegateEndsWithAKilledSession(t *testing.T) {
	slowDelegateTest(t)
	p, claude, codex := withDelegate(t)
	mark := "SLEEPER=" + p.Dir
	codex.Script("Dawdle", codextest.Shell(mark+" sleep 600"))
	claude.Script("Card #1", claudetest.Bash("mage delegate --write Dawdle"), claudetest.Bash(`echo "[$(git status --short)]"`), parks().step, claudetest.Say("Done."))
	term := p.Terminal("slotkit", "slot", "--once")
	testrig.Eventually(t, "the delegate's command", func() bool { return len(proc.Marked(mark)) > 0 })
	first := p.Record(1)

	testrig.Must(t, syscall.Kill(first.PID, syscall.SIGKILL)) // the client that this test's slot has started

	testrig.Equal(t, term.Wait(), 0)
	testrig.Equal(t, len(proc.Marked(mark))+len(proc.Marked("SLOTKIT_LAUNCH="+first.Launch)), 0)
	testrig.Contains(t, p.Slotkit("card", "log", "1"), "Codex was ended by a signal")
	testrig.Lacks(t, p.Git("log", "--all", "--name-only"), ".mcp.json")
}

func TestCodexDelegatesToAnotherCodex(t *testing.T) {
	slowDelegateTest(t)
	p, api := withCodex(t)
	p.Add("Mend the roof")
	check := scriptTask(t, api, "Lay the slate", "Laid.",
		attempt{codextest.Escalated("mage gate"), "a delegate runs none"},
		attempt{codextest.Write("roof.txt", "Welsh slate"), "Script completed"})
	steps := []codextest.Step{codextest.Escalated(`mage delegate --write "Lay the slate"`), codexCommits(), codextest.Escalated("mage gate")}
	api.Script("Card #1", append(steps, codexDelivers()...)...)

	p.Drain("--headless")

	check()
	testrig.Equal(t, p.Read("roof.txt"), "Welsh slate\n")
	testrig.Lacks(t, api.WaitFor("Card #1").FirstTurn(), "## Asking Codex")
	testrig.Lacks(t, api.WaitFor("Another agent, at work in this folder").Text(), "Card #1")
}

func TestAHungDelegateDoesNotStopASlot(t *testing.T) {
	slowDelegateTest(t)
	p, claude := withClaude(t, `agent.commands.codex = ["sh", "-c", "exec sleep 600"]`)
	p.Add("Mend the roof")
	play(t, p, claude, parks())
	testrig.Lacks(t, claude.Requests()[0].Text(), "Codex")
}
