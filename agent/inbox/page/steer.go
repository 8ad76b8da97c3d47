package page

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/cardview"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/steer"
)

// The page's actions. Each calls what its command calls, and adds only the check that the page was not out of date.

type newCard struct {
	Title    string
	Body     string
	Priority *int
	Draft    bool
}

func (s *Server) addCard(r *http.Request, c newCard) (outcome, error) {
	q, err := card.Open(r.Context(), s.source.Queue.Workspace)
	if err != nil {
		return outcome{}, err
	}
	defer s.reports.Expire()
	filed, err := q.Add(r.Context(), forge.NewCard{Title: c.Title, Body: c.Body}, c.Priority, c.Draft)
	if err != nil {
		return outcome{}, err
	}
	said := fmt.Sprintf("Card #%d is added.", filed.Number)
	if c.Draft {
		said = fmt.Sprintf("Card #%d is added, as a draft.", filed.Number)
	}
	return outcome{Said: said, Card: filed.Number}, nil
}

type prioritising struct {
	seen     // may be left out
	Priority *int
}

func (s *Server) prioritise(r *http.Request, body prioritising) (outcome, error) {
	if body.Priority == nil {
		return outcome{}, exit.Usagef("the request names no priority, so reload the page")
	}
	q, number, err := s.namedCard(r)
	if err != nil {
		return outcome{}, err
	}
	if body.State != "" {
		if _, err := body.stillIs(r.Context(), q, number); err != nil {
			return outcome{}, err
		}
	}
	defer s.reports.Expire()
	err = q.Edit(r.Context(), number, forge.Edit{}, body.Priority)
	return outcome{Said: fmt.Sprintf("Card #%d has priority %d.", number, *body.Priority)}, err
}

// seen is what a person had before them when they chose an action.
type seen struct {
	State  card.State
	Ending card.Ending
}

// stillIs reads a card, and fails if it has moved on.
func (was seen) stillIs(ctx context.Context, q *card.Queue, number int) (card.Entry, error) {
	e, err := q.Get(ctx, number)
	if err == nil && was != (seen{e.State, e.Ending()}) {
		err = fmt.Errorf("nothing was changed, since the card has moved on. %s Look at it again", steer.Sentence(e))
	}
	return e, err
}

// changeCard refuses a card that has moved on since it was seen. Making one ready that has landed meanwhile, say, would
// have it built again.
func (s *Server) changeCard(r *http.Request, was seen, change func(context.Context, *card.Queue, card.Entry) error) (outcome, error) {
	if was.State == "" {
		return outcome{}, exit.Usagef("the request does not say which state the card was in, so reload the page")
	}
	ctx := r.Context()
	q, number, err := s.namedCard(r)
	if err != nil {
		return outcome{}, err
	}
	e, err := was.stillIs(ctx, q, number)
	if err != nil {
		return outcome{}, err
	}
	defer s.reports.Expire()
	if err := change(ctx, q, e); err != nil {
		return outcome{}, err
	}
	said, err := steer.Where(ctx, q, number)
	if err != nil {
		return outcome{}, fmt.Errorf("card #%d was changed, but cannot be read again: %w", number, err)
	}
	return outcome{Said: said}, nil
}

type parking struct {
	seen
	Reason string
}

func (s *Server) park(r *http.Request, body parking) (outcome, error) {
	return s.changeCard(r, body.seen, func(ctx context.Context, q *card.Queue, e card.Entry) error {
		return steer.Park(ctx, q, e.Number, body.Reason)
	})
}

func (s *Server) closeCard(r *http.Request, was seen) (outcome, error) {
	return s.changeCard(r, was, func(ctx context.Context, q *card.Queue, e card.Entry) error {
		return q.Close(ctx, e.Number)
	})
}

type readying struct {
	seen
	Digest string // of the text that was shown
}

// makeReady vouches for an outsider's text, and so only for the text that the page showed.
func (s *Server) makeReady(r *http.Request, body readying) (outcome, error) {
	return s.changeCard(r, body.seen, func(ctx context.Context, q *card.Queue, e card.Entry) error {
		if cardview.Digest(e.Card) != body.Digest {
			return fmt.Errorf("nothing was changed, since card #%d was edited after you opened it: read it, and try again", e.Number)
		}
		if err := q.Shown(ctx, e.Card); err != nil {
			return err
		}
		_, _, err := q.MakeReady(ctx, e.Number)
		return err
	})
}

type message struct {
	Text string
	Card int // that the slot was seen to work on, or 0
}

func (s *Server) tell(r *http.Request, m message) (outcome, error) {
	q := s.source.Queue
	number, err := strconv.Atoi(r.PathValue("number"))
	if err != nil || number < 1 {
		return outcome{}, exit.Usagef("%q is not a slot's number: the board lists them", r.PathValue("number"))
	}
	slot := session.Slot{N: number, State: q.State}
	record, err := slot.Record().Read()
	if err != nil {
		return outcome{}, err
	}
	if m.Card != 0 && record.Card != m.Card {
		return outcome{}, fmt.Errorf("not delivered: slot %d no longer works on card #%d", number, m.Card)
	}
	how, err := inbox.Tell(slot, q.Config, m.Text)
	return outcome{Said: fmt.Sprintf("The message to slot %d %s.", number, how)}, err
}

func (s *Server) pause(r *http.Request, body struct{ Reason string }) (outcome, error) {
	q, err := card.OpenClaims(r.Context(), s.source.Queue.Workspace)
	if err != nil {
		return outcome{}, err
	}
	standing, err := steer.Pause(r.Context(), q, body.Reason)
	switch {
	case standing == nil:
		return outcome{}, err
	case err != nil:
		return outcome{}, fmt.Errorf("%s But auto-merge may still be on, so fix this and pause again: %s", steer.Paused(*standing), err.Error())
	}
	return outcome{Said: steer.Paused(*standing)}, nil
}

func (s *Server) resume(r *http.Request, _ struct{}) (outcome, error) {
	q, err := card.OpenClaims(r.Context(), s.source.Queue.Workspace)
	if err != nil {
		return outcome{}, err
	}
	said, err := steer.Resume(r.Context(), q)
	return outcome{Said: said}, err
}
