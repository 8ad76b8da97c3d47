package testrig

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
	"golang.org/x/sys/unix"
)

// The terminal is large, so that the text which a test waits for neither wraps nor scrolls away.
const columns, rows = 200, 100

// Terminal is a Process on a pseudo-terminal. Its Output is raw, with every escape sequence.
type Terminal struct {
	*Process
	keyboard *os.File

	mu     sync.Mutex
	screen vt10x.Terminal
	drawn  int // how much of the output is on the screen
}

// Terminal starts a program on a terminal of its own.
func (r *Repo) Terminal(name string, args ...string) *Terminal {
	r.T.Helper()
	return StartTerminal(r.T, r.Command(name, args...))
}

// StartTerminal starts a command from Repo.Command on a terminal of its own.
func StartTerminal(t testing.TB, cmd *exec.Cmd) *Terminal {
	t.Helper()
	keyboard, tty, err := pty.Open()
	Must(t, err)
	defer tty.Close()
	t.Cleanup(func() { _ = keyboard.Close() })
	Must(t, pty.Setsize(tty, &pty.Winsize{Cols: columns, Rows: rows}))
	cmd.Stdin = tty
	cmd.Stdout, cmd.Stderr = tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}

	term := &Terminal{Process: &Process{t: t, cmd: cmd, ended: make(chan struct{})},
		keyboard: keyboard, screen: vt10x.New(vt10x.WithSize(columns, rows))}
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(&term.output, keyboard) // ends with EIO once no program has the terminal open
		close(drained)
	}()
	term.start(term.Screen, func() {
		select {
		case <-drained:
		case <-time.After(cmd.WaitDelay): // a child that was left behind holds the terminal
		}
	})
	return term
}

// Type sends keys, such as "\r" for Enter and "\x03" for Ctrl-C.
func (term *Terminal) Type(keys string) {
	term.t.Helper()
	_, err := term.keyboard.WriteString(keys)
	Must(term.t, err)
}

// Submit types a short line and presses Enter once it shows. Claude Code takes both in one burst for a paste.
func (term *Terminal) Submit(line string) {
	term.t.Helper()
	before := strings.Count(term.Screen(), line)
	term.Type(line)
	Eventually(term.t, "the echo of "+line, func() bool { return strings.Count(term.Screen(), line) > before })
	term.Type("\r")
}

// WaitFor waits until the screen shows text.
func (term *Terminal) WaitFor(text string) {
	term.t.Helper()
	term.waitUntilShown(text, term.Screen)
}

var (
	// The emulator would take the keyboard protocols' sequences for "restore the cursor" and for colours.
	keyboardProtocol = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[<=>?][0-9;]*[um]`) })
	unfinished       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\x1b(\[[0-9;<=>?]*)?|\x{FFFD}{1,3})$`) })
)

// Screen returns what a person would see now, without the blanks at the ends of lines.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	fresh := term.Output()[term.drawn:]
	fresh = strings.TrimSuffix(fresh, unfinished().FindString(fresh))
	term.drawn += len(fresh)
	_, _ = io.WriteString(term.screen, keyboardProtocol().ReplaceAllString(fresh, ""))
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(term.screen.String(), "\u00a0", " ")) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// Title returns the title that the program last gave its window.
func (term *Terminal) Title() string {
	term.Screen()
	term.screen.Lock()
	defer term.screen.Unlock()
	return term.screen.Title()
}

// Termios returns the terminal's modes.
func (term *Terminal) Termios() unix.Termios {
	term.t.Helper()
	modes, err := unix.IoctlGetTermios(int(term.keyboard.Fd()), getTermios)
	Must(term.t, err)
	return *modes
}

// Cooked reports whether the terminal echoes, reads whole lines and turns Ctrl-C into a signal, as a shell expects.
func (term *Terminal) Cooked() bool {
	term.t.Helper()
	const cooked = unix.ECHO | unix.ICANON | unix.ISIG
	return term.Termios().Lflag&cooked == cooked
}
