package review

import (
	"cmp"
	"slices"
)

// Excerpt is the part of a file that one read gave. Lines count from 1.
type Excerpt struct {
	First, Count int
	Total        int // the lines that the file has
}

// Coverage is what a reviewer has read of its handout.
type Coverage []Excerpt

// IsWhole reports whether every line was read, in whatever order.
func (c Coverage) IsWhole() bool {
	next, total := 1, 1
	for _, e := range slices.SortedFunc(slices.Values(c), func(a, b Excerpt) int { return cmp.Compare(a.First, b.First) }) {
		if e.First <= next {
			next = max(next, e.First+e.Count)
		}
		total = max(total, e.Total)
	}
	return next > total
}
