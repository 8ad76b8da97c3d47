package landing

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/trouble"
)

// How many times the queue's pace goes by between two looks.
const (
	// personPace is for a line that only a person can move on.
	personPace = 20
	// behindPace is for a card that waits its turn, so that a long line costs few more requests than a short one.
	behindPace = 8
	// These are for a base on which nothing waits to land: a minute by default, and half an hour within a hosted forge's
	// budget of requests.
	idleAlonePace  = 12
	idlePace       = 4
	idleHostedPace = 120
)

// maxStale is how often in a row a pass starts again because another writer was first.
const maxStale = 20

// pass is one run of the lander, under its lock.
type pass struct {
	Lander
	thorough bool      // it looks at every card, however lately that was done
	deadline time.Time // zero for none
	touched  []int     // the cards that people have done something to since the last pass
	last     Report
	memory   memory
	// lostAtStart is memory.Lost as the pass found it.
	lostAtStart int

	// A round starts with a fetch. Looks of an earlier round are out of date.
	round int
	base  base
	trial trial
	pause *pause.Record // nil unless one stands

	turns   []*turn      // all that it has met, in the order of their hand-off
	line    []*turn      // those that are still in line, in the order of landing
	claims  []card.Claim // every card's
	ahead   int          // the card that holds the line, or 0
	stack   []layer
	history planner.History
}

func (l Lander) newPass() *pass {
	m := readMemory(l.Queue.State)
	return &pass{Lander: l, last: LastReport(l.Queue.State), memory: m, lostAtStart: m.Lost}
}

// next is what a pass does after an action.
type next int

const (
	planAgain  next = iota // with what it has observed
	fetchAgain             // since time has gone by, or the base has moved
	stop
)

func (p *pass) run(ctx context.Context) (Report, error) {
	due := time.Time{}
	for stale := 0; ; {
		then, err := p.playRound(ctx)
		if ctx.Err() != nil {
			logging.Dropped(p.Queue.DropLanding(context.WithoutCancel(ctx)), "give up the landing lease") // it then runs out
			return p.last, ctx.Err()
		}
		if errors.Is(err, git.ErrStale) && stale < maxStale {
			stale++
			git.Backoff(ctx, stale)
			continue
		}
		stale = 0
		if err != nil {
			due = time.Now().Add(p.retryPace(err))
			if err := p.failLine(ctx, err); err != nil {
				return p.last, err
			}
		}
		if then == stop || err != nil {
			return p.finish(ctx, due)
		}
		if !p.deadline.IsZero() && time.Now().After(p.deadline) && p.base.isCurrent {
			return p.finish(ctx, time.Now())
		}
	}
}

// playRound fetches, and then plans and acts until that is out of date. Its error is no single card's.
func (p *pass) playRound(ctx context.Context) (next, error) {
	p.round++
	if err := p.observeBase(ctx); err != nil {
		return stop, err
	}
	if p.pause != nil {
		return stop, p.pauseLine(ctx)
	}
	for {
		view, err := p.observe(ctx)
		if err != nil {
			return stop, err
		}
		action := planner.Plan(view)
		if err := p.reportStarvation(ctx, action); err != nil {
			return stop, err
		}
		p.withdrawOthers(ctx, action)
		p.describe(action)
		p.publish(false)
		then, err := p.act(ctx, action)
		if then == stop && err == nil {
			err = p.dropTrialUnlessRunning(ctx, view)
		}
		if then != planAgain || err != nil {
			return then, err
		}
	}
}

// failLine gives every card in line an error that is no single card's.
func (p *pass) failLine(ctx context.Context, cause error) error {
	logging.Dropped(cause, "make a landing pass")
	if err := p.readLine(ctx); err != nil {
		return err
	}
	for _, t := range p.line {
		t.fail(ctx, cause)
	}
	return nil
}

// retryPace is the wait after an error that is no single card's.
func (p *pass) retryPace(cause error) time.Duration {
	if errors.Is(cause, card.ErrLandingHeld) || len(p.line) == 0 {
		return idlePace * p.Queue.Pace()
	}
	return personPace * p.Queue.Pace()
}

// finish writes the report, and gives up the lease unless the line still needs it. due may be zero.
func (p *pass) finish(ctx context.Context, due time.Time) (report Report, err error) {
	q := p.Queue
	p.publish(true)
	if p.thorough { // a lander may have been killed just after a card's claim went
		logging.Dropped(q.TidyBranches(ctx), "delete the branches of merged cards")
	}
	report = p.report()
	var left []card.Claim
	for _, t := range p.turns {
		if !t.Final() {
			left = append(left, t.claim)
		}
	}
	report.Line = lineID(left, p.base.health, p.pause)
	report.Next = sooner(time.Now().Add(p.rest()), due)
	if !slices.ContainsFunc(report.Items, func(i Item) bool { return i.Wait == WaitTrouble }) {
		(&trouble.Witness{Dir: q.State, Slot: trouble.Landing}).Succeeded()
	}
	if p.ahead == 0 && !p.trial.isRunning && !slices.ContainsFunc(p.line, func(t *turn) bool { return t.leads }) {
		err = q.DropLanding(ctx)
	}
	return report, errors.Join(err, clearCITrouble(q.State, report), reportFile(q.State).Write(report))
}

// rest is how long the line can go without a look.
func (p *pass) rest() time.Duration {
	pace, hosted := p.Queue.Pace(), p.Queue.Forge.Info().Remote
	rest := idlePace * pace
	switch {
	case p.pause != nil: // the slots' polls fetch its end
		rest = idleHostedPace * pace
	case p.base.health.Red != nil && !hosted:
		rest = pace
	case p.base.health.Red != nil, p.trial.commit != "", p.memory.Unverified != nil:
	case slices.ContainsFunc(p.line, func(t *turn) bool { return !t.Final() }):
		rest = max(personPace*pace, p.watchedRest())
	case hosted:
		rest = idleHostedPace * pace
	case p.Queue.Shared.Remote == "":
		rest = idleAlonePace * pace
	}
	for _, t := range p.line {
		switch waited := time.Since(t.Since); {
		case t.isStill(forMerge) && t.leads: // the forge needs a moment after each merge of a batch
			rest = min(rest, pace, time.Second+waited)
		case t.Outcome == Pending, t.Outcome == Held && t.leads, t.isStill(forQuiet):
			rest = min(rest, pace)
		case t.Outcome == Held: // an error, which is retried with backoff
			rest = min(rest, pace+waited)
		}
	}
	return rest
}

// watchedRest is the rest that keeps a line which waits only for people to 30 requests an hour, or else 0. What they do shows
// sooner, in the forge's activity.
func (p *pass) watchedRest() time.Duration {
	const ofFetch, ofLook, perRequest = 3, 9, 2 * time.Minute
	if !p.Queue.Forge.Info().Remote || p.Queue.Config.Forge.Poll.Duration > 0 {
		return 0
	}
	requests := ofFetch
	for _, t := range p.line {
		switch {
		case t.Final():
		case t.Outcome != Person || t.SharesAsk():
			return 0
		default:
			requests += ofLook
		}
	}
	return time.Duration(requests) * perRequest
}

// report is the line as it stands now. A card that has been handed off again is there once.
func (p *pass) report() Report {
	report := Report{At: time.Now()}
	for _, t := range p.turns {
		report.Items = append(slices.DeleteFunc(report.Items, func(i Item) bool { return i.Card == t.Card }), t.Item)
	}
	return report
}

// publish shows the line in the middle of a pass, and keeps what the pass has learnt. Only at the end does it tell of
// cards that merely wait their turn.
func (p *pass) publish(atEnd bool) {
	place := 0
	for _, t := range p.line {
		t.Place = 0
		if !t.Final() && t.Outcome != Person {
			place++
			t.Place = place
		}
	}
	for _, t := range p.turns {
		changed := t.Outcome != t.told.Outcome || t.Why != t.told.Why
		if changed && t.Outcome != "" && (atEnd || t.settled || t.InBatch) {
			p.Tell(t.Item)
			t.told = t.Item
		}
	}
	logging.Dropped(memoryFile(p.Queue.State).Write(p.memory), "record the state of the merge queue")
	if !atEnd {
		logging.Dropped(reportFile(p.Queue.State).Write(p.report()), "record where landing stands")
	}
}
