package cli

import (
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/text"
)

func (a *app) printChoices(c detect.Choices) {
	terminal := text.TerminalOf(a.out)
	row := func(name, value, why string) {
		fmt.Fprintf(a.out, "%-7s %s %s\n", name, text.Line(value), terminal.Paint(text.Dim, "("+text.Line(why)+")"))
	}
	where := c.Forge.Kind
	if c.Forge.URL != "" {
		where = fmt.Sprintf("%s, %s/%s/%s", where, c.Forge.URL, c.Forge.Owner, c.Forge.Repo)
	}
	row("forge", where, c.ForgeWhy)
	row("base", c.Base, c.BaseWhy)
	if c.Setup != "" {
		row("setup", c.Setup, "run in each slot's worktree")
	}
	row("gate", text.Count(len(c.Steps), "step"), c.GateWhy)
	for _, step := range c.Steps {
		fmt.Fprintln(a.out, text.Fit("          "+text.Line(step.Run), 100))
	}
	if len(c.Skip) > 0 {
		row("", "without "+strings.Join(c.Skip, ", "), "they install or publish something")
	}
	for _, allowance := range c.Allow {
		row("allow", allowance.Toolchain, "sessions run these unasked")
		for _, line := range wrapList(allowance.Commands, 90) {
			fmt.Fprintln(a.out, "          "+line)
		}
	}
}

// wrapList joins items with commas, and starts a new line where the next would pass the columns.
func wrapList(items []string, columns int) (lines []string) {
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(", ")+len(item) <= columns {
			lines[last] += ", " + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}
