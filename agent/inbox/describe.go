package inbox

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/planning"
)

// maxCompared is the size of the largest file that an edit is compared with.
const maxCompared = 1 << 20

// Summarize words a session's request on one line.
func Summarize(ev driver.Event) string {
	request, tool := ev.Request, ev.Tool
	switch {
	case request.Kind == driver.Questions:
		var all []string
		for _, q := range request.Questions {
			all = append(all, q.Text)
		}
		return oneLine(strings.Join(all, " "))
	case request.Kind == driver.Plan:
		return planSummary(request.Plan)
	case request.Unsandboxed:
		return oneLine(tool.Name + ", outside the sandbox: " + request.Subject)
	case request.OnFile:
		return oneLine(tool.Name + ": " + strings.TrimPrefix(request.Subject, ev.Dir+"/"))
	}
	return oneLine(tool.Name + ": " + request.Subject)
}

// planSummary names a plan by the first line that a reader sees, which is its title.
func planSummary(plan string) string {
	title := "(it has no text)"
	for _, line := range markdown.Parse(clip(planning.SpecIn(plan), MaxText)).Lines {
		if words := strings.Trim(line.Text, "# \t"); words != "" {
			title = markdown.Unescape(words)
			break
		}
	}
	return oneLine("Approve the plan: " + title)
}

func planAsk(plan string) Ask {
	return Ask{Kind: Plan, Summary: planSummary(plan), Choices: []string{Allow, Deny}, TextHint: "Ask for changes", Detail: plan, Format: Markdown}
}

// describe makes the ask for a session's request.
func describe(ev driver.Event) Ask {
	a := Ask{Kind: Permission, Summary: Summarize(ev), Choices: []string{Allow, Deny}, Agent: ev.Subagent.Name, TextHint: "Deny, with a reason"}
	a.Rules = ev.Request.Rules
	switch request := ev.Request; {
	case request.Kind == driver.Questions:
		a = Ask{Kind: Question, Summary: a.Summary, Agent: a.Agent, Questions: promptsOf(request.Questions)}
		if len(a.Questions) == 1 {
			a.Choices = a.Questions[0].Labels()
			a.TextHint = "Another answer"
		}
	case request.Kind == driver.Plan:
		a = planAsk(request.Plan)
		a.Agent = ev.Subagent.Name
	case ev.Tool.Action == driver.RunShell:
		a.Detail, a.Format = ev.Tool.Command, Command
	case request.Edit != nil:
		a.Detail, a.Format = diffOf(*request.Edit), Diff
	default:
		a.Detail, a.Format = request.Input, Plain
	}
	return a
}

func promptsOf(questions []driver.Question) (prompts []Prompt) {
	for _, q := range questions {
		p := Prompt{Text: q.Text, Several: q.Several}
		for _, option := range q.Options {
			p.Options = append(p.Options, Option(option))
		}
		prompts = append(prompts, p)
	}
	return prompts
}

// diffOf is the diff that an edit would make.
func diffOf(e driver.Edit) string {
	path := e.Path
	var before []byte
	note := ""
	if info, err := os.Stat(path); err == nil {
		if info.Mode().IsRegular() && info.Size() <= maxCompared {
			before, err = os.ReadFile(path)
		}
		if err != nil || before == nil {
			note = fmt.Sprintf("The %d bytes that the file holds now are not shown.\n", info.Size())
		}
	}
	after := e.New
	switch {
	case e.Scope == driver.WholeFile:
	case e.Old == "" || !bytes.Contains(before, []byte(e.Old)): // the client also matches across line ends and quotes
		before, after = []byte(e.Old+"\n"), e.New+"\n"
		if e.Scope == driver.EveryMatch {
			note += "Every occurrence is replaced.\n"
		}
	case e.Scope == driver.EveryMatch:
		after = strings.ReplaceAll(string(before), e.Old, e.New)
	default:
		after = strings.Replace(string(before), e.Old, e.New, 1)
	}
	patch := diff.Diff(path, before, path, []byte(after))
	return note + cmp.Or(strings.TrimPrefix(string(patch), "diff "+path+" "+path+"\n"), path+": no line changes\n")
}
