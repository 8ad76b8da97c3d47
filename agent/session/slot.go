// Package session is what a slot, its session's hooks and the commands that watch them share on disk.
package session

import (
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/slotkit/slotkit/internal/state"
)

// The variables that a slot gives its session.
const (
	EnvSlot   = "SLOTKIT_SLOT"
	EnvState  = "SLOTKIT_STATE"  // the clone's state folder, so that a hook needs no git
	EnvLaunch = "SLOTKIT_LAUNCH" // Record.Launch; it also marks every process that the session starts
)

// Max is the highest slot number.
const Max = 99

// Slot is one slot's folder in a clone's state.
type Slot struct {
	N     int
	State state.Dir // the clone's
}

// Inside reports whether this process runs in a slot's session.
func Inside() bool { return os.Getenv(EnvSlot) != "" }

// Current returns the slot whose session this process runs in.
func Current() (Slot, bool) {
	n, err := strconv.Atoi(os.Getenv(EnvSlot))
	dir := os.Getenv(EnvState)
	return Slot{n, state.Dir(dir)}, err == nil && dir != ""
}

// All lists the slots that have ever run in a clone, by number.
func All(clone state.Dir) (slots []Slot) {
	entries, _ := os.ReadDir(clone.Path("slots"))
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			slots = append(slots, Slot{n, clone})
		}
	}
	slices.SortFunc(slots, func(a, b Slot) int { return a.N - b.N })
	return slots
}

// Path names a file in the slot's folder.
func (s Slot) Path(parts ...string) string {
	return state.Dir(s.State.Path("slots", strconv.Itoa(s.N))).Path(parts...)
}

// Lock takes the lock that a running slot holds.
func (s Slot) Lock() (*state.Lock, error) { return state.Try(s.Path("lock")) }

// Running reports whether the slot's process lives. Without that, the other files in its folder are stale.
func (s Slot) Running() bool { return state.Held(s.Path("lock")) }

// Phase is what a slot's own process is doing.
type Phase string

// The phases of a slot.
const (
	Waiting   Phase = "waiting"  // for a ready card
	Starting  Phase = "starting" // preparing the worktree, or saving it after a session
	InSession Phase = "session"
	Asking    Phase = "asking" // the person: resume, release or quit
	Paused    Phase = "paused" // by something that is not a card's fault
)

// Status is written by the slot's process alone.
type Status struct {
	Phase    Phase
	Detail   string // the status line, such as the cause of a pause
	NeedsYou bool   // the phase will not end without a person
	Since    time.Time
	PID      int // for people to read; liveness is Running

	// These are the slot's flags, by which others tell which cards it may take. An older release writes none.
	Agent    string `json:",omitempty"` // its kind
	Label    string `json:",omitempty"`
	Planning bool   `json:",omitempty"`
	Once     bool   `json:",omitempty"`
}

// Status is the slot's status file.
func (s Slot) Status() state.File[Status] {
	return state.File[Status]{Path: s.Path("status.json"), Version: 1}
}

// RequestStop has the slot quit once its card is finished.
func (s Slot) RequestStop() error { return state.WriteFile(s.Path("stop"), nil, 0o600) }

// StopRequested reports whether there is a request to stop.
func (s Slot) StopRequested() bool {
	_, err := os.Stat(s.Path("stop"))
	return err == nil
}

// ConsumeStopRequest removes a request to stop, and reports whether there was one.
func (s Slot) ConsumeStopRequest() bool { return os.Remove(s.Path("stop")) == nil }
