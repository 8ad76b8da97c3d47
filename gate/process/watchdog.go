package process

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"

	"github.com/slotkit/slotkit/internal/logging"
)

const (
	// watchdogFlag makes the running program end the sessions that follow it: ID for one that began, -ID for one that
	// has ended.
	watchdogFlag = "--gate-watchdog"
	// watch collects those ids up to the end of its input. macOS has no signal on a parent's death and Linux's reaches
	// one process only, but on both a pipe closes when its writer dies. A shell does the waiting, since it starts in a
	// fifth of this program's time.
	watch = `while read id; do set -- "$@" "$id"; done; exec "$0" ` + watchdogFlag + ` "$@"`
)

// The watchdog turns into the running program itself, whichever one imports this package.
func init() {
	if len(os.Args) < 2 || os.Args[1] != watchdogFlag {
		return
	}
	open := map[int]bool{}
	for _, arg := range os.Args[2:] {
		id, _ := strconv.Atoi(arg)
		open[max(id, -id)] = id > 1
	}
	var ending sync.WaitGroup
	for id, isOpen := range open {
		if isOpen {
			ending.Go(func() { endSession(id) })
		}
	}
	ending.Wait()
	os.Exit(0)
}

// Watchdog is a process that ends the commands started through it, should this program die first. It has a session
// of its own, out of reach of a signal to this program's process group.
type Watchdog struct {
	cmd      *exec.Cmd
	lifeline *os.File
}

// NewWatchdog starts a watchdog. It keeps hold, if that is not nil, open until its commands are gone.
func NewWatchdog(hold *os.File) (*Watchdog, error) {
	self, opened, err := executable()
	if err != nil {
		return nil, fmt.Errorf("find the program for the steps' watchdog: %w", err)
	}
	defer opened.Close()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	cmd := exec.Command("/bin/sh", "-c", watch, self)
	cmd.Dir = "/"
	cmd.Stdin = watched
	cmd.ExtraFiles = []*os.File{opened, hold}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_ = lifeline.Close()
		return nil, fmt.Errorf("start the steps' watchdog: %w", err)
	}
	return &Watchdog{cmd, lifeline}, nil
}

// forget keeps the watchdog from a later session that is given the same id.
func (w *Watchdog) forget(session int) {
	_, err := fmt.Fprintln(w.lifeline, -session)
	logging.Dropped(err, "tell the watchdog that a command has ended")
}

// Dismiss ends the watchdog, once its commands have been stopped.
func (w *Watchdog) Dismiss() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
	_ = w.lifeline.Close()
}
