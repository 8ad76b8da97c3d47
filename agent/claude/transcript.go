package claude

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
)

// transcriptTail is how much of a transcript's end is read. A long session's runs to tens of megabytes.
const transcriptTail = 2 << 20

// Transcript is the messages at the end of a conversation.
type Transcript []transcribed

type transcribed struct {
	Type      string    `json:"type"`
	Meta      bool      `json:"isMeta"`
	Timestamp time.Time `json:"timestamp"`
	Message   struct {
		Content blocks `json:"content"`
	} `json:"message"`
	Response json.RawMessage `json:"toolUseResult"`

	// A result says who decided on the call, and whether it was stopped while it ran.
	Permission struct{ Decision, Source string } `json:"permissionDecision"`
	DenialKind string                            `json:"toolDenialKind"`
	CallEnded  string                            `json:"toolCallEnded"`

	Started    string                                                `json:"toolUseId"` // in a callStarted row
	Attachment struct{ Type, Decision, ToolUseID, HookEvent string } `json:"attachment"`
}

// callStarted is the row that the client writes as a tool begins to run. It writes none for a Read, or in a subagent.
const callStarted = "call-started"

// isHookDecision reports whether the row is a PermissionRequest hook's answer. It is written only with the call's result,
// but has the time of the answer.
func (m transcribed) isHookDecision() bool {
	return m.Attachment.Type == "hook_permission_decision" && m.Attachment.HookEvent == PermissionRequest
}

// TranscriptOf returns the transcript of a subagent, or with no agentID that of the session itself.
func TranscriptOf(session, agentID string) string {
	if agentID == "" || session == "" {
		return session
	}
	return filepath.Join(strings.TrimSuffix(session, ".jsonl"), "subagents", "agent-"+filepath.Base(agentID)+".jsonl")
}

// ReadTranscript reads a transcript's end. The format is the client's own, and the last line may be half written, so
// lines that are not understood are left out.
func ReadTranscript(path string) (t Transcript, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-transcriptTail), transcriptTail))
	for line := range bytes.Lines(tail) {
		if m, ok := parseMessage(line); ok {
			t = append(t, m)
		}
	}
	return t, err
}

func parseMessage(line []byte) (m transcribed, ok bool) {
	err := json.Unmarshal(line, &m)
	return m, err == nil && !m.Meta && (m.Type == "user" || m.Type == "assistant" || m.Type == callStarted || m.isHookDecision())
}

// Turn is one step of a conversation.
type Turn = driver.Turn

// Turns returns the conversation for people to read.
func (t Transcript) Turns() (turns []Turn) {
	for _, m := range t {
		for _, b := range m.Message.Content {
			switch b.Type {
			case "text":
				turns = append(turns, Turn{Role: m.Type, Text: b.Text, At: m.Timestamp})
			case "tool_use":
				turns = append(turns, Turn{Role: "tool", Text: ToolCall{ToolName: b.Name, ToolInput: b.Input}.readable(), At: m.Timestamp})
			case "tool_result":
				turns = append(turns, Turn{Role: "result", Text: b.Content.text(), At: m.Timestamp})
			}
		}
	}
	return turns
}

// Use is a tool call and what came of it.
type Use struct {
	ToolCall
	Began   time.Time
	Ended   time.Time // zero while it waits or runs
	Result  string
	Answers map[string]string // of an AskUserQuestion

	decided         time.Time
	ran, inTerminal bool
}

// Rejected reports whether the person said no in the terminal.
func (u Use) Rejected() bool {
	return strings.HasPrefix(u.Result, "The user doesn't want to proceed with this tool use")
}

// Uses returns the tool calls, in order.
func (t Transcript) Uses() (uses []Use) {
	place := map[string]int{}
	for _, m := range t {
		if i, ok := place[m.Started]; ok && m.Type == callStarted {
			uses[i].decide(m.Timestamp, true)
		}
		if i, ok := place[m.Attachment.ToolUseID]; ok && m.isHookDecision() {
			uses[i].decide(m.Timestamp, m.Attachment.Decision == "allow")
		}
		for _, b := range m.Message.Content {
			if b.Type == "tool_use" {
				place[b.ID] = len(uses)
				uses = append(uses, Use{ToolCall: ToolCall{b.Name, b.Input, b.ID}, Began: m.Timestamp})
			} else if i, ok := place[b.UseID]; ok && b.Type == "tool_result" {
				uses[i].end(m, b)
			}
		}
	}
	return uses
}

func (u *Use) decide(at time.Time, ran bool) {
	if u.decided.IsZero() || at.Before(u.decided) {
		u.decided = at
	}
	u.ran = u.ran || ran
}

func (u *Use) end(m transcribed, result block) {
	var response struct {
		Answers map[string]string `json:"answers"`
	}
	_ = json.Unmarshal(m.Response, &response) // each tool has a shape of its own
	u.Ended = m.Timestamp
	u.Result = result.Content.text()
	u.Answers = response.Answers
	// Esc during a tool leaves the words of a refusal.
	refused := m.Permission.Decision == "reject" || m.DenialKind != "" || u.Rejected()
	u.decide(m.Timestamp, !refused || m.CallEnded == "stopped_during_run")
	u.inTerminal = strings.HasPrefix(m.Permission.Source, "user") || u.Rejected() && !u.ran
}

type block struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	UseID   string          `json:"tool_use_id"`
	Content blocks          `json:"content"`
}

// blocks is a message's content, which is a list or a bare string.
type blocks []block

func (b *blocks) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		*b = blocks{{Type: "text"}}
		return json.Unmarshal(raw, &(*b)[0].Text)
	}
	return json.Unmarshal(raw, (*[]block)(b))
}

func (b blocks) text() string {
	var parts []string
	for _, part := range b {
		if part.Type == "text" {
			parts = append(parts, part.Text)
		}
	}
	return strings.Join(parts, "\n")
}
