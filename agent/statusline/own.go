package statusline

import (
	"fmt"
	"io"
	"os/exec"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/text"
)

// runOwn books what the client reported and leaves the display to the user's own statusline, if there is one. The client
// runs a single statusline command and reports cost to nothing else, so budgets would end with slotkit's display.
func runOwn(in driver.Usage, command string, payload io.Reader, out io.Writer) error {
	if slot, ok := session.Current(); ok {
		if err := (&view{in: in}).read(slot); err != nil {
			fmt.Fprintln(out, "slotkit:", text.Line(err.Error()))
		}
	}
	if command == "" {
		return nil
	}
	own := exec.Command("sh", "-c", command)
	own.Stdin = payload
	own.Stdout = out
	if err := own.Run(); err != nil {
		return fmt.Errorf("your statusline command, %s: %w", command, err)
	}
	return nil
}
