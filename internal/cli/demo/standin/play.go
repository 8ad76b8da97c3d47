package standin

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/agent/claude"
)

// maxRounds limits the retries after a failed gate, review or check.
const maxRounds = 5

// rebaseOnto starts the command that slotkit names for a branch which holds commits that the base has lost.
const rebaseOnto = "git rebase --onto "

// agent follows the work-queue skill for one card.
type agent struct {
	*client
	script
	brief, base string
}

// stepError is a step that failed, with its output.
type stepError string

func (s stepError) Error() string { return string(s) }

func (c *client) play(prompt string) error {
	source := "startup"
	if c.resumed {
		source = "resume"
	}
	brief := c.fire(claude.Event{Name: claude.SessionStart, Source: source}).Specific.Context
	if c.resumed {
		c.spend(0) // the client reports as it starts
	}
	if prompt != "" {
		out := c.fire(claude.Event{Name: claude.UserPromptSubmit, Prompt: prompt})
		brief += out.Specific.Context
		if out.Decision == "block" {
			c.say("was blocked: %s", out.Reason)
			return errors.Join(c.idle(), c.stall(""))
		}
	}
	if err := os.WriteFile(c.transcript, nil, 0o600); err != nil {
		return err
	}
	if long := regexp.MustCompile(`Read all of (.*) before you do anything else\.$`).FindStringSubmatch(brief); long != nil {
		whole, _ := os.ReadFile(long[1])
		brief = string(whole)
	}
	facts := regexp.MustCompile("(?s)# Card #(\\d+):.*?Base: `(.*?)`").FindStringSubmatch(brief)
	if facts == nil {
		c.say("has no card")
		return c.stall("")
	}
	card, _ := strconv.Atoi(facts[1])
	title, _, _ := strings.Cut(facts[0], "\n")
	c.say("works on %s (%s)", strings.TrimPrefix(title, "# Card "), source)
	return agent{c, scriptIn(brief, card), brief, facts[2]}.work()
}

func (a agent) work() error {
	err := a.deliver()
	if failure, ok := errors.AsType[stepError](err); ok {
		a.say("gives up: %s", failure)
		_, ok = a.bash("slotkit card release --reason '" + strings.ReplaceAll(string(failure), "'", "") + "'")
		err = nil
		if !ok {
			a.say("could not release its card")
		}
	}
	if err != nil {
		return err
	}
	if output, ok := a.bash("slotkit end-session"); !ok {
		a.say("cannot end its session: %s", output)
		return exited(1)
	}
	return a.stall("Done.")
}

func (a agent) must(command string) error {
	switch output, ok := a.bash(command); {
	case toldToStop(output):
		return a.stall("Stopping.")
	case !ok:
		return stepError(fmt.Sprintf("`%s` failed: %s", command, output))
	}
	return nil
}

func (a agent) deliver() error {
	a.rebaseIfTold(a.brief)
	if err := a.plan(); err != nil {
		return err
	}
	if err := a.each("run ask question choose cost fail stop stall doze hang leave crash", a.play); err != nil {
		return err
	}
	needsFix := strings.Contains(a.brief, "## Why the card came back")
	for round := 1; ; round++ {
		err := a.round(needsFix)
		if _, ok := errors.AsType[stepError](err); !ok || round == maxRounds {
			return err
		}
		first, rest, _ := strings.Cut(err.Error(), "\n")
		if strings.HasSuffix(first, ":") {
			cause, _, _ := strings.Cut(rest, "\n")
			first += " " + strings.TrimSpace(cause)
		}
		a.say("fixes #%d: %s", a.card, first)
		needsFix = true
		a.rebaseIfTold(err.Error())
	}
}

func (a agent) rebaseIfTold(said string) {
	if _, rest, told := strings.Cut(said, "`"+rebaseOnto); told {
		commits, _, _ := strings.Cut(rest, "`")
		a.bash(rebaseOnto + commits)
	}
}

func (a agent) round(needsFix bool) error {
	commit := fmt.Sprintf(`git add -A && { git diff --cached --quiet || git commit -qm "Work on card %d"; }`, a.card)
	if needsFix {
		if err := a.must(commit + " && git merge -q --no-edit -X ours " + a.base); err != nil {
			return err
		}
		if err := a.each("fix", a.act); err != nil {
			return err
		}
	}
	if err := a.must(commit); err != nil {
		return err
	}
	if !a.skips("gate") {
		if err := a.must("slotkit gate"); err != nil {
			return err
		}
	}
	if err := a.review(); err != nil {
		return err
	}
	steps := []string{fmt.Sprintf(`slotkit pr --summary "Played by the stand-in." --note "Card %d is done."`, a.card), "slotkit pr wait", "slotkit pr handoff"}
	for _, step := range steps {
		if step == "slotkit pr wait" && a.skips("wait") {
			continue
		}
		if err := a.must(step); err != nil {
			return err
		}
	}
	a.say("handed off #%d", a.card)
	return a.each("late", a.act)
}

func (a agent) plan() error {
	if strings.Contains(a.brief, "- Plan: not needed") || strings.Contains(a.brief, "- Plan: approved.") || a.skips("plan") {
		return nil
	}
	if _, fresh := a.bash("slotkit plan-check"); !fresh {
		spec := fmt.Sprintf("# Card %d\n\n## Rules\n\n- R%[1]d.1: The card has its file.\n\n## Paths\n\n- cards/%[1]d.txt\n", a.card)
		write := fmt.Sprintf("mkdir -p docs/changes && { ls docs/changes/%d-* || echo '%s' > docs/changes/%[1]d-card.md; }", a.card, spec)
		if err := a.must(write); err != nil {
			return err
		}
		if err := a.present(); err != nil {
			return err
		}
	}
	return a.must(fmt.Sprintf("mkdir -p tests && echo '# R%d.1' > tests/card_%[1]d_test.sh", a.card))
}

func (a agent) present() error {
	if !a.has("plan mode") {
		return a.must("slotkit plan submit")
	}
	shown, _ := a.bash(fmt.Sprintf("cat docs/changes/%d-*", a.card))
	planFile := scratch(a.id + ".plan.md")
	if err := os.WriteFile(planFile, []byte(shown), 0o600); err != nil {
		return err
	}
	tool := call(claude.ExitPlanMode, claude.Input{})
	readPlan := func() {
		plan, _ := os.ReadFile(planFile) // which the hook may have replaced
		tool.ToolInput, _ = json.Marshal(map[string]string{"plan": string(plan), "planFilePath": planFile})
	}
	readPlan()
	if out := a.fire(claude.Event{Name: claude.PreToolUse, ToolCall: tool}); out.Decision == "block" {
		return stepError(out.Reason)
	}
	readPlan()
	if !a.awaitPermission(tool) {
		return a.stall("The plan was not approved.")
	}
	a.fire(claude.Event{Name: claude.PostToolUse, ToolCall: tool, ToolResponse: tool.ToolInput})
	return nil
}

func (a agent) review() error {
	if !strings.Contains(a.brief, "- Review: required") || a.skips("review") {
		return nil
	}
	tool := call("Agent", claude.Input{Subagent: claude.Reviewer, Prompt: "Review"})
	out := a.fire(claude.Event{Name: claude.PreToolUse, ToolCall: tool})
	if strings.Contains(out.Reason, "passed this diff by hand") {
		return nil
	} else if out.Decision == "block" {
		return a.afterFailedReview(out.Reason)
	}
	verdict := "VERDICT: PASS"
	if a.plays("reject") {
		verdict = "The scripted finding.\nVERDICT: FAIL"
	}
	reviewer := claude.Event{Name: claude.SubagentStart, AgentID: rand.Text(), AgentType: claude.Reviewer}
	a.fire(reviewer)
	if !a.plays("skim") {
		a.readHandout(reviewer, claude.ToolCall{ToolInput: out.Specific.UpdatedInput}.Input().Prompt)
	}
	reviewer.Name, reviewer.LastMessage = claude.SubagentStop, verdict
	a.fire(reviewer)
	a.fire(claude.Event{Name: claude.PostToolUse, ToolCall: tool, ToolResponse: json.RawMessage("{}")})
	if strings.HasSuffix(verdict, "FAIL") {
		return a.afterFailedReview("the review failed")
	}
	return nil
}

func (a agent) readHandout(reviewer claude.Event, prompt string) {
	_, path, _ := strings.Cut(prompt, " in ")
	handout, _ := os.ReadFile(path) // a reviewer that has read nothing gives no pass
	lines := strings.Count(string(handout), "\n") + 1
	reviewer.Name = claude.PostToolUse
	reviewer.ToolCall = call("Read", claude.Input{FilePath: path})
	reviewer.ToolResponse, _ = json.Marshal(map[string]any{"file": map[string]any{"filePath": path, "startLine": 1, "numLines": lines, "totalLines": lines}})
	a.fire(reviewer)
}

// afterFailedReview changes the diff, since a verdict sticks to it.
func (a agent) afterFailedReview(why string) error {
	if err := a.must(fmt.Sprintf("mkdir -p cards && echo mended >> cards/%d.review", a.card)); err != nil {
		return err
	}
	return stepError(why)
}
