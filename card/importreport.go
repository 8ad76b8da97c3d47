package card

import (
	"maps"
	"reflect"
	"slices"

	"github.com/slotkit/slotkit/forge"
)

// Omissions is what an import did not carry over. Cards have their new numbers.
type Omissions struct {
	Keys     []string `json:"keys,omitempty"`     // those of gh's that had a value
	Assigned []int    `json:"assigned,omitempty"` // the open cards that lost their assignees
	// Blockers holds, by open card, the blockers and tasks that the file lacks, under their numbers in the file.
	Blockers map[int][]int `json:"blockers,omitempty"`
}

// omissions returns nil when the added cards are whole.
func (p *importPlan) omissions() *Omissions {
	var o Omissions
	for _, in := range p.add {
		number := p.numbers[in.Number]
		lacking := slices.DeleteFunc(in.awaited(), func(old int) bool { return !p.lacking[old] })
		if len(lacking) > 0 && in.State != Done {
			set(&o.Blockers, number, lacking)
		}
		if in.gh == nil {
			continue
		}
		o.Keys = append(o.Keys, in.gh.leftOut...)
		if slices.Contains(in.gh.leftOut, "assignees") && in.State != Done {
			o.Assigned = append(o.Assigned, number)
		}
	}
	if o.Keys == nil && o.Blockers == nil {
		return nil
	}
	slices.Sort(o.Keys)
	o.Keys = slices.Compact(o.Keys)
	return &o
}

// ImportNotes is what to check after an import. Cards have their new numbers.
type ImportNotes struct {
	// Numbers holds the added cards that have a new number, by their number in the file.
	Numbers map[int]int `json:"numbers,omitempty"`
	// Edited are the existing cards for which an issue with the same number and title, and another body, was skipped.
	Edited []int `json:"edited,omitempty"`
	// SameTitle holds, by added card, an existing one that has its title.
	SameTitle map[int]int `json:"same_title,omitempty"`
	// Assumed holds, by open card, the blockers and tasks that the file lacks and that are taken to be existing cards.
	Assumed map[int][]int `json:"assumed,omitempty"`
	// ByPosition is set when an array has no numbers, and one in a body was read as a position in the array.
	ByPosition bool `json:"by_position,omitempty"`
	// Cycles lead through task lists, and end with the card that they start with.
	Cycles [][]int `json:"cycles,omitempty"`
}

// notes returns nil when there is nothing to check.
func (p *importPlan) notes(isArray bool) *ImportNotes {
	n := ImportNotes{Edited: p.edited}
	byTitle := map[string]int{}
	for number, card := range p.existing {
		byTitle[card.Title] = max(byTitle[card.Title], number)
	}
	waitsFor := map[int][]int{}
	for _, in := range p.add {
		number := p.numbers[in.Number]
		if in.Number > 0 && p.moves(in.Number) {
			set(&n.Numbers, in.Number, number)
		}
		if namesake := byTitle[in.card.Title]; namesake != 0 {
			set(&n.SameTitle, number, namesake)
		}
		if in.State == Done {
			continue
		}
		for _, old := range in.awaited() {
			waitsFor[number] = append(waitsFor[number], p.numbers[old])
			if p.assumed[old] {
				set(&n.Assumed, number, append(n.Assumed[number], old))
			}
			if isArray && p.byPosition && in.named == nil {
				n.ByPosition = true
			}
		}
	}
	n.Cycles = cycles(slices.Sorted(maps.Keys(waitsFor)), func(card int) []int { return waitsFor[card] })
	if reflect.ValueOf(n).IsZero() {
		return nil
	}
	return &n
}

// countUnread counts the added open cards that a line of theirs holds, on a forge with this web page.
func (p *importPlan) countUnread(home string) (count int) {
	for _, in := range p.add {
		filed := forge.Card{Body: p.renumbered(in).Body, URL: anyIssueOf(home)}
		if in.State != Done && bodyOf(filed).Read().Unread != nil {
			count++
		}
	}
	return count
}
