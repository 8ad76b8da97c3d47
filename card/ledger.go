package card

import (
	"context"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	maxNotes    = 20
	maxNoteSize = aside.MaxNote
)

// AddNote adds to a card's ledger, which keeps the latest notes and goes into every brief.
func (q *Queue) AddNote(ctx context.Context, number int, by Owner, words string) error {
	note, err := newNote(by, words)
	if err != nil {
		return err
	}
	_, err = q.changeOpen(ctx, number, infallible(func(c *Claim) { c.note(note) }))
	return err
}

func (c *Claim) note(n Note) {
	if !slices.ContainsFunc(c.Notes, func(have Note) bool { return have.At.Equal(n.At) }) { // a retried write
		c.Notes = append(c.Notes, n)
		c.Notes = c.Notes[max(0, len(c.Notes)-maxNotes):]
	}
}

func newNote(by Owner, words string) (Note, error) {
	note := Note{now(), by.String(), strings.TrimSpace(text.LF(words))}
	if note.Text == "" || len([]rune(note.Text)) > maxNoteSize {
		return note, exit.Usagef("a note must have 1 to %d characters: put longer text in the card or the spec", maxNoteSize)
	}
	return note, nil
}

// Ledger formats a card's notes for a brief. They change while a session runs, so they are kept apart from it.
func Ledger(notes []Note) string {
	if len(notes) == 0 {
		return ""
	}
	ledger := "\n## Ledger\n\n"
	for _, note := range notes {
		ledger += "- " + note.By + ": " + strings.ReplaceAll(visibleRunes(note.Text), "\n", "\n  ") + "\n"
	}
	return ledger
}
