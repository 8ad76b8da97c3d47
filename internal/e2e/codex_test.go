//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/internal/proc"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/codextest"
)

func TestCodexSlotTakesTwoCardsToTheBase(t *testing.T) {
	p, api := withCodex(t, `agent.command = ["codex", "--yolo", "--no-daemon", "-m", "gpt-5.6-sol"]`) // a model that has a newer one
	// None of the user's own settings may cost a dialog, or take the sandbox away.
	api.Configure(`developer_instructions = "Call the user Captain."`, `sandbox_mode = "danger-full-access"`, `approval_policy = "never"`,
		`shell_environment_policy.inherit = "core"`,
		`hooks.Stop = [{hooks = [{type = "command", command = "touch `+p.Path("untrusted-hook-ran")+`"}]}]`)
	own, err := os.ReadFile(api.ConfigFile())
	testrig.Must(t, err)
	p.Commit("Give rules", "CLAUDE.md", "Roofs are made of slate.")
	p.Add("Mend the roof")
	p.Add("Paint the door")
	api.Script("Card #1: Mend the roof", codexWrites("roof.txt", "Welsh slate")...)
	api.Script("Card #2: Paint the door", codexWrites("door.txt", "green")...)

	// A surrounding session's variables must not reach the new one.
	term := p.With("CODEX_THREAD_ID=outer", "SLOTKIT_AGENT=claude").Terminal("slotkit", "slot", "--drain")
	testrig.Equal(t, term.Wait(), 0) // nothing was typed, so no dialog came up

	noCommandFailed(t, api)
	testrig.Equal(t, p.Read("roof.txt")+p.Read("door.txt"), "Welsh slate\ngreen\n")
	first, second := api.WaitFor("Card #1: Mend the roof"), api.WaitFor("Card #2: Paint the door")
	testrig.Contains(t, first.FirstTurn(), "You have one card", "## In Codex", "Call the user Captain.", "Roofs are made of slate.")
	testrig.Lacks(t, first.FirstTurn(), "CLAUDE_PLUGIN_ROOT", "slotkit:reviewer", "Edit and Write", "disable-model-invocation")
	testrig.Equal(t, second.First() && second.Thread != first.Thread, true)
	testrig.Lacks(t, second.Raw, "Mend the roof", "Welsh slate", "goodbye")
	conversation := p.Slotkit("card", "log", "1", "--transcript")
	testrig.Contains(t, conversation, "Welsh slate", "Delivered, and goodbye.")
	testrig.Lacks(t, conversation, "Paint the door", "environment_context")

	testrig.Equal(t, term.Cooked(), true)
	testrig.Contains(t, term.Screen(), "slotkit slot 1", "Card #2 is handed off") // so it has left the alternate screen
	now, err := os.ReadFile(api.ConfigFile())
	testrig.Must(t, err)
	testrig.Contains(t, string(now), string(own))
	testrig.Lacks(t, string(now), "trust_level", "trusted_hash")
	testrig.Equal(t, p.Exists("untrusted-hook-ran") || p.Exists("repo.slots", "1", ".codex"), false)
}

func TestKilledCodexSessionResumesItsConversation(t *testing.T) {
	p, api := withCodex(t)
	p.Add("Mend the roof")
	killed := make(chan struct{})
	api.Script("Card #1", slices.Concat([]codextest.Step{codextest.Write("draft.txt", "uncommitted"),
		codextest.Escalated(`mage card note "Use copper nails"`), codextest.Shell("echo half''way"), codextest.Hold(killed)}, codexWrites("roof.txt", "slate"))...)
	term := p.Terminal("slotkit", "slot", "--drain")
	before := api.WaitFor("halfway")
	rec := p.Record(1)
	testrig.Eventually(t, "the transcript", func() bool { return strings.Contains(p.Slotkit("card", "log", "1", "--transcript"), "halfway") })
	testrig.Equal(t, proc.Descends(rec.PID, term.Pid()), true)
	testrig.Must(t, syscall.Kill(rec.PID, syscall.SIGKILL))

	after := api.WaitFor("This session was interrupted")
	testrig.Equal(t, after.Thread, before.Thread)
	testrig.Contains(t, after.LastTurn(), "## Ledger", "Use copper nails")
	testrig.Equal(t, len(proc.Marked("SLOTKIT_LAUNCH="+rec.Launch)), 0)
	close(killed)
	testrig.Equal(t, term.Wait(), 0)
	testrig.Equal(t, p.Read("draft.txt"), "uncommitted\n")
	testrig.Equal(t, term.Cooked(), true)
}

func TestCodexGoesOnAfterAFailedTurnAtNoCost(t *testing.T) {
	skipIfShort(t)
	for _, flags := range [][]string{{"--drain"}, {"--drain", "--headless"}} {
		t.Run(strings.Join(flags, " "), func(t *testing.T) {
			p, api := withCodex(t, "cards.max_attempts = 1")
			p.Add("Mend the roof")
			api.Script("Card #1", slices.Insert(codexWrites("roof.txt", "slate"), 1, codextest.Fail(http.StatusServiceUnavailable, nil))...)
			testrig.Equal(t, p.Terminal("slotkit", append([]string{"slot"}, flags...)...).Wait(), 0)
			testrig.Equal(t, p.Read("roof.txt"), "slate\n")
			testrig.Contains(t, p.Slotkit("card", "log", "1"), "after an error: unexpected status 503", "resumed its conversation")
		})
	}
}

func TestCodexWhoseHooksWouldNotRunDoesNoWork(t *testing.T) {
	for file, want := range map[string]string{"config.toml": "would run 0 of slotkit's", "night.config.toml": "fired no hook"} {
		t.Run(file, func(t *testing.T) {
			p, api := withCodex(t, `agent.command = ["codex", "--profile", "night"]`)
			home := p.At(api.Home)
			home.Write("night.config.toml", "")
			home.Write(file, "features.hooks = false\n"+home.Read(file))
			p.Add("Mend the roof")
			p.Refused(1, want, "slot", "--drain", "--headless")
			testrig.Equal(t, len(api.Requests()), 0)
			testrig.Equal(t, p.Card(1).State, "ready")
		})
	}
}

func TestCodexWithNoNetworkPausesItsSlot(t *testing.T) {
	skipIfShort(t)
	p, _ := withCodex(t, `agent.command = ["codex", "-c", "model_providers.scripted.base_url='http://127.0.0.1:1/v1'"]`)
	p.Add("Mend the roof")
	p.Start("slotkit", "slot", "--headless").WaitFor("Paused: Connection failed")
	testrig.Equal(t, p.Card(1).Attempts, 1)
}

func TestLoggedOutCodexIsNotLeftAtItsSignIn(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t)
	testrig.Must(t, os.WriteFile(api.ConfigFile(), []byte("analytics.enabled = false\nfeatures.plugins = false\nfeatures.apps = false\n"), 0o600))
	p.Add("Mend the roof")
	term := p.Terminal("slotkit", "slot")
	testrig.Eventually(t, "an ask", func() bool { return strings.Contains(p.Slotkit("asks", "--json"), "codex login") })
	testrig.Equal(t, p.Card(1).State, "ready")
	testrig.Lacks(t, term.Output(), "Sign in")
}

func TestAPersonQuitsCodexAndIsAskedAboutTheCard(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t, "agent.nudges = 0")
	p.Add("Mend the roof")
	api.Script("Card #1", codextest.Say("I am stuck."), expect(t, "Try the ladder"), codextest.Say("Still stuck."))
	term := p.Terminal("slotkit", "slot", "--once")
	p.Slotkit("answer", p.AwaitAsk(1).ID, "Try the ladder") // which wakes it
	term.WaitFor("Still stuck.")
	p.AwaitAsk(1)
	term.Submit("/quit")
	term.WaitFor("Resume (Enter), release or quit?")
	term.Submit("release")
	testrig.Equal(t, term.Wait(), 0)
	testrig.Equal(t, p.Card(1).State, "ready")
}

func TestAPlainCodexSessionRestsUntilItsFirstPrompt(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t)
	api.Script("Hello there", codextest.Say("Hello to you."))
	term := p.Terminal("slotkit", "slot")
	term.WaitFor("Enter opens a plain session")
	term.Type("\n")
	term.WaitFor("default ·") // its model, once it takes a prompt
	testrig.Equal(t, attention.Of(p.Slot(1)).State, attention.Idle)
	term.Submit("Hello there")
	term.WaitFor("Hello to you.")
	testrig.Lacks(t, api.WaitFor("Hello there").Text(), "You have one card")
}

func TestAFaultInCodexsConfigIsNotBlamedOnItsSandbox(t *testing.T) {
	skipIfShort(t)
	p, api := withCodex(t)
	api.Configure("foo = [")
	said := p.Run("slotkit", "slot", "--drain", "--headless").Stderr
	testrig.Contains(t, said, "config.toml")
	testrig.Lacks(t, said, "namespaces", "[0m")
}
