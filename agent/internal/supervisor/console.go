package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/slotkit/slotkit/internal/text"
)

// maxDeferred is how many lines are kept for after a session.
const maxDeferred = 20

// console is the slot's terminal, which it shares with its sessions. It reads only while it waits for a line: a
// reader in the background would take keys from the next session.
type console struct {
	in          *os.File
	out         io.Writer
	interactive bool
	reset       string // undoes what a killed client leaves on

	mu       sync.Mutex
	shown    string   // the status line
	lent     bool     // a session has the screen
	deferred []string // what was said meanwhile
}

func newConsole(in *os.File, out io.Writer, reset string) *console {
	return &console{in: in, out: out, reset: reset, interactive: term.IsTerminal(int(in.Fd()))}
}

// say prints a line that stays.
func (c *console) say(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := text.Safe(fmt.Sprintf(format, args...))
	if c.lent {
		c.deferred = append(c.deferred[max(0, len(c.deferred)+1-maxDeferred):], line)
		return
	}
	c.draw("")
	fmt.Fprintln(c.out, line)
	c.draw(c.shown)
}

// draw replaces the status line, on a terminal.
func (c *console) draw(line string) {
	if screen := text.TerminalOf(c.out); screen.Live && (line != "" || c.shown != "") {
		screen.Columns = max(0, screen.Columns-1) // the last column would wrap
		fmt.Fprint(c.out, "\r\x1b[K"+screen.Paint(text.Dim, screen.Fit(line)))
	}
}

// status shows one line in place. A log gets it once for each change.
func (c *console) status(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line = text.Line(line)
	if line == c.shown {
		return
	}
	c.draw(line)
	if line != "" && !text.TerminalOf(c.out).Live {
		fmt.Fprintln(c.out, line)
	}
	c.shown = line
}

func (c *console) clear() { c.status("") }

func (c *console) bell() io.Writer {
	if text.TerminalOf(c.out).Live {
		return c.out
	}
	return nil
}

// lend gives the terminal to a session, and returns what takes it back.
func (c *console) lend() (restore func(killed bool)) {
	c.clear()
	modes, _ := term.GetState(int(c.in.Fd())) // nil where it is no terminal
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lent = text.TerminalOf(c.out).Live
	return func(killed bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if modes != nil {
			_ = term.Restore(int(c.in.Fd()), modes) // the terminal may be gone
		}
		if c.lent && killed {
			fmt.Fprintln(c.out, c.reset)
		}
		for _, line := range c.deferred {
			fmt.Fprintln(c.out, line)
		}
		c.lent = false
		c.deferred = nil
	}
}

// readLine waits up to timeout for a line of input. It reads by the byte, and so leaves the rest for a session.
func (c *console) readLine(timeout time.Duration) (line string, entered bool, err error) {
	for b := make([]byte, 1); ; line += string(b) {
		var ready unix.FdSet
		ready.Set(int(c.in.Fd()))
		limit := unix.NsecToTimeval(max(0, timeout.Nanoseconds()))
		if n, _ := unix.Select(int(c.in.Fd())+1, &ready, nil, nil, &limit); n <= 0 {
			return "", false, nil
		}
		if _, err := c.in.Read(b); err != nil {
			time.Sleep(timeout) // a closed input is always ready
			return "", false, io.EOF
		}
		if b[0] == '\n' {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.shown = "" // the echo has left it behind
			return strings.TrimSpace(line), true, nil
		}
	}
}

// discardInput drops what was typed at a session that has ended, or at nothing.
func (c *console) discardInput() {
	for entered := c.interactive; entered; {
		_, entered, _ = c.readLine(0)
	}
}

// ask returns the person's answer, or io.EOF where nobody can give one. Once the question is moot, the answer is "".
func (c *console) ask(ctx context.Context, question string, moot func() bool) (string, error) {
	c.clear()
	c.say("%s", question)
	for ctx.Err() == nil && !moot() {
		if answer, entered, err := c.readLine(tick); entered || errors.Is(err, io.EOF) && ctx.Err() == nil {
			return answer, err
		}
	}
	return "", ctx.Err()
}
