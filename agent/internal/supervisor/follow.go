package supervisor

import (
	"errors"
	"io/fs"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/work"
)

// follower reads from a session's transcript what its client fires no hook for.
type follower struct {
	slot    *slot
	path    string
	next    func() (driver.Progress, error)
	metered driver.Progress // as last written
	failure driver.Failure  // that is yet to be recorded
}

// catchUp records what the transcript has gained. What fails is retried at the next call.
func (f *follower) catchUp(live *work.Session) {
	client, ok := f.slot.driver.(driver.Follower)
	if !ok || live.Transcript == "" {
		return
	}
	if live.Transcript != f.path { // as after a person has cleared the context
		*f = follower{slot: f.slot, path: live.Transcript, next: client.Follow(live.Transcript, live.Started)}
	}
	progress, err := f.next()
	if !errors.Is(err, fs.ErrNotExist) {
		logging.Dropped(err, "read the session's transcript", "slot", f.slot.N)
	}
	if progress.Failure != (driver.Failure{}) {
		f.failure = progress.Failure
		progress.Failure = driver.Failure{}
	}
	if progress != f.metered && f.meter(live, progress) == nil { // first, since the slot's pause goes by its limits
		f.metered = progress
	}
	if f.failure != (driver.Failure{}) && f.recordFailure(live) == nil {
		f.failure = driver.Failure{}
	}
}

// finish reads the rest once the client has ended. A short session may have named its transcript since the last tick.
func (f *follower) finish(live *work.Session) {
	if _, follows := f.slot.driver.(driver.Follower); !follows {
		return
	}
	if record, err := f.slot.Record().Read(); err == nil && record.Launch == live.Launch {
		live.Record = record
	}
	f.catchUp(live)
}

func (f *follower) meter(live *work.Session, progress driver.Progress) error {
	return f.slot.Meter().Update(func(m *session.Meter) error {
		if m.Tokens == nil {
			m.Tokens = map[string]int64{}
		}
		m.Tokens[live.SessionID+" "+live.Launch] = progress.Tokens
		m.FiveHour = session.Limit(progress.Short)
		m.Weekly = session.Limit(progress.Long)
		return nil
	})
}

func (f *follower) recordFailure(live *work.Session) error {
	if _, err := live.Apply(lifecycle.TurnFailed{Failure: f.failure}); err != nil {
		return err
	}
	err := attention.Observe(f.slot.Slot, live.Record, driver.Event{Kind: driver.TurnFailed, Failure: f.failure}, time.Now())
	logging.Dropped(err, "record the session's attention", "slot", f.slot.N)
	return nil
}
