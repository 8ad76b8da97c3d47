package claude

import (
	"encoding/json"
	"fmt"
)

// The tools whose dialogs ask for more than a permission.
const (
	AskUserQuestion = "AskUserQuestion"
	ExitPlanMode    = "ExitPlanMode"
)

// AskEnv is the environment that Foreground needs: with forks on, every subagent goes to the background.
// CLAUDE_CODE_DISABLE_BACKGROUND_TASKS would do for both, but takes background shells away too.
var AskEnv = map[string]string{"CLAUDE_CODE_FORK_SUBAGENT": "0"}

// Foreground keeps the subagent of an Agent call in the foreground, in PreToolUse, and is nil for other calls. Only
// there can its dialogs be answered in the terminal and from outside alike: in the background, none shows until the
// PermissionRequest hook has exited.
func Foreground(call ToolCall) *Output {
	if call.ToolName != "Agent" {
		return nil
	}
	input, err := call.inputWith("run_in_background", false)
	if err != nil {
		return nil // the client refuses such a call itself
	}
	return &Output{Specific: &Specific{Event: PreToolUse, UpdatedInput: input}}
}

// inputWith returns the call's input with one field set. The fields that slotkit does not know survive.
func (c ToolCall) inputWith(field string, value any) (json.RawMessage, error) {
	var input map[string]json.RawMessage
	err := json.Unmarshal(c.ToolInput, &input)
	if err != nil || input == nil {
		return nil, fmt.Errorf("the input of %s is not an object", c.ToolName)
	}
	if input[field], err = json.Marshal(value); err != nil {
		return nil, err
	}
	return json.Marshal(input)
}

// Allow grants a permission.
func Allow() Decision { return Decision{Behavior: "allow"} }

// Refuse denies a permission, a question or a plan. The model reads the message.
func Refuse(message string) Decision { return Decision{Behavior: "deny", Message: message} }

// ApprovePlan approves the plan of an ExitPlanMode call and goes on in the mode that the session was launched with.
// The client ignores an allow that does not repeat the input.
func ApprovePlan(call ToolCall, mode string) Decision {
	return Decision{Behavior: "allow", UpdatedInput: call.ToolInput, UpdatedPermissions: []PermissionUpdate{setMode(mode)}}
}

// AnswerQuestions answers an AskUserQuestion call. answers is keyed by the questions' text.
func AnswerQuestions(call ToolCall, answers map[string]string) (Decision, error) {
	updated, err := call.inputWith("answers", answers)
	return Decision{Behavior: "allow", UpdatedInput: updated}, err
}

// Edit is the input of the tools that change a file: Write has Content, and Edit the rest.
type Edit struct {
	Content    string `json:"content"`
	Old        string `json:"old_string"`
	New        string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all"`
}

// Edit decodes the call's input. A tool of another shape leaves fields empty.
func (c ToolCall) Edit() (e Edit) {
	_ = json.Unmarshal(c.ToolInput, &e)
	return e
}

// Subject is what a call acts on: its command, file or address, or else its whole input.
func (c ToolCall) Subject() string {
	var in struct {
		Input
		URL   string `json:"url"`
		Query string `json:"query"`
	}
	_ = json.Unmarshal(c.ToolInput, &in)
	for _, subject := range []string{in.Command, in.FilePath, in.NotebookPath, in.URL, in.Query} {
		if subject != "" {
			return subject
		}
	}
	return string(c.ToolInput)
}

// Unsandboxed reports whether a Bash call asks to run outside the client's sandbox.
func (c ToolCall) Unsandboxed() bool {
	var in struct {
		Unsandboxed bool `json:"dangerouslyDisableSandbox"`
	}
	return json.Unmarshal(c.ToolInput, &in) == nil && in.Unsandboxed
}
