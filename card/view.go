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
	v := q.join(s, claims, archive)
	v.suspects = q.suspects()
	return v, nil
}

func (q *Queue) join(s *survey, claims map[int]Claim, archive *git.Folder) *view {
	merged := func(card int) bool { return archive.Has(mergedFile(card)) }
	v := &view{facts{survey: s, merged: merged}, q, claims, make([]Entry, len(s.Cards))}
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

// ask adds the forge's answer to the facts, or else the fault that it met. Any other error is no single card's.
func (v *view) ask(ctx context.Context, about question) error {
	err := v.learn(ctx, about)
	met, isFault := faultIn(err)
	switch {
	case !isFault:
		return err
	case about.kind == askTrust:
		set(&v.TrustFaults, about.author, met)
	case about.kind == askOpen:
		v.Open[about.card] = true
		set(&v.Faults, about.card, met)
	default:
		set(&v.Faults, about.card, met)
	}
	return nil
}

func (v *view) learn(ctx context.Context, about question) error {
	switch about.kind {
	case askTrust:
		why, err := v.q.whyUntrusted(ctx, about.author)
		if err != nil {
			return err
		}
		v.Distrust[about.author] = why
	case askOpen:
		open, exists, err := v.q.lookUpBlocker(ctx, about.card)
		if err != nil {
			return err
		}
		v.Open[about.card] = open
		if !exists {
			set(&v.Missing, about.card, true)
		}
	case askLinks:
		whole, err := v.q.readIssue(ctx, about.card)
		if err != nil {
			return err
		}
		listed := v.find(about.card)
		listed.Links = whole.Links
		listed.Foreign = whole.Foreign
		listed.Partial = false
		i := slices.IndexFunc(v.entries, func(e Entry) bool { return e.Number == about.card })
		v.entries[i].Card = *listed
	case askLogin:
		return v.q.learnLogin(ctx, v.survey)
	case askReadable:
		return v.recheck(ctx, about.card)
	}
	return nil
}

// lookUpBlocker reports whether a blocker still blocks. One that does not exist does, so that a typing error shows.
func (q *Queue) lookUpBlocker(ctx context.Context, number int) (open, exists bool, err error) {
	card, err := q.readIssue(ctx, number)
	if !errors.Is(err, forge.ErrNotFound) {
		return !card.Closed, true, err
	}
	if !q.Forge.Info().SharedNumbers {
		return true, false, nil
	}
	status, err := q.readPull(ctx, number)
	if errors.Is(err, forge.ErrNotFound) {
		return true, false, nil
	}
	return status.State == forge.PullOpen, true, err
}
