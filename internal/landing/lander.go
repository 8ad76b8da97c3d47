// Package landing is the merge queue. A pass observes the base and the handed-off cards, has package planner decide the
// next step, carries that out, and observes again.
package landing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/state"
)

// slotPassLength is the time after which a slot's pass starts no further check, so that the next has its latest config.
const slotPassLength = time.Minute

// Checkout returns a clean worktree at a commit, ready for the gate.
type Checkout = func(ctx context.Context, commit string, log io.Writer) (*git.Repo, error)

// Lander lands handed-off pull requests. A kernel lock picks one lander in a clone, and a lease one clone.
type Lander struct {
	Checker
	Tell func(Item) // hears of each card whose standing changed
	// Message words the commit that lands a pull request.
	Message func(pull forge.Pull, card int, trailers []string) (subject, body string)
}

func lockPath(dir state.Dir) string { return dir.Path("land.lock") }

// Pass takes each handed-off card as far as it can go without waiting.
func (l Lander) Pass(ctx context.Context) (Report, error) {
	lock, err := state.Await(ctx, lockPath(l.Queue.State))
	if err != nil {
		return Report{}, err
	}
	defer lock.Release()
	if err := l.Queue.Shared.Sync(ctx); err != nil {
		return Report{}, err
	}
	p := l.newPass()
	p.thorough = true
	return p.run(ctx)
}

// PassIfDue makes a slot's pass. It does nothing while another lands, or unless there is a new hand-off, someone has
// touched a pull request in line, or the last pass is old or from before the slot started. It returns when to call again at
// the latest.
func (l Lander) PassIfDue(ctx context.Context, started time.Time) (time.Time, error) {
	lock, err := state.Try(lockPath(l.Queue.State))
	if errors.Is(err, state.ErrLocked) {
		return time.Now().Add(time.Second), nil
	} else if err != nil {
		return time.Time{}, err
	}
	defer lock.Release()
	p := l.newPass()
	p.thorough = p.last.At.Before(started)
	p.deadline = time.Now().Add(slotPassLength)
	line, err := Line(ctx, l.Queue)
	health, unread := basehealth.Read(ctx, l.Queue.Shared)
	paused, unknown := pause.Read(ctx, l.Queue.Shared)
	isDue := p.thorough || !time.Now().Before(p.last.Next)
	if err := errors.Join(err, unread, unknown); err != nil && !isDue { // a pass reports it for each card
		return p.last.Next, err
	}
	var watchAgain time.Time
	if paused == nil {
		p.touched, watchAgain, err = l.Queue.Touched(ctx, line)
		logging.Dropped(err, "list the forge's activity")
	}
	if !isDue && len(p.touched) == 0 && lineID(line, health, paused) == p.last.Line {
		return sooner(p.last.Next, watchAgain), nil
	}
	report, err := p.run(ctx)
	return sooner(report.Next, watchAgain), err
}

// sooner returns the earlier time. other may be zero, for none.
func sooner(at, other time.Time) time.Time {
	if !other.IsZero() && other.Before(at) {
		return other
	}
	return at
}

// Land makes passes for as long as anything moves on by itself, or just one, and returns where each card was left.
func (l Lander) Land(ctx context.Context, wait bool) ([]Item, error) {
	items := []Item{}
	for start := time.Now(); ; {
		report, err := l.Pass(ctx)
		items = append(slices.DeleteFunc(items, func(i Item) bool { return !i.Final() }), report.Items...)
		if err != nil || !wait || !slices.ContainsFunc(report.Items, Item.needsOnlyTime) || report.Has(Held) {
			return items, err
		}
		if err := clock.Sleep(ctx, min(time.Second+time.Since(start)/5, l.Queue.Pace())); err != nil {
			return items, err
		}
	}
}

// Busy reports whether a process of the clone is in the middle of a pass.
func Busy(dir state.Dir) bool { return state.Held(lockPath(dir)) }

// Line returns the handed-off cards as last fetched, in the order of their hand-off. Those that wait for their protected
// changes to be allowed are among them.
func Line(ctx context.Context, q *card.Queue) ([]card.Claim, error) {
	claims, err := q.Claims(ctx)
	return slices.DeleteFunc(claims, func(c card.Claim) bool { return !c.AwaitsLanding() }), err
}

// lineID changes whenever a hand-off joins or leaves the line or is allowed, and with the news of a red base or a pause.
func lineID(line []card.Claim, health basehealth.Record, paused *pause.Record) (id string) {
	if paused != nil {
		id = paused.String()
	}
	for _, c := range line {
		id += fmt.Sprintf("%d:%s:%s ", c.Card, c.Lease, c.State)
	}
	if health.Red != nil {
		id += fmt.Sprint("red until ", health.Red.Recheck.Unix())
	}
	return id
}
