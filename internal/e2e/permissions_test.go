//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
)

func shell(lines ...string) (steps []claudetest.Step) {
	for _, line := range lines {
		steps = append(steps, claudetest.Bash(line))
	}
	return steps
}

// With nobody to answer, a call that raised a dialog would fail.
func TestOrdinaryWorkRaisesNoDialog(t *testing.T) {
	p, api := withClaude(t, `agent.allow = ["Bash(go test *)", "Bash(go vet *)", "Bash(go doc *)", "Bash(gofmt *)"]`,
		`gate.step = [{name = "check", run = "echo 'ok  roof'"}]`)
	testrig.Must(t, os.Remove(p.Path("bin", "go")))
	for _, program := range []string{"go", "gofmt"} { // the client judges only the line
		testrig.Must(t, os.Symlink("/bin/echo", p.Path("bin", program)))
	}
	p.At(api.ConfigDir).Write("settings.json", `{"permissions": {"deny": ["Bash(mage tell *)"], "ask": ["Bash(mage card note *)"]}}`)
	p.Add("Mend the roof")
	logs := p.Path("repo", ".git", "slotkit", "gate", "logs")
	readLog := claudetest.Do(func(r claudetest.Request) claudetest.Step {
		return claudetest.Read(r.Find(`(/\S+\.log):ok  roof`))
	})
	api.Script("Card #1", slices.Concat(shell(
		"mage plan approve 1", `mage tell 2 "Psst"`,
		"go test -run TestRoof . 2>&1 | tail -20", "gofmt -l *.md && go vet . && go test ./...", "go doc -all ./roof | head -12",
		"mage card --help", "go tool mage answer -h", "slotkit help land", "mage plan approve --help | head -n 3", "go tool mage -l",
		"mage card add \"Gutters\" --body \"Part of #1.\n\n## Scope\n- \\`Gutter.Drain\\`\" 2>&1 | tail -1 && mage card log",
		"mkdir -p $SLOTKIT_SCRATCH/try && cat > \"$SLOTKIT_SCRATCH/try/main.go\" <<'EOT'\nvar tiles = []string{\"slate\"}\nEOT",
		`grep -c slate "${SLOTKIT_SCRATCH}"/try/main.go > $SLOTKIT_SCRATCH/count`,
		"git switch -c trial && git switch - && git stash list",
	), []claudetest.Step{
		claudetest.Write(p.Path("repo.slots", "1.scratch", "note.md"), "dry"), claudetest.Read(p.Path("repo.slots", "1.scratch", "count")),
		claudetest.Write("roof.txt", "slate"), commitAll(), claudetest.Bash("mage gate"), claudetest.Bash("grep -r -- 'ok  roof' " + logs), readLog,
		claudetest.Bash(`mage card note "Unasked"`), claudetest.Say("That was all."),
	})...)
	p.Start("slotkit", "slot", "--once", "--headless")

	var results []claudetest.Result
	testrig.Eventually(t, "the last call, or a dialog", func() bool {
		if requests := api.Requests(); len(requests) > 0 {
			results = requests[len(requests)-1].Results()
		}
		return len(results) > 2 && slices.ContainsFunc(results[2:], func(r claudetest.Result) bool { return r.Failed }) || len(results) == 22
	})
	if len(results) != 22 || slices.ContainsFunc(results[2:21], func(r claudetest.Result) bool { return r.Failed }) {
		t.Fatalf("a call failed: %+v", results[2:])
	}
	testrig.Contains(t, results[0].Text, "only a person approves a plan")
	testrig.Contains(t, results[5].Text, "Available Commands")
	testrig.Contains(t, p.Card(2).Text, "## Scope", "`Gutter.Drain`")
	testrig.Contains(t, results[15].Text, "1\t1")
	testrig.Contains(t, results[20].Text, "ok  roof")

	// The user's own rules come before the hook's grant.
	testrig.Contains(t, results[1].Text, "denied")
	testrig.Equal(t, results[21].Failed, true)
}

func TestDontAskEditsItsWorktreeAndNothingElse(t *testing.T) {
	p, api := withClaude(t, `agent.permission_mode = "dontAsk"`)
	p.Add("Mend the roof")
	outside := p.Path("home", "stray")
	api.Script("Card #1", slices.Concat(shell("touch "+outside, "mkdir eaves && echo oak > beam.txt && mv beam.txt eaves/"), writing("roof.txt", "slate"))...)
	p.Drain("--headless")
	testrig.Equal(t, p.Read("roof.txt")+" "+p.Read("eaves/beam.txt"), "slate oak\n")
	testrig.Equal(t, p.Exists("home", "stray"), false)
}

func TestPlanApprovedInTheTerminalLeavesNoManualMode(t *testing.T) {
	s := attend(t, slices.Concat(presenting("# Slate first\n")[:3], []claudetest.Step{
		needsPermission("echo surveyed"), claudetest.Tool("ExitPlanMode", claudetest.Input{}),
		claudetest.Write("roof.txt", "slate"), claudetest.Bash("mkdir eaves && git mv README.md eaves"), claudetest.Say("Built."),
		claudetest.Write("door.txt", "green"),
	})...)
	s.Slotkit("answer", s.asked("echo surveyed").ID, "allow") // auto mode's check would have judged it, with no ask

	s.term.WaitFor("2. Yes, manually approve edits")
	testrig.Eventually(t, "the dialog to take the key", func() bool {
		if strings.Contains(s.term.Screen(), planDialog) {
			s.term.Type("2")
		}
		return s.Worktree(1).Read("roof.txt") == "slate"
	})
	s.term.WaitFor("Built.")
	s.term.WaitFor("accept edits on")
	noToolFailed(t, s.api)

	// A person's own choice of manual mode holds.
	const shiftTab = "\x1b[Z"
	for _, mode := range []string{"plan mode on", "auto mode on", "manual mode on"} {
		s.term.Type(shiftTab)
		s.term.WaitFor(mode)
	}
	s.term.Submit("Now the door")
	s.asked("door.txt")
}

func TestMessagesObeySlotkitWhateverTheUsersSettings(t *testing.T) {
	p, api := withClaude(t, "agent.nudges = 0", "agent.agent_teams = true")
	p.At(api.ConfigDir).Write("settings.json", `{"disableAllHooks": true, "crossSessionInbound": "refuse"}`)
	p.Add("Mend the roof")
	send := func(to, message string) claudetest.Step {
		return claudetest.Tool("SendMessage", claudetest.Input{"to": to, "message": message, "summary": "News"})
	}
	api.Script("Card #1", claudetest.Load("SendMessage"), send("slot 2", "Psst"),
		claudetest.Agent("general-purpose", "Look inside"),
		claudetest.Do(func(r claudetest.Request) claudetest.Step { return send(r.Find(`agentId: (\w+)`), "Look again") }),
		claudetest.Tool("Agent", claudetest.Input{"name": "mason", "subagent_type": "general-purpose", "description": "Mason", "prompt": "Look inside"}),
		send("mason", "Lay the bricks"), claudetest.Say("Resting."))
	api.Subagent("Look inside", claudetest.Say("Looked."))
	term := p.Terminal("slotkit", "slot", "1")
	term.WaitFor("Resting.")
	testrig.Contains(t, api.WaitFor("slotkit refuses this").LastResult().Text, "slotkit tell")
	testrig.Eventually(t, "both messages to reach the session's own agents", func() bool {
		reached := func(message string) bool {
			return slices.ContainsFunc(api.Requests(), func(r claudetest.Request) bool { return r.Subagent && strings.Contains(r.Text(), message) })
		}
		return reached("Look again") && reached("Lay the bricks")
	})
	p.Slotkit("tell", "1", "The API changed")
	api.WaitFor("The API changed")
}

// granter is a hook that allows each request with the rules that the driver found for it.
type granter struct {
	mu     sync.Mutex
	events []driver.Event
}

func (g *granter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d := claude.NewDriver()
	ev, err := d.Decode(r.Body)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.events = append(g.events, ev)
	if err == nil && ev.Kind == driver.Asked {
		err = d.Encode(w, ev, driver.Reply{Verb: driver.Allow, Rules: ev.Request.Rules})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

// take returns the events since the last call, and their rules.
func (g *granter) take() (events []driver.Event, rules []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	events = g.events
	g.events = nil
	for _, ev := range events {
		rules = append(rules, ev.Request.Rules...)
	}
	return events, rules
}

func TestRulesFromARequestAllowItFromThenOn(t *testing.T) {
	t.Parallel()
	repo := testrig.New(t).Init("repo")
	api := claudetest.Start(t, repo)
	hook := &granter{}
	server := httptest.NewServer(hook)
	defer server.Close()
	run := func(mode, prompt string, allow []string) ([]driver.Event, []string) {
		hooks := []any{claudetest.Input{"hooks": []any{claudetest.Input{"type": "http", "url": server.URL}}}}
		settings, err := json.Marshal(claudetest.Input{
			"hooks":       claudetest.Input{"PermissionRequest": hooks, "PermissionDenied": hooks},
			"permissions": claudetest.Input{"allow": append([]string{}, allow...)},
		})
		testrig.Must(t, err)
		testrig.Equal(t, repo.OK(api.Command, "--settings", string(settings), "--permission-mode", mode, "-p", prompt), "Done.")
		return hook.take()
	}

	repo.At(repo.Dir).Write("shed (old)/plan.txt", "", "barn/plan.txt", "")
	calls := append(shell(`sh -c "echo \"(a)\""`, `for n in 1 2; do sh -c "echo $n"; done`, "touch "+repo.Path("barn", "x")),
		claudetest.Read(repo.Path("shed (old)", "plan.txt")))
	api.Script("Do it twice", slices.Concat(calls, calls, []claudetest.Step{claudetest.Say("Done.")})...)
	asked, rules := run("acceptEdits", "Do it twice", nil)
	testrig.Equal(t, []int{len(asked), len(rules)}, []int{len(calls), len(calls)})
	testrig.Equal(t, repo.Git("status", "--porcelain", "--ignored"), "")
	asked, _ = run("acceptEdits", "Do it twice", rules)
	testrig.Equal(t, len(asked), 0)

	api.Script("Take a risk", claudetest.Flagged(claudetest.Bash("git tag v1"), "It looks final"), claudetest.Say("Done."))
	denied, rules := run("auto", "Take a risk", nil)
	testrig.Equal(t, rules, []string{"Bash(git tag v1)"})
	testrig.Equal(t, denied[0].Kind, driver.Denied)
	testrig.Contains(t, denied[0].Text, "It looks final")
	denied, _ = run("auto", "Take a risk", rules)
	testrig.Equal(t, len(denied), 0)
	testrig.Equal(t, repo.Git("tag"), "v1")
}

func TestSlotWaitsUntilTheLimitThatTheClientNames(t *testing.T) {
	p, api := withClaude(t)
	p.Add("Mend the roof")
	resets := time.Now().Add(50 * time.Hour).UTC()
	api.Script("Card #1", claudetest.Fail(http.StatusTooManyRequests, http.Header{
		"Anthropic-Ratelimit-Unified-Status":               {"rejected"},
		"Anthropic-Ratelimit-Unified-Representative-Claim": {"seven_day_opus"},
		"Anthropic-Ratelimit-Unified-Reset":                {fmt.Sprint(resets.Unix())},
	}))
	term := p.With("ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy", "TZ=UTC").Terminal("slotkit", "slot")
	term.WaitFor("goes on at")
	testrig.Contains(t, term.Output(), "goes on at "+resets.Add(time.Minute).Format("Mon 15:04"))
}
