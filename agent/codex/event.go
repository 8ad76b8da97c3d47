package codex

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
)

// The tools that slotkit knows. Hooks see the same calls whether the model makes them itself or from a script.
const (
	shellTool = "Bash"
	patchTool = "apply_patch"
)

// payload is a hook's input.
type payload struct {
	Name       string `json:"hook_event_name"`
	SessionID  string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`        // of a command, the folder that it runs in
	AgentID    string `json:"agent_id"`   // set inside a subagent
	AgentType  string `json:"agent_type"` // the same
	ThreadID   string `json:"thread_id"`  // PreModelRequest: the session's, or a subagent's
	Purpose    string `json:"kind"`       // PreModelRequest: sampling, for a step of the conversation

	Source      string `json:"source"` // SessionStart: startup, resume, clear, compact
	Prompt      string `json:"prompt"`
	LastMessage string `json:"last_assistant_message"`

	ToolName  string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	ToolUseID string          `json:"tool_use_id"` // a PermissionRequest has none
}

func (codex) Decode(input io.Reader) (driver.Event, error) {
	var p payload
	if err := json.NewDecoder(input).Decode(&p); err != nil {
		return driver.Event{}, fmt.Errorf("the hook's input is not a %s event: %w", name, err)
	}
	return p.translate(currentSession())
}

func (p payload) translate(own session) (ev driver.Event, err error) {
	ev = driver.Event{Dir: p.Cwd, Subagent: driver.Subagent{ID: p.AgentID, Name: p.AgentType}, Payload: p}
	switch p.Name {
	case sessionStart:
		ev.Kind = driver.Started
		ev.Conversation = driver.Conversation{ID: p.SessionID, Transcript: p.Transcript, Address: addressOf(own, p.SessionID)}
		ev.Origin = map[string]driver.Origin{"clear": driver.Cleared, "compact": driver.Compacted}[p.Source]
	case sessionEnd: // a signal fires none, and a headless client is not given this hook
		ev.Kind = driver.Exited
		ev.Conversation.ID = p.SessionID
		ev.Exit = driver.PersonClosed
	case userPromptSubmit:
		ev.Kind = driver.Prompted
		ev.StartsWork = strings.TrimSpace(p.Prompt) == workPrompt
		if p.AgentID != "" { // a subagent's task
			ev.Kind = driver.Ignored
		}
	case preToolUse:
		ev.Kind = driver.ToolWanted
		ev.Tool = p.tool()
		err = p.checkReadable(ev.Tool)
		if own.Delegate {
			restrictDelegate(&ev)
		}
	case permissionRequest:
		p.translateRequest(&ev, own)
	case postToolUse:
		ev.Kind = driver.ToolDone
		ev.Tool = p.keyedTool()
	case preModelRequest: // the model is about to read every result so far
		if p.Purpose == "sampling" && p.ThreadID == p.SessionID {
			ev.Kind = driver.ToolsDone
		}
	case stop:
		ev.Kind = driver.TurnEnded
		ev.Text = p.LastMessage
	case interrupt:
		ev.Kind = driver.WentIdle
	}
	return ev, err
}

// command is a shell's line or a patch's text.
func (p payload) command() string {
	var input struct{ Command string }
	_ = json.Unmarshal(p.ToolInput, &input) // a tool of another shape has none
	return input.Command
}

func (p payload) tool() driver.Tool {
	tool := driver.Tool{Name: p.ToolName}
	switch p.ToolName {
	case shellTool:
		tool.Action = driver.RunShell
		tool.Command = p.command()
	case patchTool:
		tool.Action = driver.WriteFiles
		tool.Paths = pathsIn(p.command())
	case "request_user_input", "request_user_input_async":
		tool.Action = driver.AskInTerminal
	}
	return tool
}

// checkReadable fails closed on a patch whose files cannot be told.
func (p payload) checkReadable(tool driver.Tool) error {
	if tool.Action == driver.WriteFiles && len(tool.Paths) == 0 {
		return fmt.Errorf("this patch names no file that slotkit can check: begin each with a line such as %q", updateFile+" PATH")
	}
	return nil
}

// keyedTool leaves the model's reason out of the key, since only the request has it.
func (p payload) keyedTool() driver.Tool {
	tool := p.tool()
	subject := strings.TrimSpace(p.command())
	if subject == "" {
		subject = string(p.ToolInput)
	}
	tool.Key = fmt.Sprintf("%s %.8x", p.ToolName, sha256.Sum256([]byte(subject)))
	return tool
}
