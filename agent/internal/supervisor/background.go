package supervisor

import (
	"context"
	"log/slog"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/internal/lander"
	"github.com/slotkit/slotkit/agent/internal/rescue"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/awake"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/pr"
)

// tick is how often a busy slot checks, at the cost of a system call or two, whether anything has changed.
const tick = 200 * time.Millisecond

// pollDelay is the wait for the next tick, or for the next second once the clone has gone quiet.
func (s *slot) pollDelay() time.Duration {
	if time.Since(s.queue().Changed()) > 5*time.Second {
		return s.untilNext(time.Second)
	}
	return s.untilNext(tick)
}

// untilNext is the wait until the slot's age is a multiple of period, so that its loops wake together: waking up costs
// an idle slot more than what they then do.
func (s *slot) untilNext(period time.Duration) time.Duration {
	return period - time.Since(s.started)%period
}

// showLife bounds how much of the slot's time a kill leaves unbooked.
func (s *slot) showLife(ctx context.Context) {
	for clock.Sleep(ctx, s.untilNext(timesheet.Beat)) == nil {
		s.sheet.ShowLife(time.Now())
	}
}

// land lands pull requests, also while the slot's session runs.
func (s *slot) land(ctx context.Context) {
	schedule := lander.Schedule{Started: s.started}
	for {
		schedule.Poll(ctx, s.queue(), s.sayLanding)
		s.madePass.Store(true)
		if clock.Sleep(ctx, s.pollDelay()) != nil {
			return
		}
	}
}

func (s *slot) sayLanding(item pr.Item) {
	if item.Outcome != pr.Pending {
		s.console.say("%s", item)
	}
}

// watchClone announces asks, rescues the work of the clone's dead slots, and keeps the machine awake while there is work.
func (s *slot) watchClone(ctx context.Context) {
	var cache claimCache
	var sweeper rescue.Sweeper
	var caffeine awake.Assertion
	defer caffeine.Set(false)
	for clock.Sleep(ctx, s.untilNext(time.Second)) == nil {
		q := s.queue()
		claims := cache.claims(ctx, q)
		caffeine.Set(hasWork(s.rests.Load(), claims, pr.LastReport(s.State)))
		inbox.NoticeAnswers(s.State, claims)
		inbox.Notify(ctx, s.Slot, q.Config, claims, s.console.bell())
		inbox.NotifyOf(ctx, s.Slot, q.Config, cache.ofBase, s.console.bell())
		for _, err := range sweeper.Sweep(ctx, q, claims) {
			slog.Warn("cannot rescue a dead slot", "error", err.Error())
			s.console.say("Cannot yet rescue the work of %v", err)
		}
	}
}

// claimCache spares an idle slot a git process each second.
type claimCache struct {
	all     []card.Claim
	ofBase  []inbox.Ask
	changed time.Time // the queue's, when they were read
	read    time.Time
}

func (c *claimCache) claims(ctx context.Context, q *card.Queue) []card.Claim {
	changed := q.Changed()
	if changed.Equal(c.changed) && time.Since(c.read) <= 2*slowPolls*q.Pace() {
		return c.all
	}
	if all, err := q.Claims(ctx); err == nil { // the slot's own loop reports a failure
		*c = claimCache{all: all, changed: changed, read: time.Now()}
		c.ofBase, _ = inbox.ListOfBase(ctx, q) // the same
	}
	return c.all
}
