package process

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/slotkit/slotkit/internal/proc"
)

// sessions is a command's session and those that its processes opened. A process group would be too narrow:
// timeout(1) and a shell with job control each start a new one.
type sessions map[int]bool

// members returns the live processes of the sessions, and adds the sessions of their children.
func (s sessions) members() (members []int) {
	all := map[int]int{}
	for _, pid := range proc.All() {
		if session, err := unix.Getsid(pid); err == nil {
			all[pid] = session
		}
	}
	for known := 0; known < len(s); {
		known = len(s)
		members = nil
		for pid, session := range all {
			if !s[session] {
				continue
			}
			if _, alive := proc.Parent(pid); alive {
				members = append(members, pid)
			}
		}
		for pid, session := range all {
			if len(members) == 0 || pid != session {
				continue
			}
			if parent, _ := proc.Parent(pid); slices.Contains(members, parent) {
				s[session] = true
			}
		}
	}
	return members
}

// endSession ends the processes of a session, and returns when all are gone.
func endSession(id int) {
	proc.End(sessions{id: true}.members)
}
