package card

import (
	"context"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
)

// survey is one look at the forge. It remembers what had to be asked card by card.
type survey struct {
	At       time.Time
	Requests int
	Cards    []forge.Card      // by rising number
	Open     map[int]bool      // blockers that are not among Cards
	Distrust map[string]string // by author: why not trusted, or ""

	Missing     map[int]bool     `json:",omitempty"` // those of Open that do not exist
	Faults      map[int]fault    `json:",omitempty"` // by card or blocker
	TrustFaults map[string]fault `json:",omitempty"` // by author

	// Login is the token's account, once a card with assignees has called for it. LoginFault is why it is not known.
	Login      string `json:",omitempty"`
	LoginFault fault  `json:",omitzero"`
}

// set adds to a map that may be nil, as those of a stored survey are.
func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func newSurvey(cards ...forge.Card) *survey {
	return &survey{At: now(), Cards: cards, Open: map[int]bool{}, Distrust: map[string]string{}}
}

// survey lists cards. The local forge reads all of them for any list, so the others come free as possible blockers.
func (q *Queue) survey(ctx context.Context, query forge.Query) (*survey, error) {
	if q.Forge.Info().Remote {
		cards, err := q.Forge.Cards(ctx, query)
		s := newSurvey(cards...)
		// Asked now, since `status` counts every card from this survey, and a slot stops at the first that is ready.
		if err == nil && slices.ContainsFunc(cards, q.isAssignedAndQueued) {
			err = q.learnLogin(ctx, s)
		}
		return s, err
	}
	cards, err := q.Forge.Cards(ctx, forge.Query{Closed: true})
	s := newSurvey()
	s.Cards = slices.DeleteFunc(cards, func(card forge.Card) bool {
		unwanted := card.Closed && !query.Closed || query.Label != "" && !card.HasLabel(query.Label)
		if unwanted {
			s.Open[card.Number] = !card.Closed
		}
		return unwanted
	})
	return s, err
}

func (s *survey) find(number int) *forge.Card {
	if i, ok := slices.BinarySearchFunc(s.Cards, number, func(c forge.Card, n int) int { return c.Number - n }); ok {
		return &s.Cards[i]
	}
	return nil
}
