package main

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// initFlag, before the command, makes this program the namespace's process 1.
const initFlag = "--init"

func run(command []string) (int, error) {
	if command[0] == initFlag && os.Getpid() == 1 {
		return runInit(command[1:])
	}
	// In a container, the namespace may be allowed and its /proc refused. A run with no command tries both.
	if out, err := initCommand(nil).CombinedOutput(); err != nil {
		return cannotRun, runUnisolated(command, cmp.Or(strings.TrimSpace(string(out)), err.Error()))
	}
	return runIsolated(command)
}

// runIsolated passes signals to process 1 through a pipe, one byte each. None is lost while that process starts, and
// the pipe closes if this one is killed.
func runIsolated(command []string) (int, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return cannotRun, err
	}
	defer reader.Close()
	defer writer.Close()
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	go func() {
		for received := range signals {
			_, _ = writer.Write([]byte{byte(received.(syscall.Signal))}) // it fails only once the command has ended
		}
	}()
	cmd := initCommand(command)
	cmd.Stdin = os.Stdin
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.ExtraFiles = []*os.File{reader}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return cannotRun, err
	}
	return exitCode(cmd.ProcessState.Sys().(syscall.WaitStatus)), nil
}

// initCommand prepares process 1. It gets a session of its own, since a signal to a process group crosses namespaces.
func initCommand(command []string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", append([]string{initFlag}, command...)...)
	attr := &syscall.SysProcAttr{Setsid: true, Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNS}
	// Only root can do without a user namespace. Other users keep their ids in it, and process 1 the right to mount.
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
	}
	cmd.SysProcAttr = attr
	return cmd
}

// exitCode is 128 plus the signal's number for a process that a signal ended, as in a shell.
func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
