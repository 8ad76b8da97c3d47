package card

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
)

// importPlan is the cards to add, and what the numbers in their file become.
type importPlan struct {
	add     []incoming
	numbers map[int]int
	taken   map[int]bool
	// renumber is set when the file's numbers only name its lines.
	renumber bool
}

// identity is what makes two cards the same one, whatever their blockers are numbered.
func identity(title, body string) string {
	return title + "\n" + strings.TrimSpace(forge.WithBlockers(body, nil, forge.Card{Body: body}.Blockers()))
}

func planImport(cards []incoming, existing []forge.Card) (*importPlan, error) {
	p := &importPlan{numbers: map[int]int{}, taken: map[int]bool{}}
	twins := map[string][]int{}
	for _, card := range existing {
		id := identity(card.Title, card.Body)
		twins[id], p.taken[card.Number] = append(twins[id], card.Number), true
	}
	blockers := map[int][]int{}
	// Lines without numbers that go to an empty forge are numbered from 1, and may name each other that way.
	byLine := len(existing) == 0 && !slices.ContainsFunc(cards, func(in incoming) bool { return in.Number != 0 })
	for i := range cards {
		if byLine {
			cards[i].Number = i + 1
		} else if cards[i].Number == 0 {
			cards[i].Number = -1 - i // no line can name it
		}
		blockers[cards[i].Number] = cards[i].BlockedBy
	}
	if found := cycles(slices.Sorted(maps.Keys(blockers)), func(card int) []int { return blockers[card] }); len(found) > 0 {
		return nil, fmt.Errorf("the file has a %s. Remove one of those blockers", cycleText(found[0]))
	}
	for _, in := range cards {
		for _, blocker := range in.BlockedBy {
			if _, inFile := blockers[blocker]; !inFile {
				if !p.taken[blocker] {
					return nil, exit.Usagef("%s: it is blocked by #%d, which is neither a \"number\" in the file nor a card: correct or remove it", in.at,
						blocker)
				}
				p.numbers[blocker] = blocker
			}
		}
		if id := identity(in.card.Title, in.card.Body); len(twins[id]) > 0 {
			p.numbers[in.Number], twins[id] = twins[id][0], twins[id][1:]
		} else {
			p.add = append(p.add, in)
		}
	}
	return p, nil
}

// renumbered returns a card whose blockers have their new numbers.
func (p *importPlan) renumbered(in incoming) forge.NewCard {
	card := in.card
	for _, blocker := range in.BlockedBy {
		card.BlockedBy = append(card.BlockedBy, p.numbers[blocker])
	}
	if !slices.Equal(card.BlockedBy, in.BlockedBy) {
		card.Body = forge.WithBlockers(card.Body, nil, in.BlockedBy)
	}
	return card
}

func (p *importPlan) atOnce(ctx context.Context, to forge.Importer) error {
	keep := !p.renumber && !slices.ContainsFunc(p.add, func(in incoming) bool { return p.taken[in.Number] })
	last := 0
	for number := range p.taken {
		last = max(last, number)
	}
	for _, in := range p.add {
		if keep && in.Number > 0 {
			p.numbers[in.Number], last = in.Number, max(last, in.Number)
		}
	}
	for _, in := range p.add {
		if p.numbers[in.Number] == 0 {
			last++
			p.numbers[in.Number] = last
		}
	}
	// In whole seconds, like a card that is added next and must not come out older.
	cards, at := make([]forge.Card, len(p.add)), now().Truncate(time.Second)
	for i, in := range p.add {
		c := p.renumbered(in)
		cards[i] = forge.Card{Number: p.numbers[in.Number], Title: c.Title, Body: c.Body, Labels: c.Labels,
			Links: c.BlockedBy, Closed: in.State == Done, Created: at}
	}
	if len(cards) == 0 {
		return nil
	}
	return to.Import(ctx, cards)
}

// oneByOne files each card after its blockers, since their new numbers go into it.
func (p *importPlan) oneByOne(ctx context.Context, to forge.Forge) error {
	for todo := slices.Clone(p.add); len(todo) > 0; {
		i := slices.IndexFunc(todo, func(in incoming) bool {
			return !slices.ContainsFunc(in.BlockedBy, func(blocker int) bool { return p.numbers[blocker] == 0 })
		})
		in, card := todo[i], p.renumbered(todo[i])
		filed, err := to.AddCard(ctx, card)
		if err == nil && in.State == Done {
			err = to.EditCard(ctx, filed.Number, forge.Edit{Closed: new(true)})
		}
		if err != nil {
			return fmt.Errorf("%s: %w; import the file again to add the rest", in.at, err)
		}
		p.numbers[in.Number], todo = filed.Number, slices.Delete(todo, i, i+1)
	}
	return nil
}
