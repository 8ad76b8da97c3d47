package card

import (
	"context"
	"errors"
	"slices"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

// view joins a survey with the claims and the archive as last fetched.
type view struct {
	facts
	q       *Queue
	claims  map[int]Claim
	entries []Entry // in queue order, placed but not judged
}

// view loads the archived claims of the cards that history accepts.
func (q *Queue) view(ctx context.Context, s *survey, history func(card int) bool) (*view, error) {
	// Claims come first: a card that retires between the two reads then shows in both, not in neither.
	claims, err := q.readClaims(ctx, "claims")
	if err != nil {
		return nil, err
	}
	archive, err := q.archive(ctx, history)
	if err != nil {
		return nil, err
	}
	return q.join(s, claims, archive), nil
}

func (q *Queue) join(s *survey, claims map[int]Claim, archive *git.Folder) *view {
	merged := func(card int) bool { return archive.Has(mergedFile(card)) }
	v := &view{facts{s, merged}, q, claims, make([]Entry, len(s.Cards))}
	at := now()
	for i, card := range s.Cards {
		e := place(card, claims[card.Number], merged(card.Number), q.Config.Cards.ReadyLabel, q.Me, at)
		if len(archive.Files) > 0 {
			e.addArchived(archive)
		}
		v.entries[i] = e
	}
	sortQueue(v.entries)
	return v
}

// addArchived gives a done card its archived claim, and one that was reopened on the forge its earlier history.
func (e *Entry) addArchived(archive *git.Folder) {
	last, found := archived(archive, e.Number)
	switch {
	case !found:
	case e.State == Done && e.Claim.commit == "":
		e.Claim = last
	default:
		e.Claim.inherit(last)
	}
}

// vet judges the entry at index i, and asks the forge what that takes.
func (v *view) vet(ctx context.Context, i int) (Entry, error) {
	for {
		e, question := v.judge(v.entries[i])
		if question.kind == noQuestion {
			return e, nil
		}
		if err := v.ask(ctx, question); err != nil {
			return e, err
		}
	}
}

// ask adds the forge's answer to the facts.
func (v *view) ask(ctx context.Context, about question) error {
	switch about.kind {
	case askTrust:
		v.Distrust[about.author] = v.q.whyUntrusted(ctx, about.author)
	case askOpen:
		open, err := v.q.isOpen(ctx, about.card)
		if err != nil {
			return err
		}
		v.Open[about.card] = open
	case askLinks:
		whole, err := v.q.read(ctx, about.card)
		if err != nil {
			return err
		}
		listed := v.find(about.card)
		listed.Links = whole.Links
		listed.Foreign = whole.Foreign
		listed.Partial = false
		i := slices.IndexFunc(v.entries, func(e Entry) bool { return e.Number == about.card })
		v.entries[i].Card = *listed
	}
	return nil
}

// isOpen reports whether a blocker still blocks. One that cannot be found does, so that a typing error shows.
func (q *Queue) isOpen(ctx context.Context, number int) (bool, error) {
	card, err := q.Forge.Card(ctx, number)
	if !errors.Is(err, forge.ErrNotFound) {
		return !card.Closed, err
	}
	if !q.Forge.Info().SharedNumbers {
		return true, nil
	}
	status, err := q.Forge.Status(ctx, number)
	if errors.Is(err, forge.ErrNotFound) {
		return true, nil
	}
	return status.State == forge.PullOpen, err
}
