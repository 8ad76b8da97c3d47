// Package up opens slots in a terminal multiplexer as the queue calls for them.
package up

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	beat = 250 * time.Millisecond
	// startLimit is how long a slot may take to report in.
	startLimit = 30 * time.Second
	// A slot that is opened maxOpenings times within relapse keeps dying, and would be opened for ever.
	maxOpenings = 3
	relapse     = time.Minute
)

// Options says when another slot may open.
type Options struct {
	Max  int     // slots that run at once, those started by hand included
	Load float64 // per core
	Log  io.Writer
}

func lockPath(clone state.Dir) string { return clone.Path("up", "lock") }
func stopPath(clone state.Dir) string { return clone.Path("up", "stop") }

// opener is the process behind `mage up`.
type opener struct {
	Options
	q      *card.Queue
	mux    Multiplexer
	said   string
	opened map[int][]time.Time // lately, by slot

	wanted          bool // as of the last look at the queue
	looked, changed time.Time
}

// Run opens slots until ctx ends or Stop is called. The slots outlive it.
func Run(ctx context.Context, q *card.Queue, mux Multiplexer, o Options) error {
	lock, err := state.Try(lockPath(q.State))
	if errors.Is(err, state.ErrLocked) {
		return errors.New("`mage up` is already running in this clone: `mage status` shows its slots, and `mage up --stop` ends it")
	} else if err != nil {
		return err
	}
	defer lock.Release()
	_ = os.Remove(stopPath(q.State)) // a request to an earlier process
	u := &opener{Options: o, q: q, mux: mux, opened: map[int][]time.Time{}}
	u.say(fmt.Sprintf("Opening up to %s in %s as cards are ready. Ctrl-C leaves them running; `mage up --stop` lets each finish its card.", text.Count(o.Max, "slot"), mux))
	for !u.stopped() {
		if err := u.round(ctx); err != nil && ctx.Err() == nil {
			return err
		}
		if !rest(ctx) {
			return nil
		}
	}
	u.say("Stopped.")
	return nil
}

// Stop ends Run and asks every running slot to quit once its card is finished. It returns those slots.
func Stop(ctx context.Context, clone state.Dir) (asked []session.Slot, err error) {
	if err := state.WriteFile(stopPath(clone), nil, 0o600); err != nil {
		return nil, err
	}
	// A slot that Run is just opening shows only on a later pass.
	for more := true; more; {
		more = state.Held(lockPath(clone))
		for _, slot := range session.All(clone) {
			if !slot.Running() {
				continue
			}
			if err := slot.AskToStop(); err != nil {
				return asked, err
			}
			if !slices.Contains(asked, slot) {
				asked = append(asked, slot)
			}
		}
		if more && !rest(ctx) {
			return asked, ctx.Err()
		}
	}
	return asked, nil
}

func (u *opener) stopped() bool {
	_, err := os.Stat(stopPath(u.q.State))
	return err == nil
}

func (u *opener) say(line string) {
	if line != u.said && line != "" {
		u.said = line
		fmt.Fprintln(u.Log, text.Line(line))
	}
}

func rest(ctx context.Context) (goOn bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(beat):
		return true
	}
}

// round opens at most one slot.
func (u *opener) round(ctx context.Context) error {
	c := takeCensus(u.q.State)
	if !c.hasRoom(u.Max) {
		return nil
	}
	wanted, err := u.wants(ctx, c)
	switch {
	case card.IsTransient(err):
		u.say("Waiting: " + err.Error())
		return nil
	case err != nil:
		return err
	case !wanted:
		if len(c.running) == 0 {
			u.say("Waiting for a card.")
		}
		return nil
	}
	load, err := loadPerCore()
	if err != nil {
		return fmt.Errorf("cannot read the machine's load; start slots with `mage slot`: %w", err)
	}
	if !c.bears(load, u.Load) {
		u.say(fmt.Sprintf("A card is ready, but the load is not under %g per core (--load sets that).", u.Load))
		return nil
	}
	if u.stopped() {
		return nil
	}
	return u.open(ctx, session.Slot{N: c.next(), State: u.q.State})
}

// wants reports whether a new slot would have work. It asks the forge no more often than a waiting slot does.
func (u *opener) wants(ctx context.Context, c census) (bool, error) {
	if len(c.running) == 0 && len(c.abandoned) > 0 {
		return true, nil
	}
	changed := u.q.Changed()
	if changed.Equal(u.changed) && time.Since(u.looked) < u.q.Pace() {
		return u.wanted, nil
	}
	u.wanted, u.looked, u.changed = false, time.Now(), changed
	outlook, err := u.q.Look(ctx, u.q.Slot(c.next()), nil, 1)
	if u.wanted = len(outlook.Ready) > 0; err != nil || u.wanted || len(c.running) > 0 {
		return u.wanted, err
	}
	// Slots do the landing.
	claims, err := u.q.Claims(ctx)
	u.wanted = slices.ContainsFunc(claims, func(c card.Claim) bool { return c.State == card.HandedOff })
	return u.wanted, err
}

// open returns once the slot has reported in, so that the next census counts it.
func (u *opener) open(ctx context.Context, slot session.Slot) error {
	began := time.Now()
	lately := slices.DeleteFunc(u.opened[slot.N], func(at time.Time) bool { return began.Sub(at) > relapse })
	if len(lately) == maxOpenings {
		return fmt.Errorf("slot %d ended %d times within a minute: run `mage slot %[1]d` to see why", slot.N, maxOpenings)
	}
	u.opened[slot.N], u.looked = append(lately, began), time.Time{}
	script, err := writeLauncher(u.q.Main, slot)
	if err != nil {
		return err
	}
	defer os.Remove(script)
	if err := u.mux.open(ctx, fmt.Sprint("slot ", slot.N), script); err != nil {
		return err
	}
	for time.Since(began) < startLimit && rest(ctx) {
		if status, _ := slot.Status().Read(); status.Since.After(began) {
			u.say(fmt.Sprintf("%s Opened slot %d.", began.Format("15:04:05"), slot.N))
			return nil
		}
	}
	return fmt.Errorf("slot %d did not start in %s: see what its terminal says, or run `mage slot %[1]d`", slot.N, u.mux)
}
