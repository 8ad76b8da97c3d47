package rescue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/work"
)

// Lock is held while a slot is rescued, and by the slot itself as it starts, so that the two never overlap.
func Lock(slot session.Slot) string { return slot.Path("rescue.lock") }

// Sweeper rescues the dead slots of its clone, and prunes its kept work. The zero value is ready to use.
type Sweeper struct {
	swept     time.Time
	nextPrune time.Time
	deadSince map[int]time.Time // by slot
}

// Sweep rescues each slot that has been dead for a grace period, in which it could have come back and resumed its own
// conversation. It may be called as often as is convenient. A failure is retried after the same period.
func (w *Sweeper) Sweep(ctx context.Context, q *card.Queue, claims []card.Claim) (failures []error) {
	grace := min(30*time.Second, q.Config.Cards.Lease.Duration)
	if time.Since(w.swept) < grace/6 {
		return nil
	}
	w.swept = time.Now()
	stillDead := map[int]time.Time{}
	for _, slot := range session.All(q.State) {
		switch since, known := w.deadSince[slot.N]; {
		case slot.Running() || !abandoned(slot, q.Slot(slot.N), claims):
		case !known:
			stillDead[slot.N] = w.swept
		case w.swept.Sub(since) < grace:
			stillDead[slot.N] = since
		default:
			if err := rescue(ctx, q, slot); err != nil && ctx.Err() == nil {
				failures = append(failures, fmt.Errorf("slot %d: %w", slot.N, err))
			}
		}
	}
	w.deadSince = stillDead
	w.pruneHourly(ctx, q)
	return failures
}

// pruneHourly goes by the wall clock, which runs on while a laptop sleeps.
func (w *Sweeper) pruneHourly(ctx context.Context, q *card.Queue) {
	now := time.Now().Round(0)
	if now.After(w.nextPrune) {
		w.nextPrune = now.Add(time.Hour)
		logging.Dropped(Prune(ctx, q, now), "prune kept work")
	}
}

// abandoned reports whether a slot that is not running has left a session, work or a claim behind. A card that the
// person kept stays until its lease runs out.
func abandoned(dead session.Slot, owner card.Owner, claims []card.Claim) bool {
	record, err := dead.Record().Read() // without it, the claims decide
	at := slices.IndexFunc(claims, func(c card.Claim) bool { return c.State == card.Working && c.Owner == owner })
	if at >= 0 {
		return !record.Kept || claims[at].Expired(time.Now())
	}
	return record.Card != 0 || record.PID != 0 || record.Plain || errors.Is(err, state.ErrDamaged)
}

// rescue saves a dead slot's work and releases its card.
func rescue(ctx context.Context, q *card.Queue, dead session.Slot) error {
	lock, err := state.Try(Lock(dead))
	if err != nil {
		return err
	}
	defer lock.Release()
	if dead.Running() {
		return nil
	}
	timesheet.NoticeDeath(dead.State, dead.N, time.Now())
	if _, err := dead.Record().SetAsideIfDamaged(); err != nil {
		return err
	}
	s, err := work.Read(dead)
	if errors.Is(err, state.ErrNewer) { // with any other error, the claims and the worktree say all that matters
		return err
	}
	slog.Info("rescue a dead slot", "slot", dead.N, "card", s.Card)
	return Vacate(ctx, q, s, lifecycle.SlotDead, io.Discard)
}
