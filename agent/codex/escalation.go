package codex

import (
	"os"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/driver/routine"
	"github.com/slotkit/slotkit/internal/invoked"
)

// A command leaves the sandbox when the model asks for that and the permission hook allows it. No hook can ask in the
// model's place, and none is told whether a request is for that or only for a command that looks dangerous.

// ownLine rewrites a line of slotkit's agent commands so that it holds nothing else, and nothing in it expands. ok is
// false for a line that does anything more.
func (p payload) ownLine() (line string, ok bool) {
	if p.ToolName != shellTool {
		return "", false
	}
	line = routine.SpellOut(p.command(), driver.EnvScratch, os.Getenv(driver.EnvScratch))
	return routine.Place{Dir: p.Cwd}.Respell(line, routine.Quote)
}

// mayLeave reports whether a line is one that ownLine has written, in the session's worktree. In another folder, Mage
// would run whatever magefile lay there.
func (p payload) mayLeave(own session) bool {
	line, ok := p.ownLine()
	return ok && line == p.command() && isSameFolder(p.Cwd, own.Worktree)
}

func isSameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// translateRequest sorts a request into what is granted, what is refused, and what a person decides.
func (p payload) translateRequest(ev *driver.Event, own session) {
	ev.Kind = driver.ToolWanted
	ev.Tool = p.tool()
	switch {
	case p.mayLeave(own):
	case p.ToolName == shellTool && routine.NamesAgentCommand(p.command()):
		ev.Tool.Action = driver.LeaveSandbox
		ev.Text = "`" + invoked.Agent() + "` commands leave the sandbox only by themselves, and in " + own.Worktree + ". Nothing of this line has run. " +
			"Run them with no other program, variable or redirection on the line, and the rest in a call of its own, inside the sandbox"
	case own.Sealed:
		ev.Tool.Action = driver.LeaveSandbox
		ev.Text = "with agent.sandbox, nobody is asked to allow what the sandbox or " + name + " would not. If the card needs it, park the card and say why"
	default:
		ev.Kind = driver.Asked
		ev.Tool = p.keyedTool()
		ev.Request = p.request(ev.Tool)
	}
}

func (p payload) request(tool driver.Tool) driver.Request {
	request := driver.Request{Kind: driver.Permission, NoDialog: true, Transcript: p.Transcript, Input: p.command()}
	switch tool.Action {
	case driver.RunShell:
		request.Subject = tool.Command
		request.Unsandboxed = true
	case driver.WriteFiles:
		request.Subject = strings.Join(tool.Paths, " ")
		request.OnFile = true
	default:
		request.Subject = string(p.ToolInput)
		request.Input = request.Subject
	}
	return request
}
