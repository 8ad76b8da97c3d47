package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

func (a *app) printChoices(c detect.Choices) {
	where := c.Forge.Kind
	if c.Forge.URL != "" {
		where = fmt.Sprintf("%s, %s/%s/%s", where, c.Forge.URL, c.Forge.Owner, c.Forge.Repo)
	}
	a.printChoice("forge", where, c.ForgeWhy)
	a.printChoice("base", c.Base, c.BaseWhy)
	if c.Setup != "" {
		a.printChoice("setup", c.Setup, "run in each slot's worktree")
	}
	a.printGateChoice(c)
	for _, allowance := range c.Allow {
		a.printChoice("allow", allowance.Toolchain, "sessions run these unasked")
		for _, line := range wrapList(allowance.Commands, 90) {
			fmt.Fprintln(a.out, "          "+line)
		}
	}
}

// printGateChoice says what the gate is, what it leaves out, and which jobs came next.
func (a *app) printGateChoice(c detect.Choices) {
	a.printChoice("gate", text.Count(len(c.Steps), "step"), c.GateWhy)
	for _, step := range c.Steps {
		fmt.Fprintln(a.out, text.Fit("          "+text.Line(step.Run), 100))
	}
	if len(c.Matrix) > 0 {
		a.printChoice("matrix", assignments(c.Matrix), "the combination that the gate runs")
	}
	if len(c.Env) > 0 {
		a.printChoice("env", assignments(c.Env), "CI takes these from the forge")
	}
	for _, step := range c.LeftOut {
		a.printChoice("without", text.Fit(text.Line(step.Name), 60), step.Why)
	}
	for _, job := range c.RunnersUp {
		a.printChoice("not", "the job "+job.Job+" of "+job.Workflow, job.Why)
	}
	for _, note := range c.Notes {
		fmt.Fprintf(a.out, "%-7s %s\n", "note", text.Line(note))
	}
	fmt.Fprintf(a.out, "%-7s %s\n", "", "To switch, edit [gate] in "+config.File+": name another workflow and job, or write [[gate.step]] tables.")
	fmt.Fprintf(a.out, "%-7s %s\n", "", "`"+invoked.Name()+" gate --list` shows what would run.")
	if !c.HasTests {
		fmt.Fprintln(a.out, text.TerminalOf(a.out).Paint(text.Red, "WARNING: the gate runs no tests that slotkit knows of, so cards would land untested. "+
			"Add a [[gate.step]] that runs them to "+config.File+"."))
	}
}

func (a *app) printChoice(name, value, why string) {
	fmt.Fprintf(a.out, "%-7s %s %s\n", name, text.Line(value), text.TerminalOf(a.out).Paint(text.Dim, "("+text.Line(why)+")"))
}

func assignments(values map[string]string) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all = append(all, fmt.Sprintf("%s = %q", key, values[key]))
	}
	return strings.Join(all, ", ")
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
