package claude

import (
	"fmt"

	"github.com/slotkit/slotkit/internal/driver"
)

// Answer puts a reply to the event in the client's words. It returns nil when there is nothing to print.
func (e Event) Answer(reply driver.Reply) (*Output, error) {
	switch reply.Verb {
	case driver.Silence:
		return nil, nil
	case driver.Inform:
		out := Tell(e.Name, reply.Text)
		out.Specific.Title = reply.Title
		return out, nil
	case driver.Refuse:
		return e.refuse(reply.Text), nil
	case driver.Proceed:
		if e.ToolName == "Bash" {
			return e.prepareShell(), nil
		}
		return Foreground(e.ToolCall), nil
	case driver.Allow:
		return e.allow(reply)
	case driver.Review:
		return Rewrite(Input{Subagent: Reviewer, Description: reply.Title, Prompt: reply.Text})
	case driver.Continue:
		return Block(reply.Text), nil
	}
	return nil, fmt.Errorf("no hook output stands for the reply %d", reply.Verb)
}

func (e Event) refuse(why string) *Output {
	switch e.Name {
	case PreToolUse:
		return Deny(why)
	case PermissionRequest:
		return Decide(Refuse(why))
	}
	return Block(why)
}

func (e Event) allow(reply driver.Reply) (*Output, error) {
	switch {
	case len(reply.Answers) > 0:
		decision, err := AnswerQuestions(e.ToolCall, reply.Answers)
		if err != nil {
			return nil, err
		}
		return Decide(decision), nil
	case e.ToolName == ExitPlanMode:
		return Decide(ApprovePlan(e.ToolCall, reply.Mode)), nil
	}
	return Decide(Allow()), nil
}
