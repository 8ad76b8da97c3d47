//go:build e2e

package e2e

import (
	"os"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestCodexSlotTakesTwoCardsToTheBase(t *testing.T) {
	p, api := withCodex(t)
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
