// Package spending counts what a clone's sessions have cost today, for budget.daily_cost.
package spending

import (
	"errors"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/state"
)

// total is the cost of one day, in US dollars.
type total struct {
	Day  string
	Cost float64
	// Counted is how much of each slot's latest launch has been counted, on this day or before.
	Counted map[int]counted `json:",omitempty"`
}

type counted struct {
	Launch string
	Cost   float64
}

func fileOf(clone state.Dir) state.File[total] {
	return state.File[total]{Path: clone.Path("spending.json"), Version: 1, Strict: true}
}

func today() string { return time.Now().Format(time.DateOnly) }

// Today returns today's cost.
func Today(clone state.Dir) (float64, error) {
	stored, err := fileOf(clone).Read()
	if errors.Is(err, state.ErrDamaged) {
		stored, err = recount(clone)
	}
	if stored.Day != today() {
		return 0, err
	}
	return stored.Cost, err
}

// Count adds to today's cost for a launch whose own has risen from one amount to another. What has been counted of the
// launch takes the place of from, so that no call counts twice and one makes up for another that was lost. An older
// slotkit drops that record whenever it writes.
func Count(clone state.Dir, slot int, launch string, from, to float64) error {
	if _, err := Today(clone); err != nil {
		return err
	}
	return fileOf(clone).Update(func(stored *total) error {
		if stored.Day != today() {
			stored.Day = today()
			stored.Cost = 0
		}
		if last := stored.Counted[slot]; last.Launch == launch {
			from = last.Cost
		}
		if stored.Counted == nil {
			stored.Counted = map[int]counted{}
		}
		stored.Cost += max(0, to-from)
		stored.Counted[slot] = counted{launch, max(from, to)}
		return nil
	})
}

// recount replaces a damaged total by the cost of the sessions that ended today, since zero would lift the budget.
func recount(clone state.Dir) (total, error) {
	events, err := journal.Read(clone)
	if err != nil {
		return total{}, err
	}
	sum := total{Day: today()}
	for _, e := range events {
		if e.At.Local().Format(time.DateOnly) == sum.Day {
			sum.Cost += e.Cost
		}
	}
	err = fileOf(clone).UpdateOrReset(func(stored *total) error {
		if stored.Day != sum.Day { // or another process was first
			*stored = sum
		}
		return nil
	})
	return sum, err
}
