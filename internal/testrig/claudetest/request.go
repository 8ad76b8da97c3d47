package claudetest

import (
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Request is one call of the model: a conversation so far.
type Request struct {
	Session  string // the session's id
	Subagent bool
	Raw      string // the JSON as it was sent

	body struct {
		Model      string
		System     content
		Messages   []message
		Tools      []struct{ Name string }
		Safeguards json.RawMessage
		Output     struct{ Format json.RawMessage } `json:"output_config"`
	}
}

type message struct {
	Role    string
	Content content
}

type block struct {
	Type, Text, ID string
	Input          json.RawMessage
	Content        content
	IsError        bool `json:"is_error"`
}

// content is a list of blocks, which the API lets a client shorten to a string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) String() string {
	parts := make([]string, len(c))
	for i, b := range c {
		parts[i] = b.Text + string(b.Input) + b.Content.String()
	}
	return strings.Join(parts, "\n")
}

func readRequest(r *http.Request) (Request, error) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	request := Request{Session: r.Header.Get("X-Claude-Code-Session-Id"), Subagent: r.Header.Get("X-Claude-Code-Agent-Id") != "", Raw: string(raw)}
	err = json.Unmarshal(raw, &request.body)
	return request, err
}

func (r Request) wantsTitle() bool {
	return len(r.body.Tools) == 0 && strings.Contains(string(r.body.Output.Format), `"title"`)
}

func join(messages []message) string {
	parts := make([]string, len(messages))
	for i, m := range messages {
		parts[i] = m.Content.String()
	}
	return strings.Join(parts, "\n")
}

func fromModel(m message) bool { return m.Role == "assistant" }

// System returns the system prompt.
func (r Request) System() string { return r.body.System.String() }

// Text returns all that the model is given to read, apart from the tools' descriptions.
func (r Request) Text() string { return r.System() + "\n" + join(r.body.Messages) }

// First reports whether the model has not yet spoken in this conversation.
func (r Request) First() bool { return !slices.ContainsFunc(r.body.Messages, fromModel) }

// FirstTurn returns what came before the model's first reply: the prompt, a skill's text and the hooks' context.
func (r Request) FirstTurn() string {
	if end := slices.IndexFunc(r.body.Messages, fromModel); end >= 0 {
		return join(r.body.Messages[:end])
	}
	return join(r.body.Messages)
}

// LastTurn returns what came after the model's last reply.
func (r Request) LastTurn() string {
	start := len(r.body.Messages)
	for start > 0 && !fromModel(r.body.Messages[start-1]) {
		start--
	}
	return join(r.body.Messages[start:])
}

// Tools names the tools on offer. Deferred ones are missing until a ToolSearch.
func (r Request) Tools() []string {
	var names []string
	for _, tool := range r.body.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// Result is the outcome of a tool call.
type Result struct {
	Text   string
	Failed bool
}

// Results returns the outcome of every tool call so far.
func (r Request) Results() []Result {
	var results []Result
	for _, m := range r.body.Messages {
		for _, b := range m.Content {
			if b.Type == "tool_result" {
				results = append(results, Result{b.Content.String(), b.IsError})
			}
		}
	}
	return results
}

// LastResult returns the outcome of the last tool call, if there was one.
func (r Request) LastResult() Result {
	if results := r.Results(); len(results) > 0 {
		return results[len(results)-1]
	}
	return Result{}
}

// Find returns the first group of the pattern's last match in Text, or "".
func (r Request) Find(pattern string) string {
	if matches := regexp.MustCompile(pattern).FindAllStringSubmatch(r.Text(), -1); matches != nil {
		return matches[len(matches)-1][1]
	}
	return ""
}

// Dir returns the session's working directory.
func (r Request) Dir() string { return r.Find(`(?i)working directory: (/.*)`) }

// Path makes a path absolute, as the file tools want it.
func (r Request) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir(), path)
}

// PlanFile returns the file that plan mode told the model to write.
func (r Request) PlanFile() string { return r.Find(`(/\S+/plans/\S+\.md)`) }
