// Package aside is the stored form of an ask that outlives its session, and of its answer. Both lie in the card's claim,
// where every clone can read them.
package aside

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/invoked"
)

// The kinds whose answer does more than reach the card's next session.
const (
	Plan      = "plan"
	Split     = "split"
	Protected = "protected"
)

// IDLength gives an ask's id 35 bits, and keeps it short enough to type.
const IDLength = 7

// MaxNote is the limit on one of a card's notes, in characters. An answer's text is kept as notes.
const MaxNote = 1000

// NewID names a new ask.
func NewID() string { return strings.ToLower(rand.Text()[:IDLength]) }

// Ask is what a card that was set aside waits for.
type Ask struct {
	ID        string     `json:"id"`
	Kind      string     `json:"kind"`
	At        time.Time  `json:"at"` // when it was asked
	Summary   string     `json:"summary"`
	Detail    string     `json:"detail,omitempty"`
	Format    string     `json:"format,omitempty"`
	Choices   []string   `json:"choices,omitempty"`
	TextHint  string     `json:"text_hint,omitempty"`
	Questions []Question `json:"questions,omitempty"`

	// Spec is what allowing a Plan approves. A plan that is no spec has none.
	Spec Spec `json:"spec,omitzero"`
	// Cards is what allowing a Split files, in the form that `mage card import` reads.
	Cards string `json:"cards,omitempty"`
	// Filing is set once a Split has been allowed, until all its cards are filed.
	Filing Filing `json:"filing,omitzero"`
	// Hunks is what allowing a Protected lets land.
	Hunks Hunks `json:"hunks,omitzero"`
	// Earlier is why the card had come back before it was set aside, which still holds after the answer.
	Earlier string `json:"earlier,omitempty"`
	// WasParked is set when Earlier is why the card was parked already. A refusal leaves it so.
	WasParked bool `json:"was_parked,omitempty"`
}

// Question is one question of an ask.
type Question struct {
	Text    string   `json:"text"`
	Options []Option `json:"options"`
	Several bool     `json:"several"` // the answer may be several labels, joined by ", "
}

// Labels lists the question's options.
func (q Question) Labels() (labels []string) {
	for _, option := range q.Options {
		labels = append(labels, option.Label)
	}
	return labels
}

// Option is one of a question's answers.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Spec is a spec's file.
type Spec struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Hunks names a change to protected files.
type Hunks struct {
	ID    string   `json:"id"` // the diff, hashed
	Files []string `json:"files"`
}

// Consent is a person's word that some Hunks may land.
type Consent struct {
	Hunks
	By string    `json:"by"`
	At time.Time `json:"at"`
}

// Filing keeps other clones from filing a split's cards at the same time.
type Filing struct {
	Clone string    `json:"clone"`
	Until time.Time `json:"until"`
}

// Answer is a person's answer to a card that waited.
type Answer struct {
	At time.Time `json:"at"`
	By string    `json:"by"`
	// The rest is empty for a card that was parked with no Ask.
	Ask   string `json:"ask,omitempty"` // its id
	Asked string `json:"asked,omitempty"`
	Text  string `json:"text,omitempty"`
}

// Is reports whether there is an ask, and of that kind.
func (a *Ask) Is(kind string) bool { return a != nil && a.Kind == kind }

// Words is what was asked, for the card's next session.
func (a *Ask) Words() string {
	var lines []string
	for _, question := range a.Questions {
		lines = append(lines, question.Text)
	}
	switch {
	case lines != nil:
		return strings.Join(lines, "\n")
	case a.Is(Plan), a.Is(Split), a.Is(Protected):
		return a.Summary
	}
	return a.Detail
}

// Reason is the ask as the reason why its card is parked. It is all that is left once an older slotkit has written
// the claim, so it stands alone.
func (a *Ask) Reason(card int) string {
	switch {
	case a.Spec.Path != "":
		return fmt.Sprintf("%s\n\nRead %s, then run `%s plan approve %d` and, if the card stays parked, `%[3]s card ready %d`.",
			a.Summary, a.Spec.Path, invoked.Operator(), card)
	case a.Is(Plan), a.Is(Split):
		return a.Summary + "\n\n" + a.Detail
	case a.Is(Protected):
		return fmt.Sprintf("%s\n\n`%s asks %s` shows the change. If that ask is gone, `%[2]s card ready %[4]d` has a session ask again.",
			a.Summary, invoked.Operator(), a.ID, card)
	case len(a.Questions) == 0:
		return withChoices(a.Detail, a.Choices)
	}
	var parts []string
	for _, question := range a.Questions {
		parts = append(parts, withChoices(question.Text, question.Labels()))
	}
	return strings.Join(parts, "\n\n")
}

func withChoices(question string, choices []string) string {
	if len(choices) == 0 {
		return question
	}
	return question + "\nThe choices: " + strings.Join(choices, "; ")
}
