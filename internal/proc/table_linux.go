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
	p, alive := readStat(pid)
	return p.parent, alive
}

// describe returns all of a process but its marking.
func describe(pid int) (p process, alive bool) {
	var owner syscall.Stat_t
	if err := syscall.Stat("/proc/"+strconv.Itoa(pid), &owner); err != nil {
		return p, false
	}
	p, alive = readStat(pid)
	p.otherUser = isOtherUser(owner.Uid)
	return p, alive
}

func readStat(pid int) (p process, alive bool) {
	// The fields of proc_pid_stat(5), counted from after "PID (NAME)", where NAME may hold anything.
	const state, parent, group, session, terminal, started = 0, 1, 2, 3, 4, 19
	stat := read(pid, "stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= started {
		return p, false
	}
	number := func(field int) int64 {
		n, _ := strconv.ParseInt(string(fields[field]), 10, 64) // the kernel writes numbers there
		return n
	}
	return process{
		identity:    identity{pid, number(started)},
		parent:      int(number(parent)),
		group:       int(number(group)),
		session:     int(number(session)),
		hasTerminal: number(terminal) != 0,
	}, fields[state][0] != 'Z'
}

// programName returns "" for a process that has ended.
func programName(pid int) string { return string(bytes.TrimSpace(read(pid, "comm"))) }

// environment returns the entries that a process started with, each ended by a zero byte.
func environment(pid int) []byte { return read(pid, "environ") }

// read returns nothing for a process that has ended, or whose file is closed to this user.
func read(pid int, name string) []byte {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return content
}
