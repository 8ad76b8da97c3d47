package landing

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

// memory is what the clone's passes leave for each other. Only the holder of land.lock writes it.
type memory struct {
	planner.Memory
	Base string `json:",omitempty"` // the commit that was last searched for landed cards
	// Unverified is set from a batch's first merge until the base is known to have the tree that passed, or is checked.
	Unverified *expectation  `json:",omitempty"`
	NewHeads   []expectation `json:",omitempty"` // those that the lander has pushed lately
	// Solo says why cards land one at a time until SoloUntil, whatever land.batch says.
	Solo      string    `json:",omitempty"`
	SoloUntil time.Time `json:",omitzero"`
}

// expectation is the jobs of CI that are to run on a commit.
type expectation struct {
	Commit string    `json:",omitempty"`
	Jobs   []string  `json:",omitempty"`
	Since  time.Time `json:",omitzero"`
}

func (e expectation) isOver() bool { return time.Since(e.Since) > maxSilence }

// expect notes that a new head is to get the jobs that the old one had.
func (m *memory) expect(head string, jobs []string) {
	m.NewHeads = append(slices.DeleteFunc(m.NewHeads, expectation.isOver), expectation{Commit: head, Jobs: jobs, Since: time.Now()})
}

func (m *memory) expectedOf(head string) (jobs []string) {
	for _, e := range m.NewHeads {
		if e.Commit == head && !e.isOver() {
			return e.Jobs
		}
	}
	return nil
}

func memoryFile(dir state.Dir) state.File[memory] {
	return state.File[memory]{Path: dir.Path("batch.json"), Version: 1}
}

func readMemory(dir state.Dir) memory {
	m, err := memoryFile(dir).Read()
	logging.Dropped(err, "read the state of the merge queue")
	return m
}

// soloReason says why cards cannot be batched now, or "".
func (p *pass) soloReason() string {
	if time.Now().Before(p.memory.SoloUntil) {
		return p.memory.Solo
	}
	return ""
}

// landSolo gives up batches for a while.
func (p *pass) landSolo(why string, while time.Duration) {
	p.memory.Solo = text.Fit(text.Line(why), maxWhy)
	p.memory.SoloUntil = time.Now().Add(while)
	p.memory.RedBatches = 0
	journal.Append(p.Queue.State, journal.Event{Kind: journal.Gate, Text: soloPrefix + why})
}
