package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/spending"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/usagelimit"
	"github.com/slotkit/slotkit/internal/work"
)

const (
	// maxPause is the longest that a slot goes without a retry, unless it knows when the cause ends.
	maxPause = 10 * time.Minute
	// maxLasting is after how many failures that need a person a slot gives up, if it is meant to end by itself.
	maxLasting = 3
)

// errTransient marks a failure of the agent's that ends with no person's help.
var errTransient = errors.New("transient")

// failures counts the failures in a row that were no card's fault.
type failures struct {
	all        int // for the backoff
	lasting    int // those that only a person can fix, and only a session can show fixed
	unprepared unprepared
	// limitedSince is when a usage limit first stopped the slot, with no answer from its model since.
	limitedSince time.Time
}

// count adds a failure, and reports whether it is a lasting one.
func (f *failures) count(cause error) (lasting bool) {
	f.all++
	checkable := errors.Is(cause, errTroubled) || trouble.CauseOf(cause) != "" && !errors.Is(cause, errAccount)
	if checkable || errors.Is(cause, errTransient) || card.IsTransient(cause) {
		return false
	}
	f.lasting++
	return true
}

// pause waits out a failure that is no card's fault. A run that is meant to end by itself fails instead, when only a
// person can fix the cause.
func (s *slot) pause(ctx context.Context, cause error) error {
	last, _ := work.Read(s.Slot) // which may be the very cause
	last.Journal(journal.Pause, "the slot paused: "+cause.Error())
	unexplained := s.raise(cause)
	lasting := s.failures.count(cause)
	if lasting && (s.Once || s.Drain) && s.failures.lasting >= maxLasting {
		return cause
	}
	if err := s.checkPatience(); err != nil {
		return err
	}
	s.show(session.Paused, text.Line(cause.Error()), unexplained)
	if lasting || trouble.CauseOf(cause) != "" || errors.Is(cause, errTroubled) {
		s.spend(timesheet.Person, last.Card)
	} else {
		s.spend(timesheet.Paused, last.Card)
	}
	s.console.say("Paused: %s", cause)
	until := time.Now().Add(s.backoff())
	s.console.discardInput()
	wasGone := s.cardGone()
	fixed := s.whenFixed()
	wake := func() bool {
		return s.StopRequested() || !wasGone && s.cardGone() || fixed() || s.refusedBudgetChanged() || s.checkPatience() != nil
	}
	entered := s.idle(ctx, "Trying again at "+until.Format("15:04:05")+".", until, wake)
	switch {
	case !entered && s.ConsumeStopRequest():
		return errQuit
	case entered && last.Card == 0:
		if err := s.begin(ctx, driver.Chat); err != nil {
			s.console.say("%s", err)
		}
	}
	return nil
}

func (s *slot) backoff() time.Duration {
	return min(max(card.Backoff(s.queue().Config.Cards, s.failures.all), tick), maxPause)
}

// pauseMachine pauses every slot that runs a session's agent until its usage limit resets. Where the client has not said
// when, it backs off. After a restart, that agent may not be the slot's.
func (s *slot) pauseMachine(last *work.Session, why string) error {
	s.failures.count(errTransient)
	if s.failures.limitedSince.IsZero() || !last.Answered.IsZero() {
		s.failures.limitedSince = time.Now()
	}
	agent := drivers.Of(last.Agent)
	limit := drivers.UsageLimit(agent, why, time.Now().Add(s.backoff()))
	meter, _ := s.Meter().Read() // without it, that stands
	for _, window := range []session.Limit{meter.FiveHour, meter.Weekly} {
		if window.Percent >= 99 && window.Resets.After(limit.Until) {
			limit.Until = window.Resets
			limit.Guessed = false
		}
	}
	slots := "the slots"
	if !drivers.IsDefault(last.Agent) || s.runsBesideOtherAgent() {
		slots += " that run " + agent.Profile().Name
	}
	last.Journal(journal.Pause, fmt.Sprintf("%s paused until %s for a usage limit: %s", slots, limit.Until.Format(time.DateTime), why))
	return usagelimit.Record(last.Agent, limit)
}

// runsBesideOtherAgent reports whether a running slot of the clone has another agent than this one.
func (s *slot) runsBesideOtherAgent() bool {
	return slices.ContainsFunc(session.All(s.State), func(other session.Slot) bool {
		status, err := other.Status().Read()
		return err == nil && !drivers.Wrote(s.driver, status.Agent) && other.Running()
	})
}

// pausedUntil says until when no session of the slot's may start, and why. why is empty when one may start now.
func (s *slot) pausedUntil() (until time.Time, why string, err error) {
	now := time.Now()
	if most := s.queue().Config.Budget.DailyCost; most > 0 {
		today, err := spending.Today(s.State)
		if err != nil || today >= most {
			midnight := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, time.Local)
			return midnight, fmt.Sprintf("today's budget of $%.2f (budget.daily_cost) is spent", most), err
		}
	}
	if limit, holds := usagelimit.At(s.kind(), now); holds {
		return limit.Until, "usage limit: " + strings.TrimSuffix(limit.Why, "."), nil
	}
	return now, "", nil
}

// waitOutLimits returns once a session on the slot's card may start, the card is gone, or the person presses Enter.
// It releases the card as soon as a slot of another agent can take it.
func (s *slot) waitOutLimits(ctx context.Context, held *work.Session) error {
	number := held.Card
	for {
		until, why, err := s.pausedUntil()
		if err != nil || why == "" || s.cardGone() {
			return err
		}
		if agent := s.findRelief(ctx, held); agent != "" {
			return s.releaseTo(ctx, held, agent)
		}
		line := fmt.Sprintf("Card #%d goes on at %s: %s.", number, until.Local().Format("Mon 15:04"), why)
		s.show(session.Paused, line, false)
		s.spend(timesheet.Paused, number)
		if s.idle(ctx, line, until, func() bool { return s.StopRequested() || s.cardGone() || s.findRelief(ctx, held) != "" }) {
			return nil
		}
		if ctx.Err() != nil || s.ConsumeStopRequest() {
			return errQuit
		}
	}
}
