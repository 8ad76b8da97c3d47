// Package process runs a command so that neither it nor its children outlive the program that started it, even one
// that ends by SIGKILL.
package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/slotkit/slotkit/internal/logging"
)

// drainTimeout bounds the wait for the last output, since a daemon that left the session may hold the pipe for ever.
const drainTimeout = time.Second

// announce makes the command itself tell the watchdog its session, so there is no moment at which it runs unwatched.
// It shares the script's first line, so that the shell's line numbers stay true.
const announce = `echo $$ >&3; exec 3>&-; `

// Command is a script to run with no terminal and no input.
type Command struct {
	Script    string   // for sh -e
	Args, Env []string // Args are the script's "$@"
	Dir       string
	Output    io.Writer // gets stdout and stderr until Stop returns
}

// Process is a started command, in a session of its own.
type Process struct {
	Exited <-chan struct{} // closed when the first process has ended

	cmd      *exec.Cmd
	watchdog *Watchdog
	output   *os.File
	copied   chan struct{}
	gone     bool
}

// Start starts the command. The caller must call Stop.
func (w *Watchdog) Start(c Command) (*Process, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	exited := make(chan struct{})
	p := &Process{Exited: exited, watchdog: w, output: output, copied: make(chan struct{})}
	p.cmd = exec.Command("/bin/sh", append([]string{"-ec", announce + c.Script, "sh"}, c.Args...)...)
	p.cmd.Dir = c.Dir
	p.cmd.Env = c.Env
	p.cmd.Stdout, p.cmd.Stderr = input, input
	p.cmd.ExtraFiles = []*os.File{w.lifeline}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(err, output.Close())
	}
	go func() {
		defer close(p.copied)
		if _, err := io.Copy(c.Output, output); !errors.Is(err, os.ErrClosed) { // Stop closes the pipe
			logging.Dropped(err, "copy a command's output")
		}
	}()
	go func() {
		defer close(exited)
		_ = p.cmd.Wait() // State has the outcome
	}()
	return p, nil
}

// State says how the first process ended. It is valid once Exited is closed.
func (p *Process) State() *os.ProcessState { return p.cmd.ProcessState }

// Running reports whether any of the command's processes is left.
func (p *Process) Running() bool {
	select {
	case <-p.Exited:
		// The kernel reuses an id only once its session is empty, so a process that has it now is unrelated.
		id := p.cmd.Process.Pid
		p.gone = p.gone || syscall.Kill(id, 0) == nil || len(sessions{id: true}.members()) == 0
		return !p.gone
	default:
		return true
	}
}

// Stop ends whatever is left of the command, and returns when it is gone.
func (p *Process) Stop() {
	if p.Running() {
		endSession(p.cmd.Process.Pid)
	}
	p.watchdog.forget(p.cmd.Process.Pid)
	select {
	case <-p.copied:
	case <-time.After(drainTimeout):
	}
	_ = p.output.Close()
	<-p.copied
}
