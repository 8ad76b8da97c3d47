package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"github.com/slotkit/slotkit/internal/logging"
)

// EndWithParent returns attributes by which a child gets SIGTERM when the thread that started it dies.
func EndWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }

// All lists the ids of the machine's processes.
func All() (pids []int) {
	entries, err := os.ReadDir("/proc")
	logging.Dropped(err, "list the processes")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Parent returns a process's parent, or 0 if the process is gone. A zombie is not alive: in a container, nothing may
// ever reap it.
func Parent(pid int) (parent int, alive bool) {
	// "PID (NAME) STATE PARENT ...", where NAME may hold anything.
	stat := read(pid, "stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 {
		return 0, false
	}
	parent, _ = strconv.Atoi(string(fields[1]))
	return parent, fields[0][0] != 'Z'
}

// environment returns the entries that a process started with, each ended by a zero byte.
func environment(pid int) []byte { return read(pid, "environ") }

// read returns nothing for a process that has ended, or whose file is closed to this user.
func read(pid int, name string) []byte {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return content
}
