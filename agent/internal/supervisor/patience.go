package supervisor

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/usagelimit"
	"github.com/slotkit/slotkit/internal/work"
)

// enforcePatience times out the asks of a live session, until ctx ends. It runs beside the watch, since a look at the
// queue may wait for the network.
func (s *slot) enforcePatience(ctx context.Context) {
	var queue queueWatch
	for {
		patience := s.queue().Config.Agent.Patience.Duration
		if patience == 0 || clock.Sleep(ctx, max(tick, min(time.Second, patience/4))) != nil {
			return
		}
		err := inbox.TimeOut(s.Slot, patience, func() bool { return s.Drain || s.StopRequested() || queue.hasWork(ctx, s) })
		logging.Dropped(err, "time out the session's asks", "slot", s.N)
	}
}

// queueWatch spares the queue a look each second, all through a night in which nothing else is ready.
type queueWatch struct {
	changed time.Time // the queue's, at the last look
	due     time.Time
}

// hasWork reports whether a card is ready that no other slot of the clone is about to take.
func (w *queueWatch) hasWork(ctx context.Context, s *slot) bool {
	q := s.queue()
	changed := q.Changed()
	if changed.Equal(w.changed) && time.Now().Before(w.due) {
		return false
	}
	*w = queueWatch{changed: changed, due: time.Now().Add(q.Pace())}
	if _, paused, _ := s.pausedUntil(); paused != "" {
		return false
	}
	available := countAvailable(s.State)
	outlook, err := q.Look(ctx, q.Slot(s.N), s.skip, available+1)
	logging.Dropped(err, "look for another card", "slot", s.N)
	if err == nil && len(outlook.Ready) > 0 && len(outlook.Ready) <= available { // which is about to change
		w.due = time.Now().Add(time.Second)
	}
	return len(outlook.Ready) > available
}

// countAvailable counts the clone's slots that wait for a card, or are about to claim one.
func countAvailable(clone state.Dir) (available int) {
	for _, slot := range session.All(clone) {
		status, _ := slot.Status().Read()                     // without it, the slot counts as busy
		_, limited := usagelimit.At(status.Agent, time.Now()) // which it shows only after its next poll
		if state.Held(work.SeekLock(slot)) || status.Phase == session.Waiting && !limited && slot.Running() {
			available++
		}
	}
	return available
}
