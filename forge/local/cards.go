package local

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/issuetext"
	"github.com/slotkit/slotkit/internal/text"
)

// maxNumber leaves room to count on after an import.
const maxNumber = 1_000_000_000

type card struct {
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	Body      string    `json:"body,omitempty"`
	Labels    []string  `json:"labels,omitempty"`
	BlockedBy []int     `json:"blocked_by,omitempty"`
	Closed    bool      `json:"closed,omitempty"`
	Created   time.Time `json:"created"`
}

func (c card) key() int { return c.Number }

func (c card) public() forge.Card {
	return forge.Card{Number: c.Number, Title: c.Title, Body: c.Body, Labels: c.Labels, Links: c.BlockedBy, Closed: c.Closed, Created: c.Created}
}

func newCard(c forge.Card) card {
	stored := card{Number: c.Number, Title: c.Title, Body: c.Body, Closed: c.Closed, Created: cmp.Or(c.Created, time.Now().Truncate(time.Second)).UTC()}
	stored.apply(forge.Edit{AddLabels: c.Labels, Block: c.Links})
	return stored
}

func (c *card) apply(e forge.Edit) {
	c.Title = *cmp.Or(e.Title, &c.Title)
	c.Body = *cmp.Or(e.Body, &c.Body)
	c.Closed = *cmp.Or(e.Closed, &c.Closed)
	c.Labels = slices.DeleteFunc(c.Labels, forge.Card{Labels: e.RemoveLabels}.HasLabel)
	for _, label := range e.AddLabels {
		if !c.public().HasLabel(label) {
			c.Labels = append(c.Labels, label)
		}
	}
	if len(e.Unblock) > 0 {
		c.Body = issuetext.Body{Text: c.Body, Number: c.Number}.Edit(nil, e.Unblock)
		c.BlockedBy = slices.DeleteFunc(c.BlockedBy, func(n int) bool { return slices.Contains(e.Unblock, n) })
	}
	c.BlockedBy = append(c.BlockedBy, e.Block...)
	slices.Sort(c.BlockedBy)
	c.BlockedBy = slices.Compact(c.BlockedBy)
}

// Cards lists cards by rising number.
func (f *Forge) Cards(ctx context.Context, q forge.Query) ([]forge.Card, error) {
	s, err := f.load(ctx, cardShards.all)
	if err != nil {
		return nil, err
	}
	if !q.Closed {
		s.forgetClosedCards()
	}
	cards := make([]forge.Card, 0, len(s.folder.Files)*perShard)
	err = s.cards.each(ctx, func(stored card) error {
		if c := stored.public(); (q.Closed || !c.Closed) && (q.Label == "" || c.HasLabel(q.Label)) {
			cards = append(cards, c)
		}
		return nil
	})
	return cards, err
}

// forgetClosedCards spares a store that is only read from decoding what grows for ever. No text can hold the mark, since
// JSON escapes its quotes.
func (s *store) forgetClosedCards() {
	for file, content := range s.folder.Files {
		if !cardShards.all(file) {
			continue
		}
		open := []byte{}
		for line := range bytes.Lines(content) {
			if !bytes.Contains(line, []byte(`,"closed":true,`)) {
				open = append(open, line...)
			}
		}
		s.folder.Files[file] = open
	}
}

// Card reads one card.
func (f *Forge) Card(ctx context.Context, number int) (forge.Card, error) {
	s, err := f.load(ctx, cardShards.holding(number))
	if err != nil {
		return forge.Card{}, err
	}
	c, err := s.cards.get(ctx, number)
	if c == nil {
		return forge.Card{}, cmp.Or(err, notFound("card", number))
	}
	return c.public(), nil
}

// AddCard files a card under the next number.
func (f *Forge) AddCard(ctx context.Context, c forge.NewCard) (forge.Card, error) {
	if err := checkBody("the card", c.Body); err != nil {
		return forge.Card{}, err
	}
	stored := newCard(forge.Card{Title: c.Title, Body: c.Body, Labels: c.Labels, Links: c.BlockedBy})
	err := f.write(ctx, func(s *store) (string, error) {
		s.LastCard++
		stored.Number = s.LastCard
		return fmt.Sprintf("Add card #%d", stored.Number), s.cards.insert(ctx, stored)
	})
	return stored.public(), err
}

// EditCard changes a card.
func (f *Forge) EditCard(ctx context.Context, number int, e forge.Edit) error {
	if e.Body != nil {
		if err := checkBody("the card", *e.Body); err != nil {
			return err
		}
	}
	return f.write(ctx, func(s *store) (string, error) {
		c, err := s.cards.get(ctx, number)
		if c == nil {
			return "", cmp.Or(err, notFound("card", number))
		}
		c.apply(e)
		return fmt.Sprintf("Edit card #%d", number), nil
	})
}

// Import stores all the cards, under the numbers that they bring, or none.
func (f *Forge) Import(ctx context.Context, cards []forge.Card) error {
	for _, c := range cards {
		if c.Number < 1 || c.Number > maxNumber {
			return exit.Usagef("the card %q has the number %d: use one from 1 to %d", c.Title, c.Number, maxNumber)
		}
		if err := checkBody(fmt.Sprint("card #", c.Number), c.Body); err != nil {
			return err
		}
	}
	return f.write(ctx, func(s *store) (string, error) {
		for _, c := range cards {
			if err := s.cards.insert(ctx, newCard(c)); err != nil {
				return "", fmt.Errorf("nothing was imported: %w", err)
			}
			s.LastCard = max(s.LastCard, c.Number)
		}
		return "Import " + text.Count(len(cards), "card"), nil
	})
}
