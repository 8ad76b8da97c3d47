package board

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Open uses no network. A board is of use without the forge, so a missing token only keeps the queue from
// being refreshed, and becomes a warning.
func Open(ctx context.Context, ws *workspace.Workspace) (*Source, error) {
	q, err := card.OpenClaims(ctx, ws)
	if err != nil {
		return nil, err
	}
	s := &Source{Queue: q}
	if q.Shared.Remote != "" {
		s.unfetched = errUnfetched
	}
	if f, err := connect.Open(ctx, ws); err != nil {
		s.stale = outOfDate(err)
	} else {
		q.Forge = f
	}
	return s, nil
}

// Source gives the boards of one repository, however often it is asked: git runs only after a change.
type Source struct {
	Queue *card.Queue

	mu      sync.Mutex
	refs    refs
	readAt  time.Time
	changed time.Time
	stale   error

	fetchedAt time.Time // when the claims were last fetched, or failed to be
	unfetched error     // why they may be out of date
}

// Refresh learns what other machines did, by the poll that the clone's slots share, and so within their budget of
// requests. It waits no longer than patience.
func (s *Source) Refresh(ctx context.Context, patience time.Duration) {
	s.refresh(ctx, patience, claimsLife)
}

// Fetch is Refresh for one look by a person. It also fetches the refs, so that a pause shows at once.
func (s *Source) Fetch(ctx context.Context, patience time.Duration) {
	s.refresh(ctx, patience, 0)
}

// refresh looks at the queue, and fetches the claims if they are older than maxAge.
func (s *Source) refresh(ctx context.Context, patience, maxAge time.Duration) {
	q := s.Queue
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer inbox.RecheckTroubles(ctx, q)
	if q.Shared.Remote == "" && (q.Forge == nil || !q.Forge.Info().Remote) {
		return
	}
	var err error
	if q.Forge != nil {
		_, err = q.Look(ctx, q.Me, nil, 0)
	}
	if err != nil { // the remote may be down as well
		maxAge = 0
	}
	err = cmp.Or(err, s.fetchClaims(ctx, maxAge))
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("no answer from the remote within %s", patience)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readAt = time.Time{}
	switch {
	case q.Forge == nil: // Open's warning stands
	case err != nil:
		s.stale = outOfDate(err)
	default:
		s.stale = nil
	}
}

// Follow refreshes the source in the background until stop is called.
func (s *Source) Follow(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; _ = clock.Sleep(ctx, s.Queue.Pace()) {
			s.Refresh(ctx, time.Minute)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// Read uses no network, and takes as many git processes for one slot as for any number. What could be read is
// returned even with an error, which is also among the board's warnings.
func (s *Source) Read(ctx context.Context) (Board, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.Queue
	if changed := q.Changed(); !changed.Equal(s.changed) || time.Since(s.readAt) > q.Pace() || s.refs.err != nil {
		s.refs = readRefs(ctx, q)
		s.readAt = time.Now()
		s.changed = changed
	}
	b, err := s.refs.board(q.Workspace, q)
	b.AsksUnknown = cmp.Or(s.whyUnfetched(), b.AsksUnknown)
	b.Warnings = WithWarnings(nil, err, s.stale)
	if failure := inbox.NotifyFailure(q.State); failure != "" {
		b.Warnings = append(b.Warnings, "the last notification failed: "+text.Line(failure))
	}
	return b, err
}
