package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/internal/rescue"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/planning"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/pr"
)

// await waits, at no model cost, until there is a card for this slot or the person asks for a plain session.
func (s *slot) await(ctx context.Context) (driver.Task, error) {
	s.console.discardInput()
	defer s.rests.Store(false)
	for {
		if err := s.reload(ctx, s.queue().Main); err != nil {
			return 0, err
		}
		q := s.queue()
		changed := q.Changed()
		if s.ConsumeStopRequest() {
			return 0, errQuit
		}
		if err := drivers.CheckBudget(s.driver, q.Config.Budget); err != nil {
			return 0, err
		}
		seen, err := s.poll(ctx)
		if err == nil && s.seeking == nil && s.Drain && !seen.outstanding { // another clone may have answered since the shared poll
			q.ExpirePoll()
			seen, err = s.poll(ctx)
		}
		if err != nil || s.seeking != nil {
			return driver.Work, err
		}
		if s.Drain && !seen.outstanding && seen.undecided != nil {
			return 0, seen.undecided
		}
		if seen.phase == session.Waiting && !seen.outstanding {
			s.failures = failures{}
			work.Witness(s.Slot).Succeeded()
		}
		if s.Drain && !seen.outstanding {
			s.console.say("%s%s", s.lastLine(seen), seen.news)
			return 0, errQuit
		}
		if err := s.checkPatience(); err != nil && seen.outstanding {
			return 0, err
		}
		s.rests.Store(!seen.outstanding)
		line := seen.line + seen.news
		s.show(seen.phase, line, false)
		s.spend(seen.activity(), 0)
		if s.idle(ctx, line, seen.until, func() bool { return !q.Changed().Equal(changed) || s.StopRequested() }) {
			return driver.Chat, nil
		}
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
}

// heldBy says what keeps ready cards from every slot, or "".
func heldBy(outlook card.Outlook) string {
	switch {
	case outlook.Pause != nil:
		return fmt.Sprintf("Claiming is %s: `%s resume` ends that.", outlook.Pause, invoked.Name())
	case outlook.AwaitBase > 0:
		return fmt.Sprintf("The base is red, which holds back %s: `%s asks` says why.", text.Count(outlook.AwaitBase, "ready card"), invoked.Name())
	}
	return ""
}

func (s *slot) lastLine(seen forecast) string {
	if seen.heldBy != "" {
		return seen.heldBy
	}
	if s.Plan {
		return fmt.Sprintf("No ready card lacks a plan. `%s asks` lists the plans that wait, and `%[1]s plan approve N...` approves them.", invoked.Name())
	}
	if seen.landingIsPaused {
		return "Nothing" + s.narrowing() + " is ready."
	}
	return "Nothing" + s.narrowing() + " is ready or waiting to land."
}

// narrowing names the labels that the slot is kept to, so that a mistyped one shows.
func (s *slot) narrowing() string {
	if s.Label == "" {
		return ""
	}
	return " labelled " + text.Line(strings.Join(s.queue().Only, " and "))
}

// idle shows a status line until a time, or until wake says so. It reports whether the person pressed Enter.
func (s *slot) idle(ctx context.Context, line string, until time.Time, wake func() bool) (entered bool) {
	listens := !s.Headless && s.console.interactive
	if listens {
		line += " Enter opens a plain session; Ctrl-C quits."
	}
	s.console.status(line)
	until = until.Round(0) // by the wall clock, which goes on while a laptop sleeps
	for !entered && ctx.Err() == nil && time.Now().Before(until) && !wake() {
		wait := min(s.pollDelay(), time.Until(until))
		if listens {
			_, entered, _ = s.console.readLine(wait) // a closed input only waits
		} else {
			_ = clock.Sleep(ctx, wait) // the loop checks ctx
		}
	}
	return entered
}

// forecast is what a waiting slot has seen.
type forecast struct {
	phase       session.Phase
	line, news  string
	until       time.Time // when to poll again at the latest
	outstanding bool      // something will become ready, or land, with no person's help
	heldBy      string    // what keeps ready cards from every slot
	undecided   error     // why it is not known whether a card is ready

	landingIsPaused bool
}

func (f *forecast) activity() timesheet.Activity {
	if f.phase == session.Paused || f.heldBy != "" {
		return timesheet.Paused
	}
	return timesheet.Idle
}

func (f *forecast) expect(at time.Time) {
	f.outstanding = true
	if at.Before(f.until) {
		f.until = at
	}
}

// poll sets s.seeking when there is a card that no other slot of the clone is about to claim.
func (s *slot) poll(ctx context.Context) (forecast, error) {
	q := s.queue()
	f := forecast{phase: session.Waiting, line: "Waiting for a card" + s.narrowing() + ".", until: time.Now().Add(q.Pace())}
	if q.Shared.Remote == "" && q.Config.Forge.Poll.Duration == 0 { // every change to a card is announced
		f.until = f.until.Add(q.Pace())
	}
	pausedUntil, why, err := s.pausedUntil()
	if err != nil {
		return f, err
	}
	// A card leaves landing and becomes ready in one step, so landing is read first.
	if err := s.expectOthers(ctx, &f); err != nil {
		return f, err
	}
	turn, err := state.Await(ctx, q.State.Path("seek.lock"))
	if err != nil {
		return f, err
	}
	defer turn.Release()
	seekers := countSeekers(q.State)
	outlook, err := s.findReady(ctx, seekers+1, &f)
	if err == nil && !s.Plan { // which looks at only some of the cards
		logging.Dropped(trackTrust(s.State, outlook), "record a trouble", "slot", s.N)
	}
	f.undecided = outlook.Undecided
	f.news += passedOver(outlook)
	f.heldBy = heldBy(outlook)
	f.line = cmp.Or(f.heldBy, f.line)
	switch {
	case err != nil:
	case why != "":
		f.phase = session.Paused
		f.line = fmt.Sprintf("Paused until %s: %s.", pausedUntil.Local().Format("Mon 15:04"), why)
		if len(outlook.Ready) > 0 || !outlook.Next.IsZero() {
			f.expect(pausedUntil)
		}
	case len(outlook.Ready) > seekers:
		err = s.startSeeking(ctx, outlook.Ready)
	case len(outlook.Ready) > 0:
		f.expect(time.Now().Add(time.Second))
	case !outlook.Next.IsZero():
		f.expect(outlook.Next)
		f.news += fmt.Sprintf(" The next attempt is at %s.", outlook.Next.Local().Format("15:04:05"))
	}
	return f, err
}

// findReady finds up to most cards that this slot could claim, and whose work is in no other worktree.
func (s *slot) findReady(ctx context.Context, most int, f *forecast) (card.Outlook, error) {
	q := s.queue()
	skip, err := s.unwanted(ctx)
	if err != nil {
		return card.Outlook{}, err
	}
	outlook, err := q.Look(ctx, q.Slot(s.N), skip, most)
	if err == nil && outlook.Holds { // the push of a hook that was killed, which only a later fetch shows
		err = rescue.ReleaseUnrecorded(ctx, q, q.Slot(s.N), lifecycle.HookKilled)
		f.expect(time.Now().Add(tick))
	}
	if err != nil || len(outlook.Ready) == 0 {
		return outlook, err
	}
	occupied, err := work.FindOccupied(ctx, q.Workspace, s.N, work.ConfiguredTree(q.Workspace, s.N).Dir)
	at := slices.IndexFunc(outlook.Ready, func(number int) bool { return occupied[number] != "" })
	if err != nil || at < 0 {
		return outlook, err
	}
	dir := occupied[outlook.Ready[at]]
	f.news += fmt.Sprintf(" #%d is ready, but still checked out in %s.", outlook.Ready[at], text.Line(dir))
	if s.isSlotWorktree(dir) { // which is about to be vacated, unlike a person's
		f.expect(time.Now().Add(time.Second))
	}
	return q.Look(ctx, q.Slot(s.N), slices.Concat(skip, occupied.Cards()), most)
}

// unwanted lists the cards that this slot leaves alone.
func (s *slot) unwanted(ctx context.Context) ([]int, error) {
	if !s.Plan {
		return s.skip, nil
	}
	planned, err := planning.Planned(ctx, s.queue())
	return slices.Concat(s.skip, planned), err
}

func (s *slot) isSlotWorktree(dir string) bool {
	return slices.ContainsFunc(session.All(s.State), func(other session.Slot) bool {
		last, _ := work.Read(other) // without a record, it is the configured one
		return last.Tree(s.queue().Workspace).Dir == dir
	})
}

// expectOthers adds the cards that wait to land, and those of dead slots, which are about to be released, and those of
// another agent's slots, which may be.
func (s *slot) expectOthers(ctx context.Context, f *forecast) (err error) {
	if s.Plan {
		return nil
	}
	q := s.queue()
	hasPassed := s.madePass.Load()
	report := pr.LastReport(q.State)
	var claims []card.Claim
	if s.Drain {
		claims, err = q.Claims(ctx)
	}
	inBatch := slices.DeleteFunc(slices.Clone(report.Items), func(item pr.Item) bool { return !item.InBatch })
	for _, item := range slices.Concat(inBatch, report.Items) {
		// landing.json can be stale. With --drain, check the claims so that the exit message is right.
		if !item.Final() && (!s.Drain || slices.ContainsFunc(claims, func(c card.Claim) bool { return c.Card == item.Card })) {
			f.news = " " + item.String() + "."
			f.landingIsPaused = item.IsPaused()
			break
		}
	}
	if len(s.skip) > 0 {
		f.news += fmt.Sprintf(" It leaves %s, which you released, to other slots.", forge.Numbers(s.skip, ", "))
	}
	if !s.Drain {
		return nil
	}
	// The first pass fetches what waits. In any pass, a card's claim goes before its issue and its branches are tidied.
	if !hasPassed || pr.Busy(q.State) {
		f.expect(time.Now().Add(tick))
	}
	if slices.ContainsFunc(claims, func(c card.Claim) bool { return s.willLand(c, report) || s.willBeRescued(c) }) {
		f.expect(time.Now().Add(time.Second))
	}
	if at := slices.IndexFunc(claims, func(c card.Claim) bool { return s.mayRelieve(ctx, c) }); at >= 0 {
		f.expect(f.until)
		f.news += fmt.Sprintf(" It takes over #%d if that card's agent meets a usage limit.", claims[at].Card)
	}
	return err
}

// willLand reports whether a card is handed off, and not known to wait for a person.
func (s *slot) willLand(c card.Claim, report pr.Report) bool {
	stale := report.At.Before(c.Since) || report.At.Before(s.started)
	return c.State == card.HandedOff && (report.Of(c.Card).Outcome != pr.Person || stale)
}

// willBeRescued reports whether a dead slot of this clone holds a card that no person has kept there.
func (s *slot) willBeRescued(c card.Claim) bool {
	owner := session.Slot{N: c.Owner.Slot, State: s.State}
	if c.State != card.Working || c.Owner != s.queue().Slot(owner.N) || owner.N == 0 || owner.Running() {
		return false
	}
	record, _ := owner.Record().Read() // a damaged one keeps no card
	return !record.Kept
}
