package up

import (
	"slices"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/state"
)

// census summarises what the slots of a clone are doing.
type census struct {
	running   []int
	spare     int   // how many of them would take the next card
	abandoned []int // slots that died with a card
	kept      []int // slots that a person quit and means to resume

	slotsOf map[string]int  // how many run, by kind of agent
	paused  map[string]bool // the kinds that have a paused slot
}

func takeCensus(clone state.Dir) census {
	c := census{slotsOf: map[string]int{}, paused: map[string]bool{}}
	for _, slot := range session.All(clone) {
		// A slot whose files cannot be read counts as starting. This runs four times a second, so errors are not
		// logged.
		status, _ := slot.Status().Read()
		rec, _ := slot.Record().Read()
		switch {
		case slot.Running():
			c.running = append(c.running, slot.N)
			kind := drivers.KindOf(status.Agent)
			c.slotsOf[kind]++
			busy := status.Phase == session.Asking || status.Phase == session.InSession && (rec.Plain || rec.Holds())
			if status.Phase == session.Paused {
				c.paused[kind] = true
			} else if !busy {
				c.spare++
			}
		case rec.Holds() && rec.Kept:
			c.kept = append(c.kept, slot.N)
		case rec.Holds():
			c.abandoned = append(c.abandoned, slot.N)
		}
	}
	return c
}

// hasRoom reports whether another slot, with one of the kinds of agent, is allowed and would be of use.
func (c census) hasRoom(most int, kinds []string) bool {
	return len(c.running) < most && c.spare == 0 && len(c.unpaused(kinds)) > 0
}

// loadAllows reports whether the machine's load allows another slot. The first slot is always allowed.
func (c census) loadAllows(load, limit float64) bool { return len(c.running) == 0 || load < limit }

// next returns the slot to open: one that died holding a card, or else the lowest free one.
func (c census) next() int {
	if len(c.abandoned) > 0 {
		return c.abandoned[0]
	}
	n := 1
	for slices.Contains(c.running, n) || slices.Contains(c.kept, n) {
		n++
	}
	return n
}

// Missing returns the numbers of the slots that would bring the clone up to most.
func Missing(clone state.Dir, most int) (numbers []int) {
	c := takeCensus(clone)
	for len(c.running) < most {
		n := c.next()
		numbers = append(numbers, n)
		c.running = append(c.running, n)
		c.abandoned = c.abandoned[min(1, len(c.abandoned)):]
	}
	return numbers
}
