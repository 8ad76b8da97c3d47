package page

import (
	"net/http"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/cardview"
)

// shownCard is a card's own view, with its long parts ready to show.
type shownCard struct {
	cardview.View
	Text     shownPart   `json:"text"`
	Spec     shownPart   `json:"spec"`
	Diff     shownPart   `json:"diff"`
	Failures []shownPart `json:"failures"`
}

type shownPart struct {
	Note    string `json:"note,omitempty"`
	Content *node  `json:"content,omitempty"`
}

func showPart(p cardview.Part) shownPart { return shownPart{p.Note, render(p.Format, p.Content)} }

func (s *Server) card(r *http.Request) (shownCard, error) {
	q, number, err := s.namedCard(r)
	if err != nil {
		return shownCard{}, err
	}
	b, _ := s.source.Read(r.Context()) // the board's own warnings have the error
	view, err := cardview.Read(r.Context(), q, b, number)
	if err != nil {
		return shownCard{}, err
	}
	shown := shownCard{View: view, Text: showPart(view.Text), Spec: showPart(view.Spec), Diff: showPart(view.Diff)}
	for _, failure := range view.Failures {
		shown.Failures = append(shown.Failures, showPart(failure))
	}
	return shown, nil
}

// namedCard opens the queue as a command does. The board's own may have no forge, and remembers whom it trusted.
func (s *Server) namedCard(r *http.Request) (q *card.Queue, number int, err error) {
	q, err = card.Open(r.Context(), s.source.Queue.Workspace)
	if err != nil {
		return nil, 0, err
	}
	number, err = q.ParseNumber(r.PathValue("number"))
	return q, number, err
}
