package testrig

import (
	"errors"
	"fmt"
	"syscall"
)

// Witness tells whether a process is there, without the process table that the product kills by. The process holds a
// named pipe open for writing, and the kernel closes it when the process ends.
type Witness struct {
	// Hold is the command by which a shell becomes the witnessed process, along with all that it then starts.
	Hold string

	box  *Sandbox
	pipe int
}

// NewWitness makes the sandbox's witness.
func NewWitness(box *Sandbox) *Witness {
	box.T.Helper()
	path := box.Path("witness")
	Must(box.T, syscall.Mkfifo(path, 0o600))
	pipe, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	Must(box.T, err)
	box.T.Cleanup(func() { _ = syscall.Close(pipe) })
	return &Witness{Hold: fmt.Sprintf("exec 9> '%s'", path), box: box, pipe: pipe}
}

// Alive reports whether the process is there. An empty pipe reads as its end only when it has no writer.
func (w *Witness) Alive() bool {
	_, err := syscall.Read(w.pipe, make([]byte, 1))
	return errors.Is(err, syscall.EAGAIN)
}

// AwaitAlive waits until the process has started.
func (w *Witness) AwaitAlive() {
	w.box.T.Helper()
	Eventually(w.box.T, "the witnessed process to start", w.Alive)
}

// AwaitGone waits until the process has ended.
func (w *Witness) AwaitGone() {
	w.box.T.Helper()
	Eventually(w.box.T, "the witnessed process to end", func() bool { return !w.Alive() })
}
