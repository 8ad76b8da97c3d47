package claude

import (
	"os"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/driver/routine"
)

// proceed adapts a call that the guard has passed. A routine shell line is granted here, since a rule does not keep
// the client from asking about its text. The user's own deny and ask rules still come first, and so does its dialog for a
// call that asks to leave the sandbox.
func (e Event) proceed() *Output {
	if e.ToolName != "Bash" {
		return Foreground(e.ToolCall)
	}
	place := routine.Place{Dir: e.Cwd, Writable: os.Getenv(driver.EnvScratch)}
	written := e.Input().Command
	line := routine.DirectHelp(routine.SpellOut(written, driver.EnvScratch, place.Writable))
	line = prepareSandbox(line, place)
	granted := !e.Unsandboxed() && !routine.IsBare(line) && place.Allows(line)
	if !granted && line == written {
		return nil
	}
	answer := &Specific{Event: PreToolUse}
	if granted {
		answer.PermissionDecision = "allow"
	}
	if line != written {
		input, err := e.inputWith("command", line)
		if err != nil {
			return nil // the client refuses such a call itself
		}
		answer.UpdatedInput = input
	}
	return &Output{Specific: answer}
}
