package claudetest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
)

// reply is an error when it has a status, a tool call when it has a tool, and otherwise text.
type reply struct {
	status   int
	header   http.Header
	tool, id string
	input    Input
	text     string
	flag     string  // why auto mode's check objects to the tool call
	beside   []reply // more tool calls in the same message
}

// Every reply claims this usage, so that a session has a cost.
const usage = `{"input_tokens":1000,"output_tokens":100}`

func (r reply) write(w http.ResponseWriter, request Request) {
	if r.status != 0 {
		r.writeError(w)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event, fields) }
	send("message_start", fmt.Sprintf(`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":%q,"content":[],"usage":%s}`,
		rand.Text(), request.body.Model, usage))
	stop := "end_turn"
	for i, block := range append([]reply{r}, r.beside...) {
		start, delta := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, encode(block.text))
		if block.tool != "" {
			input := []byte("{}")
			if block.input != nil {
				input = encode(block.input)
			}
			stop, start = "tool_use", fmt.Sprintf(`{"type":"tool_use","id":"%s%d","name":%q,"input":{}}`, r.id, i, block.tool)
			delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, encode(string(input)))
		}
		send("content_block_start", fmt.Sprintf(`,"index":%d,"content_block":%s`, i, start))
		send("content_block_delta", fmt.Sprintf(`,"index":%d,"delta":%s`, i, delta))
		send("content_block_stop", fmt.Sprintf(`,"index":%d`, i))
	}
	send("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q%s},"usage":%s`, stop, r.verdicts(request), usage))
	send("message_stop", "")
}

// verdicts answers auto mode's check, which comes with the request. Without an answer, the session stalls.
func (r reply) verdicts(request Request) string {
	if request.body.Safeguards == nil {
		return ""
	}
	uses := map[string]Input{}
	for i, block := range append([]reply{r}, r.beside...) {
		id := fmt.Sprint(r.id, i)
		switch {
		case block.flag != "":
			uses[id] = Input{"type": "evaluated", "outcome": "flagged", "explanation": block.flag}
		case block.tool != "":
			uses[id] = Input{"type": "evaluated", "outcome": "not_flagged"}
		}
	}
	return fmt.Sprintf(`,"safeguard_results":[{"type":"dangerous_tool_use","status":{"type":"available","tool_uses":%s}}]`, encode(uses))
}

func (r reply) writeError(w http.ResponseWriter) {
	kinds := map[int]string{400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":"Scripted failure"}}`, cmp.Or(kinds[r.status], "api_error"))
}
