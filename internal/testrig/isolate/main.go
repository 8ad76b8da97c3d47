// Isolate runs a command in a pid namespace and a session of its own, so that no signal which the command sends can
// reach another program. Whatever the command leaves running ends with it. Where no namespace can be made, isolate says
// so and runs the command as it is.
//
// Three processes take part: this one stays outside and passes signals in, a copy of it is process 1 inside, and the
// command is that copy's child. The command cannot be process 1 itself, which ignores the signals that it does not
// handle and has to reap every orphan.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// cannotRun is the exit code for a command that did not start, as in a shell.
const cannotRun = 127

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: isolate COMMAND [ARGUMENT...]")
		os.Exit(2)
	}
	code, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "isolate:", err)
		code = cannotRun
	}
	os.Exit(code)
}

// runUnisolated replaces this process with the command, and returns only if that fails.
func runUnisolated(command []string, why string) error {
	fmt.Fprintf(os.Stderr, "No pid namespace (%s): a stray signal from the tests can reach your other programs.\n", why)
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, command, os.Environ())
}
