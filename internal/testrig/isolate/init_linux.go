package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalPipe is the file on which the process outside passes signals in.
const signalPipe = 3

// runInit is process 1. When it exits, the kernel kills all that is left in the namespace.
func runInit(command []string) (int, error) {
	// Go would exit on a stray SIGTERM. signal.Ignore would be inherited by the command.
	signal.Notify(make(chan os.Signal, 1))
	if err := mountProc(); err != nil || len(command) == 0 {
		return 0, err
	}
	// The command must not inherit the right to mount. Capabilities belong to the thread that starts it.
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return cannotRun, fmt.Errorf("drop capabilities: %w", err)
	}
	syscall.CloseOnExec(signalPipe)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return cannotRun, err
	}
	go forwardSignals(cmd.Process.Pid)
	return reapUntil(cmd.Process.Pid)
}

// mountProc gives the namespace a /proc that lists its own processes, and keeps that mount from the rest of the machine.
func mountProc() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("separate the mounts: %w", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	return nil
}

// forwardSignals signals the command's whole process group, as a terminal does. It exits when the process outside is gone.
func forwardSignals(group int) {
	pipe := os.NewFile(signalPipe, "signals")
	number := make([]byte, 1)
	for {
		if _, err := pipe.Read(number); err != nil {
			os.Exit(1)
		}
		_ = syscall.Kill(-group, syscall.Signal(number[0])) // it fails only once the command has ended
	}
}

// reapUntil reaps the namespace's orphans until the command ends, and returns its exit code.
func reapUntil(command int) (int, error) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == command {
			return exitCode(status), nil
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return cannotRun, fmt.Errorf("wait for the command: %w", err)
		}
	}
}
