package card

import (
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
