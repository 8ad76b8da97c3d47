package planner

import (
	"slices"
	"time"
)

const (
	// maxLost is how many checks in a row a moving base may make void before a person is asked.
	maxLost = 3
	// maxRedBatches in a row, with no card found at fault, show a check that fails on any batch's pull request.
	// Bisecting down to one card takes fewer for up to 64 cards.
	maxRedBatches = 7
)

// Memory is what one step leaves for the next. Losing it costs runs, and nothing else.
type Memory struct {
	Batch []int `json:",omitempty"` // the cards whose check began last
	// Suspects are what is left of the last red batch.
	Suspects   []int `json:",omitempty"`
	RedBatches int   `json:",omitempty"`

	Onto      string    `json:",omitempty"` // the base's commit on which Batch is checked
	Lost      int       `json:",omitempty"` // checks in a row that a moving base made void
	LostSince time.Time `json:",omitzero"`
}

// Order puts the batch and then the suspects first, so that a card which joins the line ahead of them wastes no run.
func (m Memory) Order(line []int) []int {
	var ordered []int
	for _, card := range slices.Concat(m.Batch, m.Suspects, line) {
		if slices.Contains(line, card) && !slices.Contains(ordered, card) {
			ordered = append(ordered, card)
		}
	}
	return ordered
}

// Began notes that cards are being checked on a commit of the base.
func (m *Memory) Began(cards []int, base string) {
	m.Batch = cards
	m.Onto = base
}

// Ended notes the result of checking cards together.
func (m *Memory) Ended(cards []int, passed bool) {
	if !passed {
		m.Suspects = cards
	}
	switch {
	case len(cards) == 1:
	case passed:
		m.RedBatches = 0
	default:
		m.RedBatches++
	}
}

// FailedAlone notes that a card's own checks fail, which explains the red batch that it was in.
func (m *Memory) FailedAlone(card int) {
	if slices.Contains(m.Suspects, card) {
		m.Suspects = []int{card}
	}
}

// Blamed notes that a card was found at fault.
func (m *Memory) Blamed(card int) {
	m.FailedAlone(card)
	m.RedBatches = 0
}

// BatchesFail reports whether batches keep failing, though their cards pass one by one.
func (m Memory) BatchesFail() bool { return m.RedBatches >= maxRedBatches }

// SawBase notes where the base is.
func (m *Memory) SawBase(base string, now time.Time) {
	if m.Onto == "" || m.Onto == base {
		return
	}
	if m.Lost == 0 {
		m.LostSince = now
	}
	m.Lost++
	m.Onto = ""
}

// Keep forgets the cards that are no longer in line. If one of the batch has left, the line has made progress.
func (m *Memory) Keep(line []int) {
	left := func(card int) bool { return !slices.Contains(line, card) }
	if slices.ContainsFunc(m.Batch, left) {
		m.Onto = ""
		m.Lost = 0
	}
	m.Batch = slices.DeleteFunc(slices.Clone(m.Batch), left)
	m.Suspects = slices.DeleteFunc(slices.Clone(m.Suspects), left)
}

// Starved reports whether the base moves faster than it can be checked.
func (m Memory) Starved(timeout time.Duration, now time.Time) bool {
	return m.Lost >= maxLost || m.Lost > 1 && now.Sub(m.LostSince) > timeout
}
