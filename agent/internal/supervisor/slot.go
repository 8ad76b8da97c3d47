// Package supervisor is the process behind `mage slot`. It waits for a card, launches a session, watches it, and acts
// on how it ended.
package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slotkit/slotkit/agent/internal/lander"
	"github.com/slotkit/slotkit/agent/internal/rescue"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/delegate"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

// leaveTimeout bounds the network calls of a slot that was told to quit.
const leaveTimeout = 30 * time.Second

// Options is agent.Options.
type Options struct {
	Number   int
	Once     bool
	Drain    bool
	Headless bool
	Plan     bool
	Label    string
	Agent    string
	In       *os.File
	Out, Log io.Writer
}

// errQuit ends the loop in good order.
var errQuit = errors.New("quit")

// slot is a running slot.
type slot struct {
	session.Slot
	Options
	driver     driver.Driver
	console    *console
	cards      atomic.Pointer[card.Queue] // replaced when slotkit.toml changes
	configTime time.Time                  // that file's
	base       string
	started    time.Time
	sheet      timesheet.Keeper
	offer      delegate.Offer

	rests atomic.Bool // it has no card, and expects none
	// madePass is set once the slot has made its first landing pass, or found another slot in one.
	madePass atomic.Bool

	sawFullDisk bool // since it was last recorded
	failures    failures
	finished    int              // cards that have left this slot
	skip        []int            // cards that the person released here
	labelled    map[int]labelled // the cards of limited slots
	seeking     *search          // from seeing a ready card until the session has claimed one
}

func (s *slot) queue() *card.Queue { return s.cards.Load() }

func (s *slot) kind() string { return s.driver.Profile().Kind }

func (s *slot) setup() driver.Setup { return drivers.Setup(s.driver, s.queue().Workspace, s.Path()) }

// Run runs a slot until it is told to quit or ctx ends.
func Run(ctx context.Context, ws *workspace.Workspace, d driver.Driver, o Options) (err error) {
	if ws.Linked() {
		return fmt.Errorf("a slot starts in the main checkout, and this is a worktree: run `%s slot` in %s", invoked.Name(), ws.Main)
	}
	if err := drivers.CheckBudget(d, ws.Config.Budget); err != nil {
		return err
	}
	place, lock, err := takeNumber(ws.State, o.Number)
	if err != nil {
		return err
	}
	defer lock.Release()
	o.Drain = o.Drain || o.Plan
	s := &slot{Slot: place, Options: o, driver: d, started: time.Now(), console: newConsole(o.In, o.Log, d.Profile().ResetTerminal)}
	s.labelled = map[int]labelled{}
	s.sheet = timesheet.Keeper{Clone: s.State, Slot: s.N}
	timesheet.NoticeDeath(s.State, s.N, time.Now())
	s.spend(timesheet.Idle, 0)
	defer func() { s.sheet.Close(err, time.Now()) }()
	s.console.say("slotkit slot %d", s.N)
	defer s.console.clear()
	background, stop := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer stop()
	tasks.Go(func() { s.showLife(background) })
	tasks.Go(func() { s.reportToHerdr(background) })
	if err = s.start(ctx, ws); err == nil {
		tasks.Go(func() { s.watchTroubles(ctx, background) })
		err = s.installOnceThereIsRoom(ctx)
	}
	if err != nil {
		if ctx.Err() != nil || errors.Is(err, errQuit) {
			return nil
		}
		return err
	}
	if !s.Plan {
		tasks.Go(func() { s.land(background) })
	}
	tasks.Go(func() { s.keepLease(background) })
	tasks.Go(func() { s.watchClone(background) })
	err = s.loop(ctx)
	stop()
	tasks.Wait()
	err = errors.Join(err, s.leave(ctx))
	slog.Info("slot quit", "slot", s.N, "interrupted", ctx.Err() != nil, "error", fmt.Sprint(err))
	return err
}

func takeNumber(clone state.Dir, wanted int) (session.Slot, *state.Lock, error) {
	for n := max(wanted, 1); n <= session.Max; n++ {
		place := session.Slot{N: n, State: clone}
		lock, err := place.Lock()
		if !errors.Is(err, state.ErrLocked) {
			return place, lock, err
		}
		if wanted != 0 {
			status, _ := place.Status().Read() // it only adds the pid
			return place, nil, fmt.Errorf("slot %d is already running, as process %d: `%s slot` takes the lowest free number", n, status.PID, invoked.Name())
		}
	}
	return session.Slot{}, nil, fmt.Errorf("all %d slots are running: `%s status` shows them", session.Max, invoked.Name())
}

func (s *slot) start(ctx context.Context, ws *workspace.Workspace) (err error) {
	s.ConsumeStopRequest() // it was meant for an earlier process
	if err := s.takeOver(ctx); err != nil {
		return err
	}
	s.show(session.Starting, "starting", false)
	logging.Dropped(trouble.Reserve(s.State), "make room for troubles")
	// The main checkout may change branches later, which must not move the base.
	if s.base, err = ws.Base(ctx); err != nil {
		return err
	}
	return s.reload(ctx, ws.Main)
}

// installOnceThereIsRoom waits out a full disk. Any other fault at a slot's start ends it.
func (s *slot) installOnceThereIsRoom(ctx context.Context) error {
	for {
		err := s.install(ctx)
		if !state.IsDiskFull(err) || ctx.Err() != nil {
			return err
		}
		if err := s.pause(ctx, err); err != nil {
			return err
		}
	}
}

func (s *slot) install(ctx context.Context) error {
	if checker, ok := s.driver.(driver.Preflighter); ok {
		if err := checker.Preflight(ctx, s.setup()); err != nil {
			return err
		}
	}
	if err := s.checkReviewer(ctx); err != nil {
		return err
	}
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	return s.driver.Install(s.setup(), binary)
}

// takeOver waits for a rescue of this slot to finish, and ends what its last process left running.
func (s *slot) takeOver(ctx context.Context) error {
	lock, err := state.Await(ctx, rescue.Lock(s.Slot))
	if err != nil {
		return err
	}
	defer lock.Release()
	damaged, err := s.Record().SetAsideIfDamaged()
	if err != nil {
		return err
	}
	if damaged { // the claim and the worktree say all that matters
		s.console.say("%s was damaged, and is set aside. Any work in the worktree is saved, and its card goes back to the queue.", s.Record().Path)
	}
	last, err := work.Read(s.Slot)
	if err != nil {
		return err
	}
	if err := rescue.EndLeftovers(last); err != nil {
		return err
	}
	_, err = last.Apply(lifecycle.SlotRestarted{})
	return err
}

// configChanged is when slotkit.toml was last written, or zero where there is none.
func configChanged(main string) time.Time {
	if info, err := os.Stat(filepath.Join(main, config.File)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// reload takes up a changed slotkit.toml.
func (s *slot) reload(ctx context.Context, main string) error {
	changed := configChanged(main)
	if s.queue() != nil && changed.Equal(s.configTime) {
		return nil
	}
	ws, err := workspace.Open(ctx, main)
	if err != nil {
		return err
	}
	ws.Config.Base = s.base
	ws.Repo.Unattended = true
	q, err := card.Open(ctx, ws)
	if err != nil {
		return err
	}
	q.Only = splitLabels(s.Label)
	s.configTime = changed
	s.cards.Store(q)
	return nil
}

func splitLabels(flag string) []string {
	return strings.FieldsFunc(flag, func(r rune) bool { return r == ',' })
}

func (s *slot) loop(ctx context.Context) error {
	for {
		err := s.round(ctx)
		s.stopSeeking()
		if _, unread := s.Record().Read(); errors.Is(err, state.ErrDamaged) && errors.Is(unread, state.ErrDamaged) {
			err = s.takeOver(ctx)
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, errQuit) && !errors.Is(err, errGaveUp) {
			err = s.pause(ctx, err)
		}
		select {
		case <-ctx.Done():
			return nil
		default:
		}
		if errors.Is(err, errQuit) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// round runs one session. It starts from what the record says of the last one, so that a restart after a crash
// takes the same path as every other round.
func (s *slot) round(ctx context.Context) error {
	if err := s.reload(ctx, s.queue().Main); err != nil {
		return err
	}
	last, err := s.reconcileLastSession(ctx)
	if err != nil {
		return err
	}
	if last.Holds() && s.Plan && !last.Planning { // a build that the slot's last process left
		return rescue.Vacate(ctx, s.queue(), last, lifecycle.SlotStopping, s.Log)
	}
	if last.Holds() {
		if err := s.refuseDollarBudget(ctx, last); err != nil {
			return err
		}
		if err := s.checkUnblocked(); err != nil {
			return err
		}
		if err := s.awaitReviewer(ctx, last); err != nil || s.cardGone() {
			return err
		}
		return s.resume(ctx, last)
	}
	if s.Once && s.finished > 0 {
		return errQuit
	}
	task, err := s.await(ctx)
	if err != nil {
		return err
	}
	if err := s.checkUnblocked(); err != nil && task != driver.Chat {
		return err
	}
	return s.begin(ctx, task)
}

// leave releases the card, unless the person chose to keep it.
func (s *slot) leave(ctx context.Context) error {
	q := s.queue()
	interrupted := ctx.Err() != nil
	bounded, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	last, err := work.Read(s.Slot)
	if err != nil {
		return err
	}
	if last.Kept {
		s.console.say("Card #%d stays with slot %d: `%s slot %[2]d` resumes it.", last.Card, s.N, invoked.Name())
		return last.Tree(q.Workspace).Save(context.WithoutCancel(ctx))
	}
	before := last.Record
	last.Try(lifecycle.OutcomeApplied{}) // should the release fail, the stop still costs no attempt
	if before.Claiming && before.Card == 0 && !before.Judged {
		// The hook's push may have arrived. Failing this, the slot's next start finds it.
		logging.Dropped(q.Shared.Sync(bounded), "fetch the claims before quitting", "slot", s.N)
	}
	if err := rescue.Vacate(bounded, q, last, lifecycle.SlotStopping, s.Log); err != nil {
		return fmt.Errorf("slot %d quit without tidying up, which `%s slot %[1]d` or any other slot here will do: %[3]w", s.N, invoked.Name(), err)
	}
	switch {
	case before.Holds() && before.Aside != nil:
		s.saySetAside(before.Card, before.Aside)
	case before.Holds():
		s.console.say("Card #%d is released, and its work is saved.", before.Card)
	}
	if !interrupted && s.finished > 0 && !s.Drain {
		_, err = lander.New(q, s.sayLanding).Pass(ctx) // no other slot may be running
	}
	return err
}

// spend books the slot's time from now on. number is its card, or 0.
func (s *slot) spend(activity timesheet.Activity, number int) {
	s.sheet.Spend(activity, number, time.Now())
}

// show shows a phase to `mage status`.
func (s *slot) show(phase session.Phase, detail string, needsYou bool) {
	old, _ := s.Status().Read() // a damaged one is replaced
	if old.Phase == phase && old.Detail == detail && old.PID == os.Getpid() {
		return
	}
	status := session.Status{Phase: phase, Detail: detail, NeedsYou: needsYou, Since: time.Now(), PID: os.Getpid(),
		Agent: s.kind(), Label: s.Label, Planning: s.Plan, Once: s.Once}
	logging.Dropped(s.Status().Write(status), "write the slot's status", "slot", s.N)
}
