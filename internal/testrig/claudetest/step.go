package claudetest

import (
	"context"
	"net/http"
	"sync/atomic"
)

// Step is one move of the model. The zero Step does nothing, and the next one follows at once.
type Step struct {
	play func(context.Context, Request) *reply // nil passes on to the next step
}

func (s Step) run(ctx context.Context, r Request) *reply {
	if s.play == nil {
		return nil
	}
	return s.play(ctx, r)
}

// Input is a tool's input.
type Input map[string]any

// Say replies with text, which ends the turn. The script goes on when the session is next prompted or woken.
func Say(text string) Step {
	return Step{func(context.Context, Request) *reply { return &reply{text: text} }}
}

// Tool calls a tool.
func Tool(name string, input Input) Step {
	return Step{func(context.Context, Request) *reply { return &reply{tool: name, input: input} }}
}

// Together calls several tools in one message.
func Together(first Step, others ...Step) Step {
	return Step{func(ctx context.Context, r Request) *reply {
		all := first.run(ctx, r)
		for _, other := range others {
			all.beside = append(all.beside, *other.run(ctx, r))
		}
		return all
	}}
}

// Flagged is a tool call to which auto mode's check objects.
func Flagged(call Step, why string) Step {
	return Step{func(ctx context.Context, r Request) *reply {
		flagged := call.run(ctx, r)
		flagged.flag = why
		return flagged
	}}
}

// Do computes a step from the request.
func Do(choose func(Request) Step) Step {
	return Step{func(ctx context.Context, r Request) *reply { return choose(r).run(ctx, r) }}
}

// Bash runs a command.
func Bash(command string) Step { return Tool("Bash", Input{"command": command}) }

// Read reads a file. A relative path starts at the session's working directory.
func Read(path string) Step {
	return Do(func(r Request) Step { return Tool("Read", Input{"file_path": r.Path(path)}) })
}

// Write writes a file. A relative path starts at the session's working directory.
func Write(path, content string) Step {
	return Do(func(r Request) Step { return Tool("Write", Input{"file_path": r.Path(path), "content": content}) })
}

// WritePlan writes plan mode's file.
func WritePlan(content string) Step {
	return Do(func(r Request) Step { return Write(r.PlanFile(), content) })
}

// Load fetches deferred tools, such as "EnterPlanMode,ExitPlanMode".
func Load(tools string) Step { return Tool("ToolSearch", Input{"query": "select:" + tools}) }

// Agent starts a subagent of the given type.
func Agent(kind, prompt string) Step {
	return Tool("Agent", Input{"subagent_type": kind, "description": "Scripted subagent", "prompt": prompt})
}

// Fail answers the first request that reaches it with an HTTP error, and lets later ones pass. Inside Do, it is a
// new step each time, and so fails them all.
func Fail(status int, header http.Header) Step {
	var spent atomic.Bool
	return Step{func(context.Context, Request) *reply {
		if spent.Swap(true) {
			return nil
		}
		return &reply{status: status, header: header}
	}}
}

// Hold keeps the model thinking until release is closed or yields a value.
func Hold(release <-chan struct{}) Step {
	return Step{func(ctx context.Context, _ Request) *reply {
		select {
		case <-release:
			return nil
		case <-ctx.Done():
			return &reply{status: http.StatusRequestTimeout} // nobody reads it, but no later step is spent
		}
	}}
}
