package hook_test

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTheClientsOwnMessagesObeyAgentMessages(t *testing.T) {
	r := start(t)
	const toPeer = `{"to": "slot 2", "message": "Psst"}`
	testrig.Contains(t, r.fire(claude.PreToolUse, "SendMessage", toPeer), `"deny"`, "slotkit tell")
	r.repo.Write("slotkit.toml", "[agent]\nmessages = 'deliver'\n")
	testrig.Equal(t, r.fire(claude.PreToolUse, "SendMessage", toPeer), silence)
}

func TestAPlanningSessionWritesOnlyItsSpec(t *testing.T) {
	r := start(t)
	r.Session.Planning = true
	testrig.Must(t, r.Record().Write(r.Session))
	testrig.Equal(t, r.fire(claude.PreToolUse, "Write", `{"file_path": "docs/changes/7-retry.md"}`), silence)
	testrig.Contains(t, r.fire(claude.PreToolUse, "Write", `{"file_path": "retry.go"}`), `"deny"`, "only plans")
	testrig.Contains(t, r.fire(claude.PreToolUse, "Bash", `{"command": "echo x > retry.go && git commit -am Retry"}`), `"deny"`, "only plans")
}

func TestNoToolRunsOnceAnAskIsSetAside(t *testing.T) {
	r := start(t)
	r.apply(lifecycle.AskSetAside{})
	testrig.Contains(t, r.fire(claude.PreToolUse, "Bash", `{"command": "mage pr handoff"}`), `"deny"`, "sets the card aside")
}

func TestAnAnswerTypedToAStalledSessionEndsTheAbsence(t *testing.T) {
	r := start(t)
	operator.TimedOut(r.State, time.Now())
	for _, away := range []bool{true, false} {
		r.run(`{"hook_event_name": "UserPromptSubmit", "prompt": "Use slate"}`, "hook")
		testrig.Equal(t, !operator.AwaySince(r.State).IsZero(), away)
		r.apply(lifecycle.Stalled{Notice: "Which?"})
	}
}

func TestACallThatAutoModeDeniedIsListedToBeAllowed(t *testing.T) {
	r := start(t)
	testrig.Equal(t, r.fire("PermissionDenied", "Bash", `{"command": "cargo bench"}`), silence)
	testrig.Contains(t, r.repo.Slotkit("asks"), "Denied Bash: cargo bench", "always keeps Bash(cargo bench)")
}
