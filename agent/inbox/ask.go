// Package inbox is the one list of all that waits for a person, and the way by which answers get back.
package inbox

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/text"
)

// Kind is what an ask is about.
type Kind string

// The kinds of ask.
const (
	Permission Kind = "permission"
	Question   Kind = "question"
	Plan       Kind = aside.Plan
	Split      Kind = aside.Split     // of a card into several
	Protected  Kind = aside.Protected // a handed-off change to protected files
	Verify     Kind = "verify"        // raised with `mage ask`
	Message    Kind = "message"       // from one slot to another, held for the operator
	Parked     Kind = "parked"        // a card
	Stalled    Kind = "stalled"       // a session that stopped with its card unfinished
	Terminal   Kind = "terminal"      // can only be dealt with in the slot's terminal
	Landing    Kind = "landing"       // a handed-off pull request cannot land without a person
	Elsewhere  Kind = "elsewhere"     // a slot of another clone waits; its asks are never read
	Trouble    Kind = "trouble"       // a fault of the clone or the base that only a person can fix
)

// The choices that slotkit itself offers.
const (
	Allow = "allow"
	Deny  = "deny"
	ready = "ready"
	goOn  = "continue"
	// always allows a permission, and keeps its Rules. It is among the choices only of one that was denied.
	always  = "always"
	dismiss = "dismiss"
)

// Format says how to show an ask's detail.
type Format string

// The formats.
const (
	Plain    Format = "text"
	Command  Format = "command"
	Diff     Format = "diff"
	Markdown Format = "markdown"
)

// Ask is one thing that waits for a person. Its strings hold an agent's or a card's text: show them as text.
type Ask struct {
	ID      string    `json:"id"` // never used for another ask
	Kind    Kind      `json:"kind"`
	Slot    int       `json:"slot"` // who asks; 0 for a trouble, and for a card that is parked or set aside
	Card    int       `json:"card"`
	Summary string    `json:"summary"` // one line
	Choices []string  `json:"choices"` // each is a whole answer, as Reply.Choice
	Agent   string    `json:"agent,omitempty"`
	Host    string    `json:"host,omitempty"` // of an Elsewhere
	Since   time.Time `json:"since"`
	Link    string    `json:"link,omitempty"`

	// Title and URL are those of the card's issue. The local forge has no web pages, and so no addresses.
	Title string `json:"title"`
	URL   string `json:"url"`
	// PR is the card's pull request, and CheckURL the page of the failed check for which the card last came back.
	PR       int    `json:"pr,omitempty"`
	PRURL    string `json:"pr_url,omitempty"`
	CheckURL string `json:"check_url,omitempty"`

	// TextHint says what Reply.Text would mean. It is empty when the ask takes none.
	TextHint string `json:"text_hint,omitempty"`
	// Questions are those of a Question. With more than one there are no Choices: give Reply.Answers.
	Questions []Prompt `json:"questions,omitempty"`
	// Detail is the full command, diff, plan or text.
	Detail string `json:"detail,omitempty"`
	Format Format `json:"format,omitempty"`
	// Rules are those that the answer "always" keeps, for a Permission.
	Rules []string `json:"rules,omitempty"`
	// Denied marks a Permission that holds nothing up any more. It is listed to be allowed for next time.
	Denied bool `json:"denied,omitempty"`
	// Session reports that a conversation lies behind the ask, for Source and SideQuestion. It may be in another clone.
	Session bool `json:"session"`
}

// Prompt is one question of an ask.
type Prompt = aside.Question

// Option is one of a question's answers.
type Option = aside.Option

// Who words who asks, on one line.
func (a Ask) Who() string {
	who := fmt.Sprintf("slot %d", a.Slot)
	switch {
	case a.Kind == Trouble:
		return "slotkit"
	case a.Slot == 0:
		return fmt.Sprintf("card #%d", a.Card)
	case a.Host != "":
		who += " on " + a.Host
	case a.Agent != "":
		who += " (" + a.Agent + ")"
	}
	if a.Card != 0 {
		who += fmt.Sprintf(" #%d", a.Card)
	}
	return text.Line(who)
}

const (
	maxSummary = 200
	// MaxText is the limit on an answer, a message or the text of `mage ask`, in bytes.
	MaxText = 16 << 10
)

// idOf names an ask that is stored nowhere, so that every reader gives it the same id.
func idOf(kind Kind, owner string, since time.Time) string {
	sum := sha256.Sum256(fmt.Append(nil, kind, " ", owner, " ", since.UnixNano()))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:aside.IDLength])
}

// oneLine makes a summary. Line ends stay visible, since in a command they part one program from the next.
func oneLine(s string) string {
	return text.Fit(text.Line(strings.ReplaceAll(clip(strings.TrimSpace(s), 4*maxSummary), "\n", " ⏎ ")), maxSummary)
}

// clip cuts s to about size bytes, and shows that it did.
func clip(s string, size int) string {
	if len(s) <= size {
		return s
	}
	return strings.ToValidUTF8(s[:size], "") + "…"
}
