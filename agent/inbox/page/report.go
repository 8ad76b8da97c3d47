package page

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/slotkit/slotkit/internal/report"
)

// maxDrafts is how many of the drafts the board shows. On a hosted forge every open issue without the ready label is one.
const maxDrafts = 50

// morning is the report, with the drafts that the board's columns need besides.
type morning struct {
	report.Report
	Drafts     []report.Card `json:"drafts"` // the last in queue order, which puts the newest last
	DraftCount int           `json:"draft_count"`
}

// report takes since as `mage report` does. With fresh, it asks the forge whether or not that is due.
func (s *Server) report(r *http.Request) (morning, error) {
	since, err := report.ParseSince(cmp.Or(r.FormValue("since"), report.Day), time.Now())
	if err != nil {
		return morning{}, err
	}
	if r.URL.Query().Has("fresh") {
		s.reports.Expire()
	}
	// A look at the forge can outlast the browser's patience, and its next try then has the result.
	read, _ := s.reports.Read(context.WithoutCancel(r.Context()), since) // the warnings have the error
	shown := append([]report.Card{}, read.Drafts[max(0, len(read.Drafts)-maxDrafts):]...)
	return morning{read, shown, len(read.Drafts)}, nil
}
