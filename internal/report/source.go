package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/timesheet"
)

const (
	// censusTimeout bounds a look at the forge.
	censusTimeout = time.Minute
	// A census of a hosted forge is used for at least censusLife, and for perRequest times the requests that it took. So a
	// page that stays open makes at most 720 requests an hour.
	censusLife = time.Minute
	perRequest = 5 * time.Second
)

// Source gives the reports of one repository, and asks the forge only now and then.
type Source struct {
	Board *board.Source

	mu      sync.Mutex
	census  card.Census
	since   time.Time // from when the census holds
	expires time.Time
	stale   error
}

// Expire makes the next Read ask the forge, as after a change to a card.
func (s *Source) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expires = time.Time{}
}

// Read reports on the time from since until now. Without the forge it goes by the claims as last fetched. What could be
// read is returned even with an error, which is also among the warnings.
func (s *Source) Read(ctx context.Context, since time.Time) (Report, error) {
	q := s.Board.Queue
	census, stale := s.takeCensus(ctx, since)
	f := facts{since: since.UTC(), me: q.Me, budget: q.Config.Budget, latest: map[int]timesheet.Latest{}}
	if q.Forge != nil {
		f.forge = q.Forge.Info()
	}
	var boardErr, claimsErr, journalErr error
	f.board, boardErr = s.Board.Read(ctx)
	f.entries, claimsErr = q.Recent(ctx, census, since)
	for _, row := range f.board.Slots {
		if row.Host == "" {
			f.latest[row.Slot], _ = timesheet.Read(q.State, row.Slot) // the board has the error
		}
	}
	f.meters = readMeters(q.State)
	f.events, journalErr = journal.ReadSince(q.State, since)
	f.until = time.Now().UTC()
	r := f.report()
	if f.board.IsOutOfDate() && q.Forge != nil { // the census has failed for the same cause
		stale = nil
	}
	r.Warnings = board.WithWarnings(r.Warnings, claimsErr, journalErr, stale)
	return r, errors.Join(boardErr, claimsErr, journalErr)
}

func (s *Source) takeCensus(ctx context.Context, since time.Time) (card.Census, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.Board.Queue
	if time.Now().Before(s.expires) && !since.Before(s.since) {
		return s.census, s.stale
	}
	before := s.requests()
	census, err := askForge(ctx, q, since)
	switch {
	case ctx.Err() != nil: // the reader has left, and the next one asks again
		return s.census, ctx.Err()
	case err != nil:
		s.stale = fmt.Errorf("cards may be missing or out of date: %w", err)
	default:
		s.census = census
		s.stale = nil
	}
	s.since = since
	s.expires = time.Now().Add(max(censusLife, time.Duration(s.requests()-before)*perRequest))
	if q.Forge != nil && !q.Forge.Info().Remote {
		s.expires = time.Now().Add(q.Pace())
	}
	return s.census, s.stale
}

func askForge(ctx context.Context, q *card.Queue, since time.Time) (card.Census, error) {
	ctx, cancel := context.WithTimeout(ctx, censusTimeout)
	defer cancel()
	if q.Forge == nil { // the board's warnings say why
		return card.Census{}, cmp.Or(q.Shared.Sync(ctx), errors.New("without the forge, only those that have been claimed are known"))
	}
	return q.TakeCensus(ctx, since)
}

func (s *Source) requests() int {
	if counter, ok := s.Board.Queue.Forge.(interface{ Requests() int }); ok {
		return counter.Requests()
	}
	return 0
}
