package proc

import (
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/slotkit/slotkit/internal/logging"
)

// zombie is SZOMB of <sys/proc.h>.
const zombie = 5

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

// environment returns the arguments and entries that a process started with, each ended by a zero byte. It returns
// nothing for a process that has ended, or that is another user's.
func environment(pid int) []byte {
	argsAndEnv, _ := unix.SysctlRaw("kern.procargs2", pid)
	return argsAndEnv
}
