package claude_test

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/driver/drivertest"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/hooktest"
)

// changed returns a captured payload with some of its keys replaced.
func changed(t *testing.T, name string, keys map[string]any) []byte {
	var payload map[string]any
	testrig.Must(t, json.Unmarshal(hooktest.Payload(t, name), &payload))
	maps.Copy(payload, keys)
	raw, err := json.Marshal(payload)
	testrig.Must(t, err)
	return raw
}

func TestDriverKeepsTheContract(t *testing.T) {
	input := hooktest.Event(t, "PermissionRequest.Bash").ToolInput
	drivertest.Run(t, claude.NewDriver(), drivertest.Samples{
		Started:     hooktest.Payload(t, "SessionStart.startup"),
		WorkPrompt:  changed(t, "UserPromptSubmit.typed", map[string]any{"prompt": claude.LoopPrompt}),
		OtherPrompt: hooktest.Payload(t, "UserPromptSubmit.typed"),
		ShellWanted: hooktest.Payload(t, "PreToolUse.Bash"),
		ShellAsked:  hooktest.Payload(t, "PermissionRequest.Bash"),
		ShellDone:   changed(t, "PostToolUse.Bash", map[string]any{"tool_input": input}),
		WriteWanted: changed(t, "PreToolUse.Bash", map[string]any{"tool_name": "NotebookEdit", "tool_input": map[string]string{"notebook_path": "a.ipynb"}}),
		TurnEnded:   hooktest.Payload(t, "Stop"),
		Unknown:     changed(t, "Stop", map[string]any{"hook_event_name": "Dreaming"}),
	})
}

func TestErrorsAreSortedByWhoCanFixThem(t *testing.T) {
	for code, want := range map[string]driver.Cause{
		"rate_limit":            driver.RateLimited,
		"server_error":          driver.Unavailable,
		"overloaded":            driver.Unavailable,
		"authentication_failed": driver.AccountProblem,
		"billing_error":         driver.AccountProblem,
		"model_not_found":       driver.AccountProblem,
		"account_on_hold":       driver.AccountProblem,
		"unknown":               driver.ConversationRefused,
		"max_output_tokens":     driver.ConversationRefused,
		"a_word_of_next_year":   driver.Unrecognised,
		"":                      driver.Unrecognised,
	} {
		testrig.Equal(t, claude.Event{Name: claude.StopFailure, Error: code}.Translate().Failure.Cause, want)
	}
}

func TestOnlyTheMainAgentsPlanThatWentThroughIsApproved(t *testing.T) {
	approved := hooktest.Event(t, "PostToolUse.ExitPlanMode")
	testrig.Equal(t, approved.Translate().Kind, driver.PlanApproved)
	testrig.Contains(t, approved.Translate().Text, approved.ApprovedPlan()[:10])
	failed, subagents := approved, approved
	failed.Name = claude.PostToolUseFailure
	subagents.AgentID = "a1"
	testrig.Equal(t, failed.Translate().Kind, driver.ToolDone)
	testrig.Equal(t, subagents.Translate().Kind, driver.ToolDone)
}
