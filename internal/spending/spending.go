// Package spending counts what a clone's sessions have cost today, for budget.daily_cost.
package spending

import (
	"time"

	"github.com/slotkit/slotkit/internal/state"
)

// total is the cost of one day, in US dollars.
type total struct {
	Day  string
	Cost float64
}

func fileOf(clone state.Dir) state.File[total] {
	return state.File[total]{Path: clone.Path("spending.json"), Version: 1}
}

func today() string { return time.Now().Format(time.DateOnly) }

// Today returns today's cost. A damaged file is an error, and is not set aside: that would lift the budget.
func Today(clone state.Dir) (float64, error) {
	stored, err := fileOf(clone).Read()
	if stored.Day != today() {
		return 0, err
	}
	return stored.Cost, err
}

// Add adds to today's cost.
func Add(clone state.Dir, dollars float64) error {
	return fileOf(clone).Update(func(stored *total) error {
		if stored.Day != today() {
			*stored = total{Day: today()}
		}
		stored.Cost += dollars
		return nil
	})
}
