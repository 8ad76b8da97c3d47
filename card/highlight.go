package card

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/pr/note"
)

// What a claim keeps for the report, which the journal of one clone could not give to the others.

const (
	// maxHighlights is the limit for each kind.
	maxHighlights = 30
	// maxKeptNote is the limit on a release note in a claim, in columns. The pull request has all of it.
	maxKeptNote = 500
)

func (q *Queue) eventsSince(at time.Time) []journal.Event {
	events, err := journal.ReadSince(q.State, at)
	logging.Dropped(err, "read the journal")
	return events
}

// highlight keeps the card's flakes and denials among events, and the waits of the tenure's slot. It reports whether any
// was new.
func (c *Claim) highlight(events []journal.Event, tenure Tenure) (added bool) {
	latest := slices.Clone(c.Highlights)
	for _, e := range events {
		kept := journal.Event{At: e.At, Kind: e.Kind, Since: e.Since, Subject: e.Subject}
		switch activity := timesheet.Activity(e.Subject); {
		case e.Kind == journal.Time && e.Slot == tenure.Slot && activity != timesheet.Working && activity != timesheet.Idle:
		case e.Kind == journal.Flaky && e.Card == c.Card:
		case e.Kind == journal.Denied && e.Card == c.Card:
			kept.Subject = "" // a command may hold a secret
		default:
			continue
		}
		if !slices.ContainsFunc(latest, kept.Is) {
			latest = append(latest, kept)
		}
	}
	slices.SortStableFunc(latest, func(a, b journal.Event) int { return a.At.Compare(b.At) })
	latest = lastOfEachKind(latest)
	added = !slices.EqualFunc(latest, c.Highlights, journal.Event.Is)
	c.Highlights = latest
	return added
}

func lastOfEachKind(events []journal.Event) (kept []journal.Event) {
	left := map[journal.Kind]int{}
	for _, e := range events {
		left[e.Kind]++
	}
	for _, e := range events {
		if left[e.Kind] <= maxHighlights {
			kept = append(kept, e)
		}
		left[e.Kind]--
	}
	return kept
}

// keepNoteOf keeps the release note of a pull request, if that has been merged.
func (c *Claim) keepNoteOf(pull forge.Pull) {
	if pull.Number == 0 {
		return
	}
	released, err := note.Parse(pull.Body)
	if err != nil { // a person has edited it away, which `changelog` reports
		released = note.Note{}
	}
	released.Text = text.Fit(released.Text, maxKeptNote)
	c.Released = &released
}
