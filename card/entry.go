package card

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	priorityPrefix  = "priority:"
	defaultPriority = 2
	lowestPriority  = 3
)

// Entry is a card with its place in the queue.
type Entry struct {
	forge.Card
	Claim    Claim
	State    State
	Priority int
	Why      string // why it is not simply ready

	fault fault // the one that blocks it, if any
	gone  bool  // its issue no longer exists, and only its claim is left
}

// HasLabels reports whether the card has all the labels, in any letter case.
func (e Entry) HasLabels(labels []string) bool {
	return !slices.ContainsFunc(tidyLabels(labels), func(label string) bool { return !e.HasLabel(label) })
}

func priorityOf(labels []string) int {
	priority := lowestPriority + 1
	for _, label := range labels {
		if len(label) == len(priorityPrefix)+1 && strings.EqualFold(label[:len(priorityPrefix)], priorityPrefix) {
			if p, err := strconv.Atoi(label[len(priorityPrefix):]); err == nil {
				priority = min(priority, p)
			}
		}
	}
	if priority > lowestPriority {
		return defaultPriority
	}
	return priority
}

// rank is lowest for work that came back, and then for the highest priority.
func (e Entry) rank() int {
	if e.Claim.Returned || e.Claim.For != (Owner{}) {
		return e.Priority - lowestPriority - 1
	}
	return e.Priority
}

// sortQueue orders by rank, and then puts the oldest first.
func sortQueue(entries []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(a.rank()-b.rank(), a.Created.Compare(b.Created), a.Number-b.Number)
	})
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return text.Fit(line, 200)
}
