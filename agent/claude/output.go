package claude

import "encoding/json"

// MaxContext is the most characters of added context that the client passes on inline. Longer text becomes a file
// and a short preview.
const MaxContext = 9900

// Output is a hook's answer.
type Output struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Specific *Specific `json:"hookSpecificOutput,omitempty"`
}

// Specific is the part of an Output that depends on the event.
type Specific struct {
	Event              string          `json:"hookEventName"`
	Context            string          `json:"additionalContext,omitempty"`
	Title              string          `json:"sessionTitle,omitempty"`
	PermissionDecision string          `json:"permissionDecision,omitempty"`
	PermissionReason   string          `json:"permissionDecisionReason,omitempty"`
	UpdatedInput       json.RawMessage `json:"updatedInput,omitempty"`
	Decision           *Decision       `json:"decision,omitempty"`
}

// Decision answers a PermissionRequest.
type Decision struct {
	Behavior           string             `json:"behavior"` // allow or deny
	Message            string             `json:"message,omitempty"`
	UpdatedInput       json.RawMessage    `json:"updatedInput,omitempty"`
	UpdatedPermissions []PermissionUpdate `json:"updatedPermissions,omitempty"`
}

// PermissionUpdate changes the session's permissions along with a Decision.
type PermissionUpdate struct {
	Type        string  `json:"type"`
	Mode        string  `json:"mode,omitempty"`
	Behavior    string  `json:"behavior,omitempty"`
	Rules       *[]rule `json:"rules,omitempty"` // a pointer keeps the struct comparable
	Destination string  `json:"destination"`
}

// Block refuses a prompt, or keeps a session from stopping.
func Block(reason string) *Output { return &Output{Decision: "block", Reason: reason} }

// Deny refuses a tool call, in PreToolUse. The model reads the reason.
func Deny(reason string) *Output {
	return &Output{Specific: &Specific{Event: PreToolUse, PermissionDecision: "deny", PermissionReason: reason}}
}

// Rewrite runs an Agent call with another input, in PreToolUse. See Foreground.
func Rewrite(in Input) (*Output, error) {
	raw, err := json.Marshal(struct {
		Input
		Background bool `json:"run_in_background"`
	}{Input: in})
	return &Output{Specific: &Specific{Event: PreToolUse, PermissionDecision: "allow", UpdatedInput: raw}}, err
}

// Tell adds context for the model to an event.
func Tell(event, context string) *Output {
	return &Output{Specific: &Specific{Event: event, Context: context}}
}

// Decide answers a PermissionRequest.
func Decide(d Decision) *Output {
	return &Output{Specific: &Specific{Event: PermissionRequest, Decision: &d}}
}
