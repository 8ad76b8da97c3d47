// Package up opens slots in a terminal multiplexer as cards become ready.
package up

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	pollInterval = 250 * time.Millisecond
	// startTimeout is how long a new slot may take to write its status.
	startTimeout = 30 * time.Second
	// A slot that is opened maxOpenings times within crashWindow is in a crash loop, and is not opened again.
	maxOpenings = 3
	crashWindow = time.Minute
)

// Options says when another slot may open.
type Options struct {
	Max  int     // slots that run at once, those started by hand included
	Load float64 // per core
	Log  io.Writer
	// Agents is the kind of agent that new slots run, or several that commas part. With none, slots follow agent.kind.
	Agents string
}

func lockPath(clone state.Dir) string { return clone.Path("up", "lock") }
func stopPath(clone state.Dir) string { return clone.Path("up", "stop") }

// opener is the process behind `mage up`.
type opener struct {
	Options
	q        *card.Queue
	mux      Multiplexer
	lastLine string
	opened   map[int][]time.Time // recent start times, by slot

	foundWork         bool // the last poll of the queue found work
	polledAt, changed time.Time
}

// Run opens slots until ctx ends or Stop is called. The slots outlive it.
func Run(ctx context.Context, q *card.Queue, mux Multiplexer, o Options) error {
	u := &opener{Options: o, q: q, mux: mux, opened: map[int][]time.Time{}}
	for _, kind := range u.kinds() {
		if _, err := drivers.Named(kind); err != nil {
			return err
		}
	}
	lock, err := state.Try(lockPath(q.State))
	if errors.Is(err, state.ErrLocked) {
		return fmt.Errorf("`%s up` is already running in this clone: `%[1]s status` shows its slots, and `%[1]s up --stop` ends it", invoked.Name())
	} else if err != nil {
		return err
	}
	defer lock.Release()
	// A stop request that is already there was meant for an earlier process.
	if err := os.Remove(stopPath(q.State)); !errors.Is(err, fs.ErrNotExist) {
		logging.Dropped(err, "remove the old stop request")
	}
	u.logOnce(fmt.Sprintf("Opening up to %s in %s as cards are ready. Ctrl-C leaves them running; `%s up --stop` lets each finish its card.",
		text.Count(o.Max, "slot"), mux, invoked.Name()))
	for !u.stopRequested() {
		if err := u.round(ctx); err != nil && ctx.Err() == nil {
			return err
		}
		if clock.Sleep(ctx, pollInterval) != nil {
			return nil //nolint:nilerr // Ctrl-C is a normal way to end
		}
	}
	u.logOnce("Stopped.")
	return nil
}

// Stop ends Run and asks every running slot to quit once its card is finished. It returns those slots.
func Stop(ctx context.Context, clone state.Dir) (asked []session.Slot, err error) {
	if err := state.WriteFile(stopPath(clone), nil, 0o600); err != nil {
		return nil, err
	}
	// Repeat until Run has exited, since a slot that it is still opening appears only on a later pass.
	for more := true; more; {
		more = state.Held(lockPath(clone))
		for _, slot := range session.All(clone) {
			if !slot.Running() {
				continue
			}
			if err := slot.RequestStop(); err != nil {
				return asked, err
			}
			if !slices.Contains(asked, slot) {
				asked = append(asked, slot)
			}
		}
		if more && clock.Sleep(ctx, pollInterval) != nil {
			return asked, ctx.Err()
		}
	}
	return asked, nil
}

func (u *opener) stopRequested() bool {
	_, err := os.Stat(stopPath(u.q.State))
	return err == nil
}

func (u *opener) logOnce(line string) {
	if line != u.lastLine && line != "" {
		u.lastLine = line
		fmt.Fprintln(u.Log, text.Line(line))
	}
}

// round opens at most one slot.
func (u *opener) round(ctx context.Context) error {
	c := takeCensus(u.q.State)
	if !c.hasRoom(u.Max, u.kinds()) {
		return nil
	}
	wanted, err := u.hasWork(ctx, c)
	switch {
	case card.IsTransient(err):
		u.logOnce("Waiting: " + err.Error())
		return nil
	case err != nil:
		return err
	case !wanted:
		if len(c.running) == 0 {
			u.logOnce("Waiting for a card.")
		}
		return nil
	}
	load, err := loadPerCore()
	if err != nil {
		return fmt.Errorf("cannot read the machine's load; start slots with `%s slot`: %w", invoked.Name(), err)
	}
	if !c.loadAllows(load, u.Load) {
		u.logOnce(fmt.Sprintf("A card is ready, but the load is not under %g per core (--load sets that).", u.Load))
		return nil
	}
	if u.stopRequested() {
		return nil
	}
	slot := session.Slot{N: c.next(), State: u.q.State}
	kind := ""
	if u.Agents != "" {
		rec, _ := slot.Record().Read() // the slot sets a damaged one aside
		kind = c.kindFor(rec, u.kinds())
	}
	return u.open(ctx, slot, kind)
}

// hasWork reports whether a new slot would have work. It polls the forge no more often than a waiting slot does.
func (u *opener) hasWork(ctx context.Context, c census) (bool, error) {
	if len(c.running) == 0 && len(c.abandoned) > 0 {
		return true, nil
	}
	changed := u.q.Changed()
	if changed.Equal(u.changed) && time.Since(u.polledAt) < u.q.Pace() {
		return u.foundWork, nil
	}
	u.foundWork = false
	u.polledAt = time.Now()
	u.changed = changed
	outlook, err := u.q.Look(ctx, u.q.Slot(c.next()), nil, 1)
	u.foundWork = len(outlook.Ready) > 0
	if err != nil || u.foundWork || len(c.running) > 0 {
		return u.foundWork, err
	}
	// A handed-off card is work too, since slots do the landing.
	if standing, err := pause.Read(ctx, u.q.Shared); standing != nil || err != nil {
		return false, err
	}
	claims, err := u.q.Claims(ctx)
	u.foundWork = slices.ContainsFunc(claims, func(c card.Claim) bool { return c.State == card.HandedOff })
	return u.foundWork, err
}

// open starts a slot and waits until it has written its status, so that the next census counts it. kind may be "".
func (u *opener) open(ctx context.Context, slot session.Slot, kind string) error {
	byHand := invoked.Name() + " " + slotArguments(slot.N, kind)
	began := time.Now()
	recent := slices.DeleteFunc(u.opened[slot.N], func(at time.Time) bool { return began.Sub(at) > crashWindow })
	if len(recent) == maxOpenings {
		return fmt.Errorf("slot %d ended %d times within a minute: run `%s` to see why", slot.N, maxOpenings, byHand)
	}
	u.opened[slot.N] = append(recent, began)
	u.polledAt = time.Time{}
	script, err := writeLauncher(u.q.Main, slot, kind)
	if err != nil {
		return err
	}
	defer os.Remove(script)
	if err := u.mux.open(ctx, fmt.Sprint("slot ", slot.N), u.q.Main, script); err != nil {
		return err
	}
	for time.Since(began) < startTimeout && clock.Sleep(ctx, pollInterval) == nil {
		if status, _ := slot.Status().Read(); status.Since.After(began) {
			u.logOnce(fmt.Sprintf("%s Opened slot %d.", began.Format("15:04:05"), slot.N))
			return nil
		}
	}
	return fmt.Errorf("slot %d did not start in %s: see what its terminal says, or run `%s`", slot.N, u.mux, byHand)
}
