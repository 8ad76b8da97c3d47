package claude

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/review"
)

// Translate puts a hook's input in slotkit's words.
func (e Event) Translate() driver.Event {
	ev := driver.Event{
		Dir:      e.Cwd,
		Subagent: driver.Subagent{ID: e.AgentID, Name: e.AgentType, Reviewer: e.AgentType == Reviewer},
		Payload:  e,
	}
	switch e.Name {
	case SessionStart:
		ev.Kind = driver.Started
		ev.Conversation = driver.Conversation{ID: e.SessionID, Transcript: e.Transcript, Address: Socket()}
		ev.Origin = originOf(e.Source)
	case SessionEnd:
		ev.Kind = driver.Exited
		ev.Exit = exitReasonOf(e.Reason)
	case UserPromptSubmit:
		ev.Kind = driver.Prompted
		ev.StartsWork = strings.TrimSpace(e.Prompt) == LoopPrompt
	case PreToolUse:
		ev.Kind = driver.ToolWanted
		ev.Tool = e.tool()
		if e.messagesPeer() {
			ev.Tool.Action = driver.MessagePeer
		}
	case worktreeCreate: // the only sign of isolation that an agent's definition or a workflow asks for
		ev.Kind = driver.ToolWanted
		ev.Tool = driver.Tool{Name: e.Name, Action: driver.IsolateSubagent}
	case PermissionRequest:
		if e.asksOnlyForTheMode() { // so it waits for nobody
			ev.Kind = driver.ToolWanted
			ev.Tool = e.tool()
			break
		}
		ev.Kind = driver.Asked
		ev.Tool = e.keyedTool()
		ev.Request = e.request()
	case permissionDenied:
		ev.Kind = driver.Denied
		ev.Tool = e.keyedTool()
		ev.Request = e.request()
		ev.Text = e.Reason
	case PostToolUse, PostToolUseFailure:
		ev.Kind = driver.ToolDone
		ev.Tool = e.keyedTool()
		ev.Read = e.read()
		if e.Name == PostToolUse && e.ToolName == ExitPlanMode && e.AgentID == "" {
			ev.Kind = driver.PlanApproved
			ev.Text = e.ApprovedPlan()
		}
	case PostToolBatch:
		ev.Kind = driver.ToolsDone
	case SubagentStart:
		ev.Kind = driver.SubagentStarted
	case SubagentStop:
		ev.Kind = driver.SubagentEnded
		ev.Text = e.LastMessage
	case Stop:
		ev.Kind = driver.TurnEnded
		ev.Text = e.LastMessage
		ev.Background = len(e.BackgroundTasks) > 0
	case StopFailure:
		ev.Kind = driver.TurnFailed
		ev.Failure = driver.Failure{Cause: causeOf(e.Error), Code: e.Error, Message: e.LastMessage}
	case Notification:
		ev.Kind = noticeOf(e.NotificationType)
		ev.Text = e.Message
	}
	return ev
}

// read goes by the response, since the client cuts a long read short of what was asked for.
func (e Event) read() driver.Read {
	var response struct {
		File struct {
			FilePath                        string
			StartLine, NumLines, TotalLines int
		}
	}
	if e.ToolName != "Read" || json.Unmarshal(e.ToolResponse, &response) != nil {
		return driver.Read{}
	}
	file := response.File
	return driver.Read{Path: file.FilePath, Excerpt: review.Excerpt{First: max(file.StartLine, 1), Count: file.NumLines, Total: file.TotalLines}}
}

func originOf(source string) driver.Origin {
	switch source {
	case "clear":
		return driver.Cleared
	case "compact":
		return driver.Compacted
	}
	return driver.Launched
}

func exitReasonOf(reason string) driver.ExitReason {
	switch reason {
	case "prompt_input_exit", "logout":
		return driver.PersonLeft
	case "clear", "resume":
		return driver.Switched
	}
	return driver.ClientEnded
}

func noticeOf(notification string) driver.Kind {
	switch notification {
	case "permission_prompt":
		return driver.DialogOpen
	case "agent_needs_input", "elicitation_dialog":
		return driver.InputNeeded
	case "idle_prompt":
		return driver.WentIdle
	}
	return driver.Ignored
}

// causeOf sorts StopFailure's errors. The client's "unknown" is no unknown error: it is what an HTTP 400 gives.
func causeOf(code string) driver.Cause {
	switch code {
	case "rate_limit":
		return driver.RateLimited
	case "server_error", "overloaded":
		return driver.Unavailable
	case "authentication_failed", "oauth_org_not_allowed", "account_on_hold", "verification_required", "cloud_credential_error",
		"billing_error", "model_not_found":
		return driver.AccountProblem
	case "unknown", "invalid_request", "max_output_tokens":
		return driver.ConversationRefused
	}
	return driver.Unrecognised
}

func (c ToolCall) tool() driver.Tool {
	tool := driver.Tool{Name: c.ToolName}
	switch in := c.Input(); {
	case c.ToolName == "Bash", c.ToolName == "Monitor":
		tool.Action = driver.RunShell
		tool.Command = in.Command
	case c.ToolName == "Edit", c.ToolName == "MultiEdit", c.ToolName == "Write", c.ToolName == "NotebookEdit":
		tool.Action = driver.WriteFiles
		tool.Paths = []string{cmp.Or(in.FilePath, in.NotebookPath)}
	case c.ToolName == "EnterWorktree":
		tool.Action = driver.LeaveWorktree
	case c.ToolName == ExitPlanMode:
		tool.Action = driver.PresentPlan
		tool.Plan = in.Plan
	case in.Subagent == Reviewer:
		tool.Action = driver.StartReviewer
	case c.isolatesSubagent():
		tool.Action = driver.IsolateSubagent
	}
	return tool
}

// isolatesSubagent reports whether the call starts a subagent in a new worktree, or on another machine.
func (c ToolCall) isolatesSubagent() bool {
	var in struct{ Isolation string }
	_ = json.Unmarshal(c.ToolInput, &in) // the client refuses a malformed call itself
	return (c.ToolName == "Agent" || c.ToolName == "Task") && (in.Isolation == "worktree" || in.Isolation == "remote")
}

func (c ToolCall) keyedTool() driver.Tool {
	tool := c.tool()
	tool.Key = c.Fingerprint()
	return tool
}

// AnswerChangesInput reports whether the call runs with another input than the one that was asked about.
func (c ToolCall) AnswerChangesInput() bool {
	return c.ToolName == AskUserQuestion || c.ToolName == ExitPlanMode
}

// Fingerprint tells tool calls apart, since a PermissionRequest has no id.
func (c ToolCall) Fingerprint() string {
	if c.AnswerChangesInput() {
		return c.ToolName
	}
	var input any
	_ = json.Unmarshal(c.ToolInput, &input) // no input is an input too
	sorted, _ := json.Marshal(input)
	return fmt.Sprintf("%s %.8x", c.ToolName, sha256.Sum256(sorted))
}

// identity is the fingerprint that a call has in a hook and in the transcript alike: the client fills in defaults,
// which are empty values.
func (c ToolCall) identity() string {
	var input map[string]any
	_ = json.Unmarshal(c.ToolInput, &input) // no input is an input too
	maps.DeleteFunc(input, func(_ string, value any) bool { return value == nil || value == false || value == "" })
	c.ToolInput, _ = json.Marshal(input)
	return c.Fingerprint()
}

// gist is a looser fingerprint: the transcript has the input as the model wrote it, without the client's defaults,
// and with the scratch folder's variable where the hook has spelled it out.
func (c ToolCall) gist() string {
	if c.AnswerChangesInput() {
		return c.ToolName
	}
	subject := c.Subject()
	if c.ToolName == "Bash" {
		namesScratch := func(word string) bool {
			return strings.Contains(word, driver.EnvScratch) || strings.Contains(word, ".scratch")
		}
		subject = strings.Join(slices.DeleteFunc(strings.Split(subject, " "), namesScratch), " ")
	}
	return fmt.Sprintf("%s %.8x", c.ToolName, sha256.Sum256([]byte(subject)))
}

func (e Event) request() driver.Request {
	request := driver.Request{Transcript: TranscriptOf(e.Transcript, e.AgentID), Identity: e.identity(), Gist: e.gist()}
	switch in := e.Input(); {
	case e.ToolName == AskUserQuestion && len(in.Questions) > 0:
		request.Kind = driver.Questions
		for _, asked := range in.Questions {
			request.Questions = append(request.Questions, asked.translate())
		}
	case e.ToolName == ExitPlanMode:
		request.Kind = driver.Plan
		request.Plan = in.Plan
	default:
		var indented bytes.Buffer
		_ = json.Indent(&indented, e.ToolInput, "", "  ") // fails only when there is no input
		request.Kind = driver.Permission
		request.Subject = e.Subject()
		request.OnFile = request.Subject == in.FilePath
		request.Unsandboxed = e.ToolName == "Bash" && e.Unsandboxed()
		request.Edit = e.fileEdit()
		request.Input = indented.String()
		request.Rules = e.lastingRules()
	}
	return request
}

func (q Question) translate() driver.Question {
	question := driver.Question{Text: q.Question, Several: q.MultiSelect}
	for _, option := range q.Options {
		question.Options = append(question.Options, driver.Option(option))
	}
	return question
}

func (c ToolCall) fileEdit() *driver.Edit {
	path := c.Input().FilePath
	switch edit := c.Edit(); {
	case c.ToolName == "Write":
		return &driver.Edit{Path: path, Scope: driver.WholeFile, New: edit.Content}
	case c.ToolName == "Edit" && edit.ReplaceAll:
		return &driver.Edit{Path: path, Scope: driver.EveryMatch, Old: edit.Old, New: edit.New}
	case c.ToolName == "Edit":
		return &driver.Edit{Path: path, Scope: driver.FirstMatch, Old: edit.Old, New: edit.New}
	}
	return nil
}
