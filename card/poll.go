package card

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

const (
	// perRequest keeps an idle clone under 150 requests an hour, with room for landing's look at the base: a poll that cost
	// more is followed by a longer rest.
	perRequest = 26 * time.Second
	// fetchRequests is what a git fetch costs over HTTP: the login challenge, the greeting and the listing.
	fetchRequests = 3
)

// Pace is how often something that waits on this queue should look at it, when nothing in the clone has Changed.
func (q *Queue) Pace() time.Duration {
	switch {
	case q.Config.Forge.Poll.Duration > 0:
		return q.Config.Forge.Poll.Duration
	case q.Shared.Remote == "":
		return 5 * time.Second
	}
	return 15 * time.Second
}

// Changed returns when a process of this clone last changed a card or a claim. It costs one system call.
func (q *Queue) Changed() time.Time {
	info, err := os.Stat(q.State.Path("changed"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (q *Queue) signalChange() {
	path, at := q.State.Path("changed"), time.Now()
	if os.Chtimes(path, at, at) != nil {
		// Without it, waiting slots notice at their next poll.
		logging.Dropped(os.WriteFile(path, nil, 0o600), "signal a change to the clone's slots")
	}
}

func (q *Queue) surveyFile() state.File[*survey] {
	return state.File[*survey]{Path: q.State.Path("poll.json"), Version: 1}
}

// lastSurvey returns the cached poll, or nil.
func (q *Queue) lastSurvey() *survey {
	s, err := q.surveyFile().Read()
	logging.Dropped(err, "read the cached poll")
	return s
}

func (q *Queue) saveSurvey(s *survey) { logging.Dropped(q.surveyFile().Write(s), "cache the poll") }

// ExpirePoll makes the next poll ask the forge and the remote.
func (q *Queue) ExpirePoll() {
	if err := os.Remove(q.surveyFile().Path); !errors.Is(err, fs.ErrNotExist) {
		logging.Dropped(err, "remove the cached poll")
	}
}

// forget expires the poll and wakes the slots, after this clone has changed a card.
func (q *Queue) forget() {
	q.ExpirePoll()
	q.signalChange()
}

// poll runs use on a survey of the ready cards that all slots of the clone share.
func (q *Queue) poll(ctx context.Context, fresh bool, use func(*view) error) error {
	lock, err := state.Await(ctx, q.State.Path("poll.lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	requestsBefore := q.requests()
	changed := q.Changed()
	s := q.lastSurvey()
	stale := s == nil || fresh || q.isStale(s)
	switch {
	case !q.Forge.Info().Remote:
		s, err = q.surveyLocal(ctx, stale)
	case stale:
		s, err = q.surveyRemote(ctx)
	}
	if err != nil {
		return err
	}
	v, err := q.view(ctx, s, only())
	if err != nil {
		return err
	}
	err = use(v)
	if cost := q.requests() - requestsBefore; cost > 0 && q.Changed().Equal(changed) {
		s.Requests += cost
		q.saveSurvey(s)
	}
	return err
}

// requestCounter is a forge whose requests count against a rate limit.
type requestCounter interface{ Requests() int }

func (q *Queue) requests() int {
	if counter, ok := q.Forge.(requestCounter); ok {
		return counter.Requests()
	}
	return 0
}

// surveyLocal reads the cards from the clone each time. Only the time of the last fetch is shared.
func (q *Queue) surveyLocal(ctx context.Context, fetch bool) (*survey, error) {
	if fetch && q.Shared.Remote != "" {
		stamp := newSurvey()
		if err := q.Shared.Sync(ctx); err != nil {
			return nil, err
		}
		q.saveSurvey(stamp)
	}
	return q.survey(ctx, forge.Query{Label: q.Config.Cards.ReadyLabel})
}

func (q *Queue) isStale(s *survey) bool {
	rest := q.Pace()
	switch cost := time.Duration(s.Requests); {
	case q.Config.Forge.Poll.Duration > 0:
	case q.isWatching():
		rest = max(rest, cost*perWatchedRequest)
	default:
		rest = max(rest, cost*perRequest)
	}
	age := now().Sub(s.At)
	return age < 0 || age >= rest
}

func (q *Queue) surveyRemote(ctx context.Context) (*survey, error) {
	s, err := q.survey(ctx, forge.Query{Label: q.Config.Cards.ReadyLabel})
	if err != nil {
		return nil, err
	}
	claims, err := q.Claims(ctx)
	// With no card that has the ready label and no claim in use, nothing on the refs can matter.
	if err == nil && (len(s.Cards) > 0 || slices.ContainsFunc(claims, func(c Claim) bool { return c.State != free })) {
		s.Requests, err = fetchRequests, q.Shared.Sync(ctx)
	}
	return s, err
}
