package report

import (
	"cmp"
	"slices"

	"github.com/slotkit/slotkit/internal/journal"
)

// Tally counts the times that one step flaked, or that one call was denied.
type Tally struct {
	What  string `json:"what"`
	Times int    `json:"times"`
	Cards []int  `json:"cards"`
}

// tally groups the events of a kind by their subject, the most frequent first. Those that the journal lacks come from
// the claims. unnamed stands for a missing subject.
func (f facts) tally(kind journal.Kind, unnamed string) []Tally {
	events := slices.DeleteFunc(slices.Clone(f.events), func(e journal.Event) bool { return e.Kind != kind })
	for _, e := range f.entries {
		for _, shared := range e.Claim.Highlights {
			if shared.Kind == kind && f.within(shared.At) && !slices.ContainsFunc(events, shared.Is) {
				shared.Card = e.Number
				events = append(events, shared)
			}
		}
	}
	tallies := []Tally{}
	place := map[string]int{}
	for _, e := range events {
		what := oneLine(cmp.Or(e.Subject, e.Text, unnamed))
		if _, seen := place[what]; !seen {
			place[what] = len(tallies)
			tallies = append(tallies, Tally{What: what, Cards: []int{}})
		}
		t := &tallies[place[what]]
		t.Times++
		if at, has := slices.BinarySearch(t.Cards, e.Card); !has && e.Card != 0 {
			t.Cards = slices.Insert(t.Cards, at, e.Card)
		}
	}
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Or(b.Times-a.Times, cmp.Compare(a.What, b.What)) })
	return tallies
}
