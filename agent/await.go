package agent

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/pr"
)

// beat is how often a slot checks, at the cost of a system call or two, whether it should look again.
const beat = 200 * time.Millisecond

// pulse is the wait for the next beat, or for the next second once the clone has gone quiet.
func (s *slot) pulse() time.Duration {
	if time.Since(s.queue().Changed()) > 5*time.Second {
		return s.untilNext(time.Second)
	}
	return s.untilNext(beat)
}

// untilNext is the wait until the slot's age is a multiple of period. So its loops wake together: waking up costs an
// idle slot more than what they then do.
func (s *slot) untilNext(period time.Duration) time.Duration {
	return period - time.Since(s.started)%period
}

// await waits, at no model cost, until there is a card for this slot or the person asks for a plain session.
func (s *slot) await(ctx context.Context) (plain bool, err error) {
	s.console.discardInput()
	for {
		if err := s.reload(ctx, s.queue().Main); err != nil {
			return false, err
		}
		q := s.queue()
		changed := q.Changed()
		if s.AskedToStop() {
			return false, errQuit
		}
		view, err := s.look(ctx)
		if err != nil || s.seeking != nil {
			return false, err
		}
		if view.phase == session.Waiting && !view.outstanding {
			s.troubles = 0
		}
		if s.Drain && !view.outstanding {
			s.console.say("Nothing is ready or waiting to land.%s", view.news)
			return false, errQuit
		}
		s.enter(view.phase, view.line+view.news, false)
		if s.rest(ctx, view.line+view.news, view.until, func() bool { return !q.Changed().Equal(changed) || s.StopAsked() }) {
			return true, nil
		}
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
	}
}

// rest shows a status line until a time, or until wake says so. It reports whether the person pressed Enter.
func (s *slot) rest(ctx context.Context, line string, until time.Time, wake func() bool) (entered bool) {
	listens := !s.Headless && s.console.interactive
	if listens {
		line += " Enter opens a plain session; Ctrl-C quits."
	}
	s.console.status(line)
	for until = until.Round(0); ctx.Err() == nil && time.Now().Before(until) && !wake(); { // by the wall clock, which goes on while a laptop sleeps
		if wait := min(s.pulse(), time.Until(until)); !listens {
			_ = clock.Sleep(ctx, wait)
		} else if _, entered, _ = s.console.line(wait); entered {
			return true
		}
	}
	return false
}

// prospect is what a waiting slot has seen.
type prospect struct {
	phase       session.Phase
	line, news  string
	until       time.Time // when to look again at the latest
	outstanding bool      // something will become ready, or land, with no person's help
}

func (p *prospect) expect(at time.Time) {
	if p.outstanding = true; at.Before(p.until) {
		p.until = at
	}
}

// look sets s.seeking when there is a card that no other slot of the clone is about to claim.
func (s *slot) look(ctx context.Context) (p prospect, err error) {
	q := s.queue()
	p = prospect{phase: session.Waiting, line: "Waiting for a card.", until: time.Now().Add(q.Pace())}
	if q.Shared.Remote == "" && q.Config.Forge.Poll.Duration == 0 { // every change to a card is announced
		p.until = p.until.Add(q.Pace())
	}
	why, until, err := s.embargo()
	if err != nil {
		return p, err
	}
	// A card leaves the line and becomes ready in one step, so the line is read first.
	if err := s.expectOthers(ctx, &p); err != nil {
		return p, err
	}
	turn, err := state.Await(ctx, q.State.Path("seek.lock"))
	if err != nil {
		return p, err
	}
	defer turn.Release()
	seekers := 0
	for _, other := range session.All(q.State) {
		if state.Held(other.Path("seek.lock")) {
			seekers++
		}
	}
	outlook, err := q.Look(ctx, q.Slot(s.N), s.skip, seekers+1)
	if err == nil && outlook.Holds { // the push of a hook that was killed, which only a later fetch shows
		err = Held{Slot: s.Slot}.releaseAll(ctx, q, hookKilled, false)
		p.expect(time.Now().Add(beat))
	}
	if err == nil && len(outlook.Ready) > 0 {
		outlook, err = s.lookPastOccupied(ctx, outlook, seekers+1, &p)
	}
	switch {
	case err != nil:
	case why != "":
		if p.phase, p.line = session.Paused, fmt.Sprintf("Paused until %s: %s.", until.Local().Format("Mon 15:04"), why); len(outlook.Ready) > 0 || !outlook.Next.IsZero() {
			p.expect(until)
		}
	case len(outlook.Ready) > seekers:
		s.seeking, err = state.Try(s.Path("seek.lock"))
	case len(outlook.Ready) > 0:
		p.expect(time.Now().Add(time.Second))
	case !outlook.Next.IsZero():
		p.expect(outlook.Next)
		p.news += fmt.Sprintf(" The next attempt is at %s.", outlook.Next.Local().Format("15:04:05"))
	}
	return p, err
}

func (s *slot) lookPastOccupied(ctx context.Context, first card.Outlook, most int, p *prospect) (card.Outlook, error) {
	q := s.queue()
	busy, err := occupied(ctx, q.Workspace, s.Slot)
	at := slices.IndexFunc(first.Ready, func(number int) bool { return busy[number] != "" })
	if err != nil || at < 0 {
		return first, err
	}
	number := first.Ready[at]
	p.news += fmt.Sprintf(" #%d is ready, but still checked out in %s.", number, text.Line(busy[number]))
	if slices.ContainsFunc(session.All(q.State), func(other session.Slot) bool { return treeOf(q.Workspace, other).Dir == busy[number] }) {
		p.expect(time.Now().Add(time.Second))
	}
	return q.Look(ctx, q.Slot(s.N), slices.Concat(s.skip, busy.cards()), most)
}

// expectOthers adds the cards that wait to land, and those of dead slots, which are about to be released.
func (s *slot) expectOthers(ctx context.Context, p *prospect) (err error) {
	q := s.queue()
	report := pr.LastReport(q.State)
	var claims []card.Claim
	if s.Drain {
		claims, err = q.Claims(ctx)
	}
	for _, item := range report.Items {
		// The report lags behind the claims, and a slot's last words must not.
		if !item.Final() && (!s.Drain || slices.ContainsFunc(claims, func(c card.Claim) bool { return c.Card == item.Card })) {
			p.news = " " + item.String() + "."
			break
		}
	}
	if len(s.skip) > 0 {
		p.news += fmt.Sprintf(" It leaves %s, which you released, to other slots.", forge.Numbers(s.skip, ", "))
	}
	if !s.Drain {
		return nil
	}
	if pr.Busy(q.State) { // a card's claim goes before its issue and its branches are tidied
		p.expect(time.Now().Add(beat))
	}
	for _, c := range claims {
		owner := session.Slot{N: c.Owner.Slot, State: q.State}
		switch {
		case c.State == card.HandedOff && (report.Of(c.Card).Outcome != pr.Person || report.At.Before(c.Since) || report.At.Before(s.started)):
			p.expect(time.Now().Add(time.Second))
		case c.State == card.Working && c.Owner == q.Slot(owner.N) && owner.N != 0 && !owner.Running():
			if rec, _ := owner.Record().Read(); !rec.Kept {
				p.expect(time.Now().Add(time.Second))
			}
		}
	}
	return err
}

func (s *slot) stopSeeking() {
	if s.seeking != nil {
		s.seeking.Release()
		s.seeking = nil
	}
}
