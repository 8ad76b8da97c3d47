package claude

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
)

// readable words a call for people: its tool, and its input with no JSON.
func (c ToolCall) readable() string {
	in := c.Input()
	switch subject := c.Subject(); {
	case c.ToolName == ExitPlanMode && in.Plan != "":
		return c.ToolName + ":\n" + strings.TrimSpace(in.Plan)
	case c.ToolName == AskUserQuestion && len(in.Questions) > 0:
		return c.ToolName + ": " + readableQuestions(in.Questions)
	case subject != string(c.ToolInput) && !c.changesFile():
		return c.ToolName + ": " + subject
	}
	var input any
	decoder := json.NewDecoder(strings.NewReader(string(c.ToolInput)))
	decoder.UseNumber()
	_ = decoder.Decode(&input) // a call with no input is only its tool
	switch lines := outline(input); len(lines) {
	case 0:
		return c.ToolName
	case 1:
		return c.ToolName + ": " + lines[0]
	default:
		return c.ToolName + ":\n" + strings.Join(lines, "\n")
	}
}

// changesFile reports whether the call's subject, a path, leaves out what matters.
func (c ToolCall) changesFile() bool { return c.tool().Action == driver.WriteFiles }

func readableQuestions(questions []Question) string {
	var lines []string
	for _, q := range questions {
		lines = append(lines, q.Question)
		for _, option := range q.Options {
			lines = append(lines, strings.TrimSuffix("- "+option.Label+": "+option.Description, ": "))
		}
	}
	return strings.Join(lines, "\n")
}

// outline writes a JSON value as indented lines.
func outline(value any) (lines []string) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			inner := outline(value[key])
			if len(inner) == 1 {
				lines = append(lines, key+": "+inner[0])
			} else if len(inner) > 1 {
				lines = append(lines, key+":")
				lines = append(lines, indent("  ", inner)...)
			}
		}
	case []any:
		for _, item := range value {
			lines = append(lines, indent("- ", outline(item))...)
		}
	default:
		lines = strings.Split(strings.TrimRight(fmt.Sprint(value), "\n"), "\n")
	}
	return lines
}

// indent puts first before the first line, and as many spaces before the others.
func indent(first string, lines []string) []string {
	for i, line := range lines {
		lines[i] = first + line
		first = strings.Repeat(" ", len(first))
	}
	return lines
}
