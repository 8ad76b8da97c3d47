package codextest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
)

// Step is one move of the model. With no reply, the next one follows at once.
type Step func(context.Context, Request) *reply

// Input is a JSON object.
type Input = map[string]any

// TokensPerReply is what each reply claims to have used, in and out.
const TokensPerReply = 1100

// reply is an error when it has a status, a tool call when it has a call, and otherwise text.
type reply struct {
	status  int
	failure Input
	call    Input
	text    string
}

func (r reply) write(w http.ResponseWriter, next int) {
	if r.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(r.status)
		fmt.Fprint(w, encode(Input{"error": r.failure}))
		return
	}
	output := Input{"type": "message", "role": "assistant", "content": []Input{{"type": "output_text", "text": r.text}}}
	if r.call != nil {
		output = r.call
		output["call_id"] = fmt.Sprintf("call_%d_%s", next, rand.Text())
	}
	response := Input{"id": "resp_" + rand.Text(), "usage": Input{"input_tokens": 1000, "output_tokens": 100, "total_tokens": TokensPerReply}}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []Input{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": output},
		{"type": "response.completed", "response": response},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // only a test's own mistake, such as a channel in a tool's input
	}
	return string(data)
}

// Say replies with text, which ends the turn. The script goes on when the session is next prompted.
func Say(text string) Step {
	return func(context.Context, Request) *reply { return &reply{text: text} }
}

// JavaScript runs a script, through which the default model reaches the shell and patches.
func JavaScript(source string) Step {
	return func(context.Context, Request) *reply {
		return &reply{call: Input{"type": "custom_tool_call", "name": "exec", "input": source}}
	}
}

// Function calls a tool that the model is offered directly.
func Function(name string, arguments Input) Step {
	return func(context.Context, Request) *reply {
		return &reply{call: Input{"type": "function_call", "name": name, "arguments": encode(arguments)}}
	}
}

// Exec calls exec_command with these arguments. It shows the model the plain output and the exit code, once the command
// has ended, as a model does that polls.
func Exec(arguments Input) Step {
	return JavaScript(`// @exec: {"yield_time_ms": 300000}
let r = await tools.exec_command(` + encode(arguments) + `), output = r.output;
while (r.session_id) { r = await tools.write_stdin({session_id: r.session_id}); output += r.output; }
text(output + "\nexit code " + r.exit_code)`)
}

// Shell runs a command in the sandbox.
func Shell(command string) Step { return Exec(Input{"cmd": command}) }

// Escalated asks to run a command outside the sandbox.
func Escalated(command string) Step {
	return Exec(Input{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "It needs that."})
}

// Patch applies the lines of a patch that stand between its first and its last.
func Patch(lines ...string) Step {
	patch := "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch\n"
	return JavaScript("text(await tools.apply_patch(" + encode(patch) + "))")
}

// Write adds a file with a patch.
func Write(path, content string) Step {
	return Patch("*** Add File: "+path, "+"+strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+"))
}

// Do computes a step from the request. It may return nil.
func Do(choose func(Request) Step) Step {
	return func(ctx context.Context, r Request) *reply {
		if step := choose(r); step != nil {
			return step(ctx, r)
		}
		return nil
	}
}

// Fail answers the first request that reaches it with an HTTP error, and lets later ones pass. Inside Do, it is a
// new step each time, and so fails them all. A usage limit is 429 with {"type": "usage_limit_reached", "resets_at": UNIX}.
func Fail(status int, failure Input) Step {
	var spent atomic.Bool
	return func(context.Context, Request) *reply {
		if spent.Swap(true) {
			return nil
		}
		return &reply{status: status, failure: failure}
	}
}

// Hold keeps the model thinking until release is closed or yields a value.
func Hold(release <-chan struct{}) Step {
	return func(ctx context.Context, _ Request) *reply {
		select {
		case <-release:
			return nil
		case <-ctx.Done():
			return &reply{status: http.StatusRequestTimeout} // nobody reads it, but no later step is spent
		}
	}
}
