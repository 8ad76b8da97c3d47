package planner

import (
	"maps"
	"slices"
	"time"
)

const (
	keptTrees = 500
	keptRuns  = 1000 // of each
	// MaxDoubts is how many cards may be blamed on the strength of one pass of the base. An outage would fail them all.
	MaxDoubts = 2
)

// History is the runs on each tree, oldest first. A key names both the tree and its judge.
type History map[string][]Run

// Run is one check of a tree.
type Run struct {
	ID     string
	At     time.Time
	Passed bool
	Failed string `json:",omitempty"` // the name of what failed
	Log    string `json:",omitempty"`
	Doubts int    `json:",omitempty"` // of a pass
}

// Has reports whether a run is recorded.
func (h History) Has(key, id string) bool {
	return slices.ContainsFunc(h[key], func(r Run) bool { return r.ID == id })
}

// Last returns a tree's latest run, which is zero if it has none.
func (h History) Last(key string) Run {
	if runs := h[key]; len(runs) > 0 {
		return runs[len(runs)-1]
	}
	return Run{}
}

// Add records a run once. If it passed and the one before failed, it returns the name of what failed then.
func (h History) Add(key string, run Run) (flaky string) {
	if h.Has(key, run.ID) {
		return ""
	}
	if run.Passed {
		flaky = h.Last(key).Failed
	}
	runs := h[key]
	if len(runs) > 0 {
		runs[len(runs)-1].Log = "" // only the last is shown
	}
	h[key] = append(runs[max(0, len(runs)+1-keptRuns):], run)
	if len(h) > keptTrees {
		byAge := func(a, b string) int { return h.Last(a).At.Compare(h.Last(b).At) }
		delete(h, slices.MinFunc(slices.Collect(maps.Keys(h)), byAge))
	}
	return flaky
}

// Doubt counts against a tree's last run.
func (h History) Doubt(key string, doubts int) {
	if runs := h[key]; len(runs) > 0 {
		runs[len(runs)-1].Doubts += doubts
	}
}

// Evidence sums up a tree's runs. It counts only failures at or after since.
func (h History) Evidence(key string, since time.Time) (e Evidence) {
	e.Passed = h.Last(key).Passed
	for _, run := range slices.Backward(h[key]) {
		if run.Passed || run.At.Before(since) {
			break
		}
		e.Failures++
	}
	return e
}
