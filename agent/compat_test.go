//nolint:staticcheck // these are the tests of the deprecated names
package agent_test

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent"
	"github.com/slotkit/slotkit/agent/quick"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func TestTheReleasedNamesStillWorkOnASession(t *testing.T) {
	slot := slottest.Start(testrig.New(t).Init("app"), 1, session.Work{Card: 7})
	for _, variable := range slot.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	held, ok := agent.Current()
	testrig.Equal(t, ok, true)
	held.Stage("checks", 9)
	testrig.Must(t, held.Update(func(r *session.Record) { r.Mail = []string{"Hello"} }))

	hook, err := quick.Read(strings.NewReader(`{"hook_event_name": "PostToolUse", "tool_name": "Read"}`))
	testrig.Must(t, err)
	testrig.Equal(t, []any{hook.Record.Stage, hook.Record.PR, hook.Record.Mine(), hook.Frequent()}, []any{"checks", 9, true, true})
	told, _ := hook.Answer(nil)
	testrig.Equal(t, told.Specific.Context, "Hello")

	refused, err := agent.Hook(t.Context(), strings.NewReader(`{"hook_event_name": "PreToolUse", "tool_name": "EnterWorktree"}`))
	testrig.Must(t, err)
	testrig.Equal(t, refused.Specific.PermissionDecision, "deny")
}
