package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

// maxPause is the longest that a slot goes without trying again, unless it knows when its trouble ends.
const maxPause = 10 * time.Minute

// passing is a trouble that ends with no person's help.
type passing struct{ error }

// pause waits out a failure that is no card's fault. A run that is meant to end by itself fails instead, when only a
// person can mend the cause.
func (s *slot) pause(ctx context.Context, cause error) error {
	_, passes := errors.AsType[passing](cause)
	passes = passes || card.IsTransient(cause)
	s.troubles++
	if !passes && (s.Once || s.Drain) && s.troubles >= 3 {
		return cause
	}
	why := text.Line(cause.Error())
	s.enter(session.Paused, why, !passes)
	s.console.say("Paused: %s", text.Safe(cause.Error()))
	until := time.Now().Add(s.backoff())
	s.console.discardInput()
	gone := s.cardGone()
	if !s.rest(ctx, "Trying again at "+until.Format("15:04:05")+".", until, func() bool { return s.StopAsked() || !gone && s.cardGone() }) {
		if s.AskedToStop() {
			return errQuit
		}
		return nil
	}
	if rec, _ := s.Record().Read(); rec.Card == 0 {
		if err := s.begin(ctx, true); err != nil {
			s.console.say("%s", text.Safe(err.Error()))
		}
	}
	return nil
}

func (s *slot) backoff() time.Duration {
	return min(max(card.Backoff(s.queue().Config.Cards, s.troubles), beat), maxPause)
}

// limit is a usage limit. It belongs to the account, so it stops every slot on the machine.
type limit struct {
	Until time.Time
	Why   string
}

func limitFile() state.File[limit] {
	cache, _ := os.UserCacheDir()
	return state.File[limit]{Path: filepath.Join(cache, "slotkit", "usage-limit.json"), Version: 1}
}

// noteLimit pauses the machine until the limit resets. Where the client has not said when, it tries ever less often.
func (s *slot) noteLimit(message string) error {
	s.troubles++
	until := time.Now().Add(s.backoff())
	meter, _ := s.Meter().Read()
	for _, l := range []session.Limit{meter.FiveHour, meter.Weekly} {
		if l.Percent >= 99 && l.Resets.After(until) {
			until = l.Resets
		}
	}
	return limitFile().Update(func(l *limit) error {
		if until.After(l.Until) {
			*l = limit{until, text.Fit(text.Line(message), 200)}
		}
		return nil
	})
}

// embargo says why no session may start, and until when.
func (s *slot) embargo() (why string, until time.Time, err error) {
	now := time.Now()
	if most := s.queue().Config.Budget.DailyCost; most > 0 {
		spent, err := spentToday(s.State)
		if year, month, day := now.Date(); err != nil || spent >= most {
			return fmt.Sprintf("today's budget of $%.2f (budget.daily_cost) is spent", most), time.Date(year, month, day+1, 0, 0, 0, 0, time.Local), err
		}
	}
	if l, _ := limitFile().Read(); l.Until.After(now) {
		return "usage limit: " + l.Why, l.Until, nil
	}
	return "", now, nil
}
