package supervisor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/trouble"
)

// settleTime is how long a session must go on after its model's first answer to show that its account works.
const settleTime = 5 * time.Second

var (
	// errTroubled marks a wait for a trouble that has been raised already.
	errTroubled = errors.New("a trouble stands")
	// errAccount marks a failure of the agent's own account.
	errAccount = errors.New("the agent cannot use its account")
	// errCard marks a failure that may be the card's, and that ends when the card is parked.
	errCard = errors.New("the card may be at fault")
	// errGaveUp ends a slot that is meant to end by itself, and that has waited long enough for a person.
	errGaveUp = errors.New("gave up")
)

// watchTroubles announces the clone's troubles and sees them fixed, until background ends. A notification that is under
// way is then finished, unless ctx ends.
func (s *slot) watchTroubles(ctx, background context.Context) {
	watch := inbox.WatchTroubles(s.Slot)
	for clock.Sleep(background, s.untilNext(time.Second)) == nil {
		q := s.queue()
		if reopened := watch.Recheck(background, q); reopened != nil {
			s.cards.CompareAndSwap(q, reopened)
		}
		watch.Notify(ctx, q.Config, s.console.bell())
	}
	if ctx.Err() == nil { // no slot may be left to wait out notify.delay
		cfg := s.queue().Config
		cfg.Notify.Delay.Duration = 0
		watch.Recheck(ctx, s.queue())
		watch.Notify(ctx, cfg, s.console.bell())
	}
}

func (s *slot) findTrouble(matches func(trouble.Trouble) bool) (trouble.Trouble, bool) {
	standing, _ := trouble.List(s.State) // `mage asks` reports what cannot be read
	standing = slices.DeleteFunc(standing, func(t trouble.Trouble) bool { return t.Spares(s.kind()) })
	if at := slices.IndexFunc(standing, matches); at >= 0 {
		return standing[at], true
	}
	return trouble.Trouble{}, false
}

// blocks reports whether a trouble's check shows that a session in this slot would be in vain.
func (s *slot) blocks(t trouble.Trouble) bool {
	return t.Evidence == trouble.Confirmed && (t.MetBy(s.N) || t.Cause == trouble.DiskFull)
}

// checkUnblocked returns errTroubled while a session would be in vain.
func (s *slot) checkUnblocked() error {
	inVain := func(t trouble.Trouble) bool { return s.blocks(t) || t.MetBy(s.N) && t.TooSoonToTry(time.Now()) }
	if t, blocked := s.findTrouble(inVain); blocked {
		return exit.Describe(errTroubled, "%s", t.Detail)
	}
	return nil
}

// diskIsFull reports whether a session can no longer record what it does, nor save its work.
func (s *slot) diskIsFull() bool {
	_, full := s.findTrouble(func(t trouble.Trouble) bool { return t.Cause == trouble.DiskFull && t.Evidence == trouble.Confirmed })
	s.sawFullDisk = s.sawFullDisk || full
	return full
}

// recordFullDisk makes sure that a full disk is on record before the end of a session is judged.
func (s *slot) recordFullDisk() error {
	if !s.sawFullDisk {
		return nil
	}
	err := trouble.RecordFullDisk(s.State)
	s.sawFullDisk = state.IsDiskFull(err)
	return err
}

// raise raises the trouble behind a pause. It reports whether the pause needs a person and yet is no trouble.
func (s *slot) raise(cause error) (unexplained bool) {
	s.sawFullDisk = s.sawFullDisk || state.IsDiskFull(cause)
	var err error
	switch {
	case errors.Is(cause, errTroubled), errors.Is(cause, errTransient), errors.Is(cause, errReviewerAccount):
	case errors.Is(cause, errAccount):
		err = trouble.Meet(s.State, s.N, trouble.AccountOf(s.kind()), cause.Error())
	case errors.Is(cause, card.ErrTrustUnknown):
		err = raiseTrust(s.State, cause)
	case trouble.Report(s.State, s.N, cause), card.IsTransient(cause):
	case trouble.Report(s.State, s.N, trouble.CheckRoom(string(s.State), worktree.Folder(s.queue().Workspace))):
		// A setup command that fails on a full disk says only that it failed.
	case errors.Is(cause, errCard):
		return true
	default:
		err = trouble.Meet(s.State, s.N, trouble.SlotFault, cause.Error())
	}
	logging.Dropped(err, "record a trouble", "slot", s.N)
	return err != nil
}

func raiseTrust(clone state.Dir, cause error) error {
	return trouble.Raise(clone, trouble.TrustUnknown, "Let the token read who has write access, or list the user in forge.trusted: "+cause.Error())
}

// trackTrust keeps the trouble for the cards whose author or commenter the forge will not vouch for. A poll stops at the
// first ready cards, so only one that finds none has seen them all.
func trackTrust(clone state.Dir, outlook card.Outlook) error {
	switch {
	case errors.Is(outlook.Undecided, card.ErrTrustUnknown):
		return raiseTrust(clone, outlook.Undecided)
	case outlook.Undecided == nil && len(outlook.Ready) == 0:
		return trouble.Clear(clone, trouble.TrustUnknown)
	}
	return nil
}

// whenFixed returns what reports that a trouble which the slot has met is gone, so that a pause need not run its course.
func (s *slot) whenFixed() (fixed func() bool) {
	stood := false
	return func() bool {
		_, stands := s.findTrouble(func(t trouble.Trouble) bool { return t.Certain() && t.MetBy(s.N) || s.blocks(t) })
		stood = stood || stands
		return stood && !stands
	}
}

// checkPatience returns errGaveUp once a slot that is meant to end by itself has waited for agent.patience on a
// trouble that it met, or that landing did. Nobody watches a headless slot, so that one does not wait.
func (s *slot) checkPatience() error {
	patience := s.queue().Config.Agent.Patience.Duration
	if !s.Once && !s.Drain || patience == 0 && !s.Headless {
		return nil
	}
	t, overdue := s.findTrouble(func(t trouble.Trouble) bool {
		waited := min(time.Since(t.Since), time.Since(s.started))
		return t.Cause.Checkable() && t.Certain() && (s.blocks(t) || t.MetBy(s.N) || t.MetBy(trouble.Landing)) && (s.Headless || waited >= patience)
	})
	switch {
	case !overdue:
		return nil
	case t.Cause == trouble.DiskFull, t.Cause == trouble.Signing:
		return exit.Describe(errGaveUp, "%s", t.Detail)
	}
	return exit.Errorf(exit.NoAuth, "%w", exit.Describe(errGaveUp, "%s", t.Detail))
}

// sessionWorks reports whether a live session shows that the slot and the agent's account are in order.
func sessionWorks(r session.Record, now time.Time) bool {
	return !r.Answered.IsZero() && now.Sub(r.Answered) > settleTime && r.Failure == session.Failure{}
}
