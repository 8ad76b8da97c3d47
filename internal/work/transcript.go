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
	Agent    string // its kind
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
		found := transcriptOf(e)
		if i := slices.IndexFunc(all, func(t Transcript) bool { return t.Session == e.Session }); i >= 0 {
			found.Started = all[i].Started
			all = slices.Delete(all, i, i+1)
		}
		all = append(all, found)
	}
	return all
}

// TranscriptBetween returns the last conversation on a card that a session began or went on with in a stretch of time.
func TranscriptBetween(clone state.Dir, card int, from, to time.Time) (last Transcript, found bool) {
	events, err := journal.ReadSince(clone, from)
	logging.Dropped(err, "read the journal", "card", card)
	for _, e := range slices.Backward(events) {
		if e.Card == card && e.Transcript != "" && !e.At.After(to) {
			return transcriptOf(e), true
		}
	}
	return Transcript{}, false
}

func transcriptOf(e journal.Event) Transcript {
	return Transcript{Agent: e.Agent, Session: e.Session, Path: e.Transcript, Worktree: e.Worktree, Slot: e.Slot, Started: e.At}
}
