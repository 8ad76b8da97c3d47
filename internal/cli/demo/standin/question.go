package standin

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/slotkit/slotkit/agent/claude"
)

// toldToStop reports whether a command has set the card aside.
func toldToStop(output string) bool { return strings.Contains(output, "call no more tools") }

// play plays one line, which may depend on the brief.
func (a agent) play(verb, rest string) error {
	if verb != "question" && verb != "choose" {
		return a.act(verb, rest)
	}
	answer := firstGroup("Asked: "+regexp.QuoteMeta(rest)+"\n\nAnswer: (.*)", a.brief)
	file := fmt.Sprintf("answers/%d.txt", a.card)
	if _, err := os.Stat(file); err == nil { // an earlier session had the answer
		return nil
	}
	switch {
	case answer != "":
	case verb == "question":
		output, _ := a.bash("slotkit ask '" + rest + "'")
		answer = firstGroup("The operator answered: (.*)", output)
	default:
		answer = a.choose(rest)
	}
	if answer == "" {
		return a.stall("I have no answer.")
	}
	return a.must(fmt.Sprintf("mkdir -p answers && echo '%s' > %s", answer, file))
}

// choose asks in a dialog, and returns the answer or "".
func (c *client) choose(question string) string {
	input := fmt.Sprintf(`{"questions":[{"question":%q,"options":[{"label":"Slate"},{"label":"Tin"}]}]}`, question)
	tool := claude.ToolCall{ToolName: claude.AskUserQuestion, ToolInput: json.RawMessage(input)}
	decision := c.raise(claude.Event{Name: claude.PermissionRequest, ToolCall: tool})
	var answered struct{ Answers map[string]string }
	if decision == nil || json.Unmarshal(decision.UpdatedInput, &answered) != nil {
		return ""
	}
	c.fire(claude.Event{Name: claude.PostToolUse, ToolCall: tool})
	return answered.Answers[question]
}

func firstGroup(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
