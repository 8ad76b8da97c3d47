package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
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
		if e.Name == worktreeCreate { // any output would be taken for the worktree's path, so only a failure refuses
			return nil, errors.New(reply.Text)
		}
		return e.refuse(reply.Text), nil
	case driver.Proceed:
		if e.Name == PermissionRequest { // see asksOnlyForTheMode
			return e.grant(nil), nil
		}
		return e.proceed(), nil
	case driver.Allow:
		return e.allow(reply)
	case driver.Review:
		return Rewrite(Input{Subagent: Reviewer, Description: reply.Title, Prompt: reply.Text})
	case driver.Present:
		return e.present(reply.Text)
	case driver.Continue:
		return Block(reply.Text), nil
	}
	return nil, fmt.Errorf("no hook output stands for the reply %d", reply.Verb)
}

// present rewrites the plan's file, which the dialog reads after this hook. The client ignores a changed input.
func (e Event) present(plan string) (*Output, error) {
	var in struct{ Plan, PlanFilePath string }
	_ = json.Unmarshal(e.ToolInput, &in) // as if there were no file
	switch {
	case strings.TrimSpace(in.Plan) == strings.TrimSpace(plan):
		return nil, nil
	case in.PlanFilePath != "":
		return nil, state.WriteFile(in.PlanFilePath, []byte(plan), 0o600)
	}
	return Deny("slotkit: a person approves the spec itself, and this plan is another text: run `" + invoked.Name() + " plan submit`"), nil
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
	return e.grant(reply.Rules), nil
}
