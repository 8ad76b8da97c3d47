package hook_test

import (
	"testing"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTheClientsOwnMessagesObeyAgentMessages(t *testing.T) {
	r := start(t)
	const toPeer = `{"to": "slot 2", "message": "Psst"}`
	testrig.Contains(t, r.fire(claude.PreToolUse, "SendMessage", toPeer), `"deny"`, "mage tell")
	r.repo.Write("slotkit.toml", "[agent]\nmessages = 'deliver'\n")
	testrig.Equal(t, r.fire(claude.PreToolUse, "SendMessage", toPeer), silence)
}
