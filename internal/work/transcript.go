package work

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// Transcript is where one conversation on a card is kept. The agent may have deleted the file since.
type Transcript struct {
	Session  string
	Path     string
	Worktree string // as it was then: its slot may have gone on to another card
	Slot     int
	Started  time.Time
}

// Transcripts returns the conversations on a card that the clone's journal knows, oldest first. One that was resumed is
// listed once, at the place of its latest session.
func Transcripts(clone state.Dir, card int) (all []Transcript) {
	events, err := journal.Read(clone)
	logging.Dropped(err, "read the journal", "card", card)
	for _, e := range events {
		if e.Card != card || e.Transcript == "" {
			continue
		}
		found := Transcript{Session: e.Session, Path: e.Transcript, Worktree: e.Worktree, Slot: e.Slot, Started: e.At}
		if i := slices.IndexFunc(all, func(t Transcript) bool { return t.Session == e.Session }); i >= 0 {
			found.Started = all[i].Started
			all = slices.Delete(all, i, i+1)
		}
		all = append(all, found)
	}
	return all
}
