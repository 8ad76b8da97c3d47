package card

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/text"
)

// List returns the cards in queue order.
func (q *Queue) List(ctx context.Context, query forge.Query) ([]Entry, error) {
	if err := q.Shared.Sync(ctx); err != nil {
		return nil, err
	}
	s, err := q.survey(ctx, query)
	if err != nil {
		return nil, err
	}
	v, err := q.view(ctx, s, func(int) bool { return query.Closed })
	if err != nil {
		return nil, err
	}
	blockers := map[int][]int{}
	for i := range v.entries {
		if v.entries[i], err = v.vet(ctx, i); err != nil {
			return nil, err
		}
		if e := &v.entries[i]; e.State == Done && e.Claim.commit != "" {
			e.Claim = e.Claim.mergedBy(q.pullOf(ctx, e.Claim))
		}
		if e := v.entries[i]; e.State == Blocked {
			blockers[e.Number] = awaited(e.Card)
		}
	}
	within := map[int]string{}
	for _, path := range cycles(slices.Sorted(maps.Keys(blockers)), func(card int) []int { return blockers[card] }) {
		why := text.Fit(cycleText(path), 200)
		for _, card := range path {
			within[card] = why
		}
	}
	for i, e := range v.entries {
		v.entries[i].Why = cmp.Or(within[e.Number], e.Why)
	}
	q.noteRedBase(ctx, v.entries)
	return v.entries, nil
}

// Get reads one card afresh. One whose issue no longer exists is done, if it was ever claimed.
func (q *Queue) Get(ctx context.Context, number int) (Entry, error) {
	if err := q.Shared.Sync(ctx); err != nil {
		return Entry{}, err
	}
	card, readErr := q.read(ctx, number)
	gone := errors.Is(readErr, forge.ErrNotFound)
	if gone {
		card = goneCard(number)
	} else if readErr != nil {
		return Entry{}, readErr
	}
	v, err := q.view(ctx, newSurvey(card), only(number))
	if err != nil {
		return Entry{}, err
	}
	if c := v.entries[0].Claim; gone && c.commit == "" && c.State != Done {
		return Entry{}, readErr
	}
	v.entries[0].gone = gone
	return v.vet(ctx, 0)
}
