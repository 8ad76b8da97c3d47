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
}

func fileOf(clone state.Dir) state.File[total] {
	return state.File[total]{Path: clone.Path("spending.json"), Version: 1}
}

func dayOf(t time.Time) string { return t.Local().Format(time.DateOnly) }

// Today returns today's cost.
func Today(clone state.Dir) (float64, error) {
	stored, err := fileOf(clone).Read()
	if errors.Is(err, state.ErrDamaged) {
		if err = rebuild(clone); err == nil {
			stored, err = fileOf(clone).Read()
		}
	}
	if stored.Day != dayOf(time.Now()) {
		return 0, err
	}
	return stored.Cost, err
}

// Add adds to today's cost.
func Add(clone state.Dir, dollars float64) error {
	if err := rebuild(clone); err != nil {
		return err
	}
	return add(clone, dollars)
}

func add(clone state.Dir, dollars float64) error {
	return fileOf(clone).Update(func(stored *total) error {
		if today := dayOf(time.Now()); stored.Day != today {
			*stored = total{Day: today}
		}
		stored.Cost += dollars
		return nil
	})
}

// rebuild replaces a damaged file with the cost of the sessions that ended today, so that damage lifts no budget.
func rebuild(clone state.Dir) error {
	if damaged, err := fileOf(clone).SetAsideIfDamaged(); err != nil || !damaged {
		return err
	}
	events, err := journal.Read(clone)
	var dollars float64
	for _, e := range events {
		if dayOf(e.At) == dayOf(time.Now()) {
			dollars += e.Cost
		}
	}
	return errors.Join(err, add(clone, dollars))
}
