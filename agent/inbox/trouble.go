package inbox

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/work"
)

// The asks for what only a person can fix. They belong to the clone, and take no answer.

func ofTrouble(clone state.Dir, t trouble.Trouble) Ask {
	return Ask{ID: idOf(Trouble, fmt.Sprint(clone, " ", t.Cause), t.Previous), Kind: Trouble, Since: t.Since,
		Summary: oneLine(t.Detail), Detail: t.Detail, Format: Plain}
}

func ofTroubles(clone state.Dir) (asks []Ask, err error) {
	standing, err := trouble.List(clone)
	for _, t := range standing {
		asks = append(asks, ofTrouble(clone, t))
	}
	return asks, err
}

// TroubleWatch is one process's part in announcing the clone's troubles and in seeing them gone.
type TroubleWatch struct {
	slot    session.Slot
	witness *trouble.Witness
	told    map[string]bool // by id, for when the disk is too full to record it
	wasFull bool
}

// WatchTroubles returns the watch of a slot. Slot 0 is a person's command.
func WatchTroubles(slot session.Slot) *TroubleWatch {
	return &TroubleWatch{slot: slot, told: map[string]bool{}, witness: work.Witness(slot)}
}

// RecheckTroubles ends the troubles that were fixed while no slot was running to see it. q needs no forge.
func RecheckTroubles(ctx context.Context, q *card.Queue) {
	if !slices.ContainsFunc(session.All(q.State), session.Slot.Running) {
		WatchTroubles(session.Slot{State: q.State}).Recheck(ctx, q)
	}
}

// Recheck tries again what has failed, and ends the troubles that are fixed. If the forge works again, it returns a
// queue with the token that did. q needs no forge.
func (w *TroubleWatch) Recheck(ctx context.Context, q *card.Queue) (reopened *card.Queue) {
	folders := []string{string(q.State), worktree.Folder(q.Workspace)}
	if w.slot.N != 0 {
		w.noticeFullDisk(folders)
	}
	w.witness.Recheck(ctx, func(ctx context.Context, cause trouble.Cause) (err error) {
		switch cause {
		case trouble.GitLogin:
			return q.Shared.CheckLogin(ctx)
		case trouble.Signing:
			return q.Repo.CheckSigning(ctx)
		case trouble.DiskFull:
			return trouble.CheckDisk(folders...)
		}
		reopened, err = checkToken(ctx, q)
		return err
	})
	return reopened
}

// noticeFullDisk does not wait for a write to fail, since the one that does may be the agent's or the gate's.
func (w *TroubleWatch) noticeFullDisk(folders []string) {
	full := trouble.CheckRoom(folders...)
	switch {
	case full != nil:
		trouble.Report(w.slot.State, w.slot.N, full)
	case w.wasFull: // so that the next one is another ask
		logging.Dropped(trouble.RecordFullDisk(w.slot.State), "record that the disk was full")
	}
	w.wasFull = full != nil
}

// checkToken reads the token anew: one that has lost its access gets no 401, at which a forge would do that by itself.
func checkToken(ctx context.Context, q *card.Queue) (*card.Queue, error) {
	reopened, err := card.Open(ctx, q.Workspace)
	if err != nil {
		return nil, err
	}
	if _, err := reopened.Forge.Cards(ctx, forge.Query{Label: q.Config.Cards.ReadyLabel}); err != nil {
		return nil, err
	}
	return reopened, nil
}

// Notify announces the troubles that have stood for notify.delay, once for the whole clone, and waits until that is
// done. bell may be nil.
func (w *TroubleWatch) Notify(ctx context.Context, cfg config.Config, bell io.Writer) {
	clone := w.slot.State
	standing, _ := trouble.List(clone) // `mage asks` reports what cannot be read
	var due []Ask
	for _, t := range standing {
		old := t.Unstored || time.Since(t.Since) >= cfg.Notify.Delay.Duration
		if ask := ofTrouble(clone, t); old && t.Certain() && !t.Announced && w.claimAnnouncement(t, ask.ID) {
			due = append(due, ask)
		}
	}
	if len(due) > 0 {
		ring(cfg.Notify, bell)
		send(ctx, clone, cfg, due)
	}
}

// claimAnnouncement reports whether it is for this slot to announce a trouble. Where nothing can be written, it is for
// the first slot that runs.
func (w *TroubleWatch) claimAnnouncement(t trouble.Trouble, id string) bool {
	ours, err := trouble.MarkAnnounced(w.slot.State, t)
	if err != nil || t.Unstored {
		ours = !slices.ContainsFunc(session.All(w.slot.State), func(other session.Slot) bool { return other.N < w.slot.N && other.Running() })
	}
	if !ours || w.told[id] {
		return false
	}
	w.told[id] = true
	return true
}
