package proc

import (
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/slotkit/slotkit/internal/logging"
)

const (
	zombie   = 5  // SZOMB of <sys/proc.h>
	noDevice = -1 // NODEV of <sys/param.h>
)

// EndWithParent returns no attributes: macOS cannot signal a child at its parent's death. EndMarked finds it later.
func EndWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

// All lists the ids of the machine's processes.
func All() (pids []int) {
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	logging.Dropped(err, "list the processes")
	for i := range table {
		// To getsid and kill, the kernel's id 0 means the caller.
		if pid := int(table[i].Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Parent returns a process's parent, or 0 if the process is gone. A zombie is not alive.
func Parent(pid int) (parent int, alive bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0, false
	}
	return int(info.Eproc.Ppid), info.Proc.P_stat != zombie
}

// describe returns all of a process but its marking.
func describe(pid int) (p process, alive bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return p, false
	}
	session, err := unix.Getsid(pid)
	if err != nil {
		return p, false
	}
	return process{
		identity:    identity{pid, info.Proc.P_starttime.Nano()},
		parent:      int(info.Eproc.Ppid),
		group:       int(info.Eproc.Pgid),
		session:     session,
		hasTerminal: info.Eproc.Tdev != noDevice,
		otherUser:   isOtherUser(info.Eproc.Ucred.Uid),
	}, info.Proc.P_stat != zombie
}

// programName returns "" for a process that has ended.
func programName(pid int) string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(info.Proc.P_comm[:])
}

// environment returns the entries that a process started with, each ended by a zero byte. It returns nothing for a
// process that has ended, that is another user's, or whose program is restricted, as the system's shells are.
func environment(pid int) []byte {
	procargs, _ := unix.SysctlRaw("kern.procargs2", pid)
	return environmentIn(procargs)
}
