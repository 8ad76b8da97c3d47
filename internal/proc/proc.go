// Package proc reads the process table, to find and end the processes that descend from one that slotkit started.
package proc

import "os"

// Descends reports whether pid is ancestor or was started, however indirectly, by it. Process 1 adopts every orphan,
// so it is nobody's ancestor.
func Descends(pid, ancestor int) bool {
	for pid > 1 && ancestor > 1 {
		if pid == ancestor {
			return true
		}
		pid, _ = Parent(pid)
	}
	return false
}

// AncestorNames lists the program names of this process's ancestors, its parent first. The kernel cuts them short.
func AncestorNames() (names []string) {
	for pid := os.Getppid(); pid > 0; pid, _ = Parent(pid) {
		names = append(names, programName(pid))
	}
	return names
}

// Marked lists the user's other processes that were started with entry (NAME=value) in their environment. With a
// random value, that finds what a session left behind, also across setsid, and never an unrelated reused pid.
func Marked(entry string) (pids []int) {
	for _, pid := range All() {
		if pid != os.Getpid() && markingOf(environment(pid), entry) == marked {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Setter returns the nearest ancestor of this process that lacks an entry (NAME=value) of its environment, and so gave
// it to its child. It returns 0 if there is none.
func Setter(entry string) int {
	for pid := os.Getppid(); pid > 1; pid, _ = Parent(pid) {
		if marking := markingOf(environment(pid), entry); marking != marked && marking != hidden {
			return pid
		}
	}
	return 0
}
