package card

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
)

// importPlan is the cards to add, and what the numbers in their file become.
type importPlan struct {
	add      []incoming
	numbers  map[int]int
	existing map[int]forge.Card
	lacking  map[int]bool // the numbers that are mentioned and become no card
	// assumed holds the numbers that gh's output lacks and that are taken to be the open card of that number.
	assumed map[int]bool
	edited  []int // the existing cards that have an issue's number and title, and another body
	// byPosition is set when the file has no numbers, so that #2 is its second card.
	byPosition bool
	// renumber is set when the file's numbers only name its lines.
	renumber bool
}

// identity is what makes two cards the same one, whatever their blockers and tasks are numbered.
func identity(card forge.Card) string { return card.Title + "\n" + bodyOf(card).Unnumbered() }

// anyIssueOf returns a URL for a card that has none yet, in the repository with this web page.
func anyIssueOf(home string) string {
	if home == "" {
		return ""
	}
	return home + "/issues/1"
}

// planImport plans for the repository whose web page is home.
func planImport(cards []incoming, existing []forge.Card, home string) (*importPlan, error) {
	p := &importPlan{numbers: map[int]int{}, existing: map[int]forge.Card{}, lacking: map[int]bool{}, assumed: map[int]bool{}}
	twins := map[string][]int{}
	byURL := map[string]int{}
	for _, card := range existing {
		id := identity(card)
		twins[id] = append(twins[id], card.Number)
		p.existing[card.Number] = card
		byURL[card.URL] = card.Number
	}
	delete(byURL, "")
	blockers := map[int][]int{}
	// Lines without numbers that go to an empty forge are numbered from 1, and may name each other that way.
	p.byPosition = len(existing) == 0 && !slices.ContainsFunc(cards, func(in incoming) bool { return in.Number != 0 || in.gh != nil })
	for i := range cards {
		if p.byPosition {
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
		for _, number := range in.mentioned() {
			if _, inFile := blockers[number]; inFile {
				continue
			}
			if err := p.resolveOutside(in, number, home); err != nil {
				return nil, err
			}
		}
		filed := forge.Card{Title: in.card.Title, Body: in.body().Renumber(func(old int) int { return old }), Number: in.Number, URL: anyIssueOf(home)}
		switch id := identity(filed); {
		case byURL[in.body().URL] != 0:
			p.numbers[in.Number] = byURL[in.body().URL]
		case len(twins[id]) > 0:
			p.numbers[in.Number] = twins[id][0]
			twins[id] = twins[id][1:]
		case in.gh != nil && p.existing[in.Number].Title == in.card.Title:
			p.numbers[in.Number] = in.Number
			p.edited = append(p.edited, in.Number)
		default:
			p.add = append(p.add, in)
		}
	}
	return p, nil
}

// resolveOutside decides what becomes of a number that a card mentions and no card of the file has.
func (p *importPlan) resolveOutside(in incoming, number int, home string) error {
	// An export whose blocked_by leaves out a blocker of its body comes from a release that did not read that wording.
	isMeant := slices.Contains(in.named, number) || in.named == nil && slices.Contains(in.BlockedBy, number)
	switch {
	case in.gh != nil && in.Number < 0 && in.State != Done && slices.Contains(in.awaited(), number):
		return exit.Usagef("%s: it waits for #%d, and the issues have no numbers: add number to --json, as in %s", in.at, number, ghCommand)
	case in.gh != nil && home == "" && p.isTaken(number) && !p.existing[number].Closed:
		// The local forge keeps numbers, so an earlier import may have filed it. A needless wait costs less than an early start.
		p.numbers[number] = number
		p.assumed[number] = true
	case in.gh != nil:
		p.lacking[number] = true
	case p.isTaken(number):
		p.numbers[number] = number
	case isMeant:
		return exit.Usagef("%s: it is blocked by #%d, which is neither a \"number\" in the file nor a card: correct or remove it", in.at, number)
	default:
		p.lacking[number] = true
	}
	return nil
}

// renumbered returns a card whose blockers and tasks have their new numbers. Those that have none are struck through.
func (p *importPlan) renumbered(in incoming) forge.NewCard {
	card := in.card
	var kept []int
	for _, blocker := range in.BlockedBy {
		if p.numbers[blocker] != 0 {
			kept = append(kept, blocker)
			card.BlockedBy = append(card.BlockedBy, p.numbers[blocker])
		}
	}
	body := in.body()
	if slices.ContainsFunc(kept, p.moves) {
		body.Text = body.WithoutOwn(kept)
	}
	if body.URL != "" || slices.ContainsFunc(in.mentioned(), p.moves) {
		card.Body = body.Renumber(func(old int) int { return p.numbers[old] })
	}
	return card
}

func (p *importPlan) isTaken(number int) bool {
	_, isTaken := p.existing[number]
	return isTaken
}

func (p *importPlan) moves(old int) bool { return p.numbers[old] != old }

func (p *importPlan) atOnce(ctx context.Context, to forge.Importer) error {
	keep := !p.renumber && !slices.ContainsFunc(p.add, func(in incoming) bool { return p.isTaken(in.Number) })
	last := 0
	for number := range p.existing {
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

// isDecided reports whether each of the file's numbers has its new one, or will have none.
func (p *importPlan) isDecided(numbers []int) bool {
	return !slices.ContainsFunc(numbers, func(old int) bool { return p.numbers[old] == 0 && !p.lacking[old] })
}

// oneByOne files each card after its blockers and tasks, since their new numbers go into it. Task lists can form a
// cycle, and can tick a later card, so some texts are put right at the end.
func (p *importPlan) oneByOne(ctx context.Context, to forge.Forge) error {
	var unfinished []incoming
	for todo := slices.Clone(p.add); len(todo) > 0; {
		i := slices.IndexFunc(todo, func(in incoming) bool { return p.isDecided(in.BlockedBy) && p.isDecided(in.waits.Tasks) })
		if i < 0 {
			i = slices.IndexFunc(todo, func(in incoming) bool { return p.isDecided(in.BlockedBy) })
		}
		in := todo[i]
		if !p.isDecided(in.mentioned()) {
			unfinished = append(unfinished, in)
		}
		filed, err := to.AddCard(ctx, p.renumbered(in))
		if err == nil && in.State == Done {
			err = to.EditCard(ctx, filed.Number, forge.Edit{Closed: new(true)})
		}
		if err != nil {
			return fmt.Errorf("%s: %w; import the file again to add the rest", in.at, err)
		}
		p.numbers[in.Number] = filed.Number
		todo = slices.Delete(todo, i, i+1)
	}
	for _, in := range unfinished {
		card := p.renumbered(in)
		if err := to.EditCard(ctx, p.numbers[in.Number], forge.Edit{Body: &card.Body, Block: card.BlockedBy}); err != nil {
			return fmt.Errorf("%s: %w; correct the numbers that are struck through in card #%d", in.at, err, p.numbers[in.Number])
		}
	}
	return nil
}
