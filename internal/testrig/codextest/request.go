package codextest

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Request is one call of the model: a conversation so far.
type Request struct {
	Thread string // the conversation's id
	Raw    string // the JSON as it was sent

	body struct {
		Input []item
		Text  struct {
			Format struct {
				Schema struct{ Properties map[string]any }
			}
		}
	}
}

type item struct {
	Type, Role, Input string
	CallID            string `json:"call_id"`
	Content, Output   content
}

// content is a list of texts, which the API lets a client shorten to a string.
type content []struct{ Text string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]struct{ Text string })(c))
	}
	*c = make(content, 1)
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) String() string {
	var texts []string
	for _, part := range c {
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, "\n")
}

func (i item) fromModel() bool { return i.Role == "assistant" || strings.HasSuffix(i.Type, "_call") }

func readRequest(r *http.Request) (Request, error) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	request := Request{Thread: r.Header.Get("Thread-Id"), Raw: string(raw)}
	err = json.Unmarshal(raw, &request.body)
	return request, err
}

func (r Request) wantsTitle() bool {
	properties := r.body.Text.Format.Schema.Properties
	return len(properties) == 1 && properties["title"] != nil
}

func join(items []item) string {
	var texts []string
	for _, i := range items {
		texts = append(texts, i.Content.String()+i.Input+i.Output.String())
	}
	return strings.Join(texts, "\n")
}

// Text returns all that the model is given to read, apart from the tools' descriptions.
func (r Request) Text() string { return join(r.body.Input) }

// First reports whether the model has not yet spoken in this conversation.
func (r Request) First() bool { return !slices.ContainsFunc(r.body.Input, item.fromModel) }

// FirstTurn returns what came before the model's first reply: instructions, the prompt and the hooks' context.
func (r Request) FirstTurn() string {
	if end := slices.IndexFunc(r.body.Input, item.fromModel); end >= 0 {
		return join(r.body.Input[:end])
	}
	return r.Text()
}

// LastTurn returns what came after the model's last reply, such as a tool's result.
func (r Request) LastTurn() string {
	start := len(r.body.Input)
	for start > 0 && !r.body.Input[start-1].fromModel() {
		start--
	}
	return join(r.body.Input[start:])
}

// Find returns the first group of the pattern's last match in Text, or "".
func (r Request) Find(pattern string) string {
	if matches := regexp.MustCompile(pattern).FindAllStringSubmatch(r.Text(), -1); matches != nil {
		return matches[len(matches)-1][1]
	}
	return ""
}
