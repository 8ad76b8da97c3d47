package trouble

import (
	"context"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

const (
	checkTimeout = 20 * time.Second
	// maxInterval is the longest that a fix goes unnoticed. Servers lock out a client that fails to log in too often.
	maxInterval = time.Minute
)

// Witness is a process that can see a trouble gone.
type Witness struct {
	Dir     state.Dir
	Slot    int // or Landing, or 0 for a person's command
	Running func(slot int) bool

	checked map[Cause]time.Time
}

// speaksFor reports whether the witness's word counts for a slot: its own, or one that is no longer there to see.
func (w *Witness) speaksFor(slot int) bool {
	return slot == w.Slot || slot != Landing && w.Running != nil && !w.Running(slot)
}

func (w *Witness) checksFor(slot int) bool { return slot == Landing || w.speaksFor(slot) }

// Recheck runs check on each Checkable trouble that is due, and ends those for which it passes. The older a trouble
// is, the less often it is due.
func (w *Witness) Recheck(ctx context.Context, check func(context.Context, Cause) error) {
	standing, _ := List(w.Dir) // `mage asks` reports what cannot be read
	for _, t := range standing {
		ours := t.MetBy(w.Slot) || !slices.ContainsFunc(t.Slots, func(slot int) bool { return !w.checksFor(slot) })
		if !t.Cause.Checkable() || !ours || time.Since(w.checked[t.Cause]) < min(time.Since(t.Since)/8, maxInterval) {
			continue
		}
		bounded, cancel := context.WithTimeout(ctx, checkTimeout)
		failure := check(bounded, t.Cause)
		cancel()
		if ctx.Err() != nil {
			return
		}
		if w.checked == nil {
			w.checked = map[Cause]time.Time{}
		}
		w.checked[t.Cause] = time.Now()
		logging.Dropped(update(w.Dir, func(b *book) { w.record(b, t.Cause, failure) }), "record a trouble's check", "cause", t.Cause)
	}
}

func (w *Witness) record(b *book, cause Cause, failure error) {
	switch t := b.find(cause); {
	case t == nil:
	case failure != nil:
		t.Evidence = Confirmed
	case t.Evidence != Elusive:
		b.leave(t, w.checksFor, ending{At: time.Now().UTC(), Unseen: t.Evidence == Reported})
	}
}

// Succeeded says that the witness has done its work, or has none left. That ends the troubles which no check can.
func (w *Witness) Succeeded() {
	w.leave(func(t Trouble) bool { return t.Cause == SlotFault || t.Evidence == Elusive })
}

// SessionWorks says that a session of an agent, which the witness started at a time, gets answers from its model.
func (w *Witness) SessionWorks(kind string, started time.Time) {
	w.leave(func(t Trouble) bool { return t.Cause == SlotFault })
	AccountWorks(w.Dir, kind, started)
}

func (w *Witness) leave(over func(Trouble) bool) {
	seen, _ := read(w.Dir) // `mage asks` reports what cannot be read
	for _, t := range seen.Standing {
		if !over(t) || !slices.ContainsFunc(t.Slots, w.speaksFor) {
			continue
		}
		err := update(w.Dir, func(b *book) {
			if stored := b.find(t.Cause); stored != nil {
				b.leave(stored, w.speaksFor, ending{At: time.Now().UTC()})
			}
		})
		logging.Dropped(err, "clear a trouble", "cause", t.Cause)
	}
}
