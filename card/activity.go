package card

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// While pull requests wait to land, one request tells which of them people have touched. It costs 72 of the 150 requests
// that an idle clone has for an hour, so the poll slows down meanwhile, and the same request says when to poll sooner.

const (
	// perWatchedRequest replaces perRequest meanwhile, for 40 requests an hour.
	perWatchedRequest = 90 * time.Second
	// clockSkew is how far the forge's clock may be behind this machine's.
	clockSkew = 5 * time.Minute
	// maxActivityGap is the longest time whose activity is listed.
	maxActivityGap = time.Hour
)

// activityLister is a forge that can say what has changed lately.
type activityLister interface {
	Activity(ctx context.Context, since time.Time) ([]forge.Activity, error)
}

// activity is the clone's last listing.
type activity struct {
	Asked   time.Time
	Listed  time.Time         // when asking last worked
	Updated map[int]time.Time // by number
}

func (q *Queue) activityFile() state.File[activity] {
	return state.File[activity]{Path: q.State.Path("activity.json"), Version: 1}
}

func (q *Queue) lastActivity() activity {
	last, err := q.activityFile().Read()
	logging.Dropped(err, "read the forge's last activity")
	return last
}

// watchPace is 50 seconds by default, which leaves ten for acting on a review.
func (q *Queue) watchPace() time.Duration { return q.Pace() * 10 / 3 }

func (q *Queue) isWatching() bool { return now().Sub(q.lastActivity().Asked) < 2*q.watchPace() }

// Touched returns the cards of line whose issue or pull request has changed since the last call, and when to call again.
// Before that time it asks nothing. Only one process of a clone may call it at once.
func (q *Queue) Touched(ctx context.Context, line []Claim) (cards []int, next time.Time, err error) {
	lister, ok := q.Forge.(activityLister)
	if !ok || len(line) == 0 {
		return nil, time.Time{}, nil
	}
	last, at := q.lastActivity(), now()
	if age := at.Sub(last.Asked); age >= 0 && age < q.watchPace() {
		return nil, last.Asked.Add(q.watchPace()), nil
	}
	next = at.Add(q.watchPace())
	since := last.Listed
	hasGap := at.Sub(since).Abs() > maxActivityGap
	if hasGap {
		since = at
	}
	listed, err := lister.Activity(ctx, since.Add(-clockSkew))
	if err != nil {
		last.Asked = at
		return nil, next, errors.Join(err, q.activityFile().Write(last))
	}
	current := activity{Asked: at, Listed: at, Updated: map[int]time.Time{}}
	for _, item := range listed {
		current.Updated[item.Number] = item.At
	}
	changed := slices.DeleteFunc(listed, func(item forge.Activity) bool { return last.Updated[item.Number].Equal(item.At) })
	for _, c := range line {
		if hasGap || slices.ContainsFunc(changed, func(item forge.Activity) bool { return item.Number == c.PR || item.Number == c.Card }) {
			cards = append(cards, c.Card)
		}
	}
	if s := q.lastSurvey(); s != nil && slices.ContainsFunc(changed, func(item forge.Activity) bool { return s.dependsOn(item, q.Config.Cards.ReadyLabel) }) {
		q.ExpirePoll()
	}
	return cards, next, q.activityFile().Write(current)
}

// dependsOn reports whether a change can make the survey wrong.
func (s *survey) dependsOn(item forge.Activity, readyLabel string) bool {
	_, isBlocker := s.Open[item.Number]
	return isBlocker || s.find(item.Number) != nil || forge.Card{Labels: item.Labels}.HasLabel(readyLabel)
}
