package board

import (
	"context"
	"errors"
	"time"
)

// The slots' poll fetches no claims while nothing is ready or held, so it never shows a fresh clone a parked card.

// claimsLife is how long a board goes by claims that the poll may not have fetched. It costs 18 requests an hour.
const claimsLife = 10 * time.Minute

var errUnfetched = errors.New("the claims have not been fetched yet")

// fetchClaims fetches the claims, unless they were fetched within maxAge.
func (s *Source) fetchClaims(ctx context.Context, maxAge time.Duration) error {
	s.mu.Lock()
	isRecent := s.unfetched == nil && time.Since(s.fetchedAt) < maxAge
	s.mu.Unlock()
	if isRecent {
		return nil
	}
	err := s.Queue.Shared.Sync(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unfetched = err
	s.fetchedAt = time.Now()
	s.readAt = time.Time{} // or the next board would pass the old claims off as fetched
	return err
}

// whyUnfetched says why the claims may be out of date, or "".
func (s *Source) whyUnfetched() string {
	switch {
	case errors.Is(s.unfetched, errUnfetched):
		return errUnfetched.Error()
	case s.unfetched != nil:
		return "the claims could not be fetched"
	}
	return ""
}
