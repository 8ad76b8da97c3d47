package landing

import (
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
	// Solo says why cards land one at a time until SoloUntil, whatever land.batch says.
	Solo      string    `json:",omitempty"`
	SoloUntil time.Time `json:",omitzero"`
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
