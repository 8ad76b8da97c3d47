// Package news tracks which of a card's text, comments and notes its holder has been given. It does no I/O.
package news

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/invoked"
)

// cardText starts the mark of a card's title and body.
const cardText = "text:"

// Item is one thing that people have written on a card.
type Item struct {
	Mark string
	Text string // as a session is given it
}

// Edit is a card's title and body.
func Edit(title, body string) Item {
	return Item{cardText + digest(title, body), strings.TrimSpace(fmt.Sprintf("## The card now reads\n\n%s\n\n%s", title, body))}
}

// Addition is a comment or a note. id tells it from another with the same words.
func Addition(heading, body, id string) Item {
	return Item{digest(heading, body, id), fmt.Sprintf("## %s\n\n%s", heading, body)}
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// Marks identify the items that someone has been given.
type Marks []string

// With adds marks. That of a card's text replaces the last, so that an edit which is undone is news again.
func (m Marks) With(added ...string) Marks {
	m = slices.Clone(m)
	for _, mark := range added {
		if slices.Contains(m, mark) {
			continue
		}
		if strings.HasPrefix(mark, cardText) {
			m = slices.DeleteFunc(m, func(old string) bool { return strings.HasPrefix(old, cardText) })
		}
		m = append(m, mark)
	}
	return m
}

// Bulletin is the items that someone has yet to be given. The zero value is none.
type Bulletin struct {
	Marks Marks
	Text  string
}

// Since collects the items that given lacks.
func Since(given Marks, items []Item) (b Bulletin) {
	var texts []string
	for _, item := range items {
		if !slices.Contains(given, item.Mark) {
			b.Marks = append(b.Marks, item.Mark)
			texts = append(texts, item.Text)
		}
	}
	b.Text = strings.Join(texts, "\n\n")
	return b
}

// RewriteAdvice goes with news, which can make a pull request's words untrue.
func RewriteAdvice() string {
	return "If an open pull request's words are then untrue, run `" + invoked.Agent() + " pr --rewrite` with --title, --summary-file and --note."
}

// Refusal is a hand-off of work that was done on older text.
type Refusal struct {
	Card int
	Bulletin
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("card #%d has changed since it was claimed, so nothing was handed off. Check the work against what follows, "+
		"change it where needed, and hand off again. %s\n\n%s", r.Card, RewriteAdvice(), r.Text)
}
