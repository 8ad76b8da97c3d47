package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/logging"
)

func (codex) Encode(out io.Writer, ev driver.Event, reply driver.Reply) error {
	if reply.Verb == driver.Silence {
		return nil
	}
	p, ok := ev.Payload.(payload)
	if !ok {
		return errors.New("the event did not come from " + name)
	}
	output, err := p.answer(reply)
	if output == nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(output)
}

// answer returns nil when there is nothing to print. The client takes an output with a key that it does not know for a
// failure of the hook.
func (p payload) answer(reply driver.Reply) (table, error) {
	switch verb := reply.Verb; {
	case verb == driver.Inform:
		return p.specific(table{"additionalContext": reply.Text}), nil
	case verb == driver.Refuse && p.Name == preToolUse:
		return p.specific(table{"permissionDecision": "deny", "permissionDecisionReason": reply.Text}), nil
	case verb == driver.Refuse && p.Name == permissionRequest:
		return p.specific(table{"decision": table{"behavior": "deny", "message": reply.Text}}), nil
	case verb == driver.Refuse, verb == driver.Continue:
		return table{"decision": "block", "reason": reply.Text}, nil
	case verb == driver.Allow, verb == driver.Proceed && p.Name == permissionRequest:
		return p.specific(table{"decision": table{"behavior": "allow"}}), nil
	case verb == driver.Proceed:
		return p.proceed(), nil
	}
	return nil, fmt.Errorf("no hook output of %s stands for the reply %d", name, reply.Verb)
}

func (p payload) specific(output table) table {
	output["hookEventName"] = p.Name
	return table{"hookSpecificOutput": output}
}

// proceed readies a line of slotkit's commands to leave the sandbox. The allow that a rewrite needs grants nothing: the
// permission hook still follows, and sees the new line.
func (p payload) proceed() table {
	line, ok := p.ownLine()
	if !ok {
		return nil
	}
	logging.Dropped(currentSession().noteOwnCall(p.ToolUseID), "note a call of slotkit's commands")
	if line == p.command() {
		return nil
	}
	return p.specific(table{"permissionDecision": "allow", "updatedInput": table{"command": line}})
}
