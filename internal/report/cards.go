package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/weblink"
)

// maxWhy is the limit on a reason, in columns. The card's own view has all of it.
const maxWhy = 300

// Card is one row of a list.
type Card struct {
	Card     int        `json:"card"`
	Title    string     `json:"title"`
	State    card.State `json:"state"`
	Priority *int       `json:"priority,omitempty"` // of a card that is open
	URL      string     `json:"url,omitempty"`
	PR       int        `json:"pr,omitempty"`
	PRURL    string     `json:"pr_url,omitempty"`
	CheckURL string     `json:"check_url,omitempty"`

	At      time.Time `json:"at,omitzero"` // when it landed, failed or was closed, or began to wait or to be worked on
	For     Awaitable `json:"for,omitempty"`
	Why     string    `json:"why,omitempty"`
	Ask     string    `json:"ask,omitempty"`
	Note    string    `json:"note,omitempty"`
	Seconds int       `json:"seconds"`          // of work, in all its tenures
	Cost    float64   `json:"cost_usd"`         // the same
	Tokens  int64     `json:"tokens,omitempty"` // the same, of the agents that report no dollars
}

// Awaitable is what a card waits for. Scripts rely on these words.
type Awaitable string

// What a card can wait for.
const (
	Person  Awaitable = "person"
	Resume  Awaitable = "resume" // the end of a pause
	Base    Awaitable = "base"   // to turn green
	Landing Awaitable = "landing"
	Blocker Awaitable = "blocker"
	Turn    Awaitable = "slot"
)

// Awaitables lists them, the most pressing first.
var Awaitables = []Awaitable{Person, Resume, Base, Landing, Blocker, Turn}

// Setback is an attempt that failed, or a card's return to the queue.
type Setback struct {
	Card  int       `json:"card"`
	Title string    `json:"title"`
	At    time.Time `json:"at"`
	Why   string    `json:"why"`
}

func oneLine(s string) string { return text.Fit(text.Line(s), maxWhy) }

// addCard puts a card in the list for where it stands. One that has landed and been opened again is in two.
func (f facts) addCard(r *Report, e card.Entry) {
	row := f.rowOf(e)
	var landed time.Time
	for _, event := range e.Claim.Events() {
		switch {
		case !f.within(event.At):
		case event.Kind == journal.Landing:
			landed = event.At
		case event.Kind == journal.Retry, event.Kind == journal.Release, event.Kind == journal.Return:
			r.Setbacks = append(r.Setbacks, Setback{Card: row.Card, Title: row.Title, At: event.At, Why: oneLine(event.Text)})
		}
	}
	if !landed.IsZero() {
		r.Landed = append(r.Landed, f.asLanded(row, e, landed))
	}
	row.CheckURL = weblink.FailedCheck(e.Claim.Reason)
	switch waiting := f.asWaiting(row, e); {
	case e.IsMerged():
	case e.State == card.Done:
		if len(e.Claim.Children) > 0 {
			row.Why = "it was split into " + forge.Numbers(e.Claim.Children, ", ")
		}
		if f.within(row.At) {
			r.Closed = append(r.Closed, row)
		}
	case e.Claim.HasFailed(f.budget) && e.State == card.Parked && f.within(row.At):
		waiting.For = ""
		r.Failed = append(r.Failed, waiting)
	case waiting.For != "":
		r.Waiting = append(r.Waiting, waiting)
	case e.State == card.Working:
		row.Why = f.holderWords(e.Claim)
		r.Working = append(r.Working, row)
	default:
		r.Drafts = append(r.Drafts, row)
	}
}

// addClosedUnclaimed adds the cards that a person closed in this clone before any claim, of which only the journal knows.
func (f facts) addClosedUnclaimed(r *Report) {
	listed := map[int]bool{}
	for _, e := range f.entries {
		listed[e.Number] = true
	}
	for _, event := range slices.Backward(f.events) {
		if event.Kind == journal.Close && !listed[event.Card] {
			listed[event.Card] = true
			row := f.rowOf(card.Entry{Card: forge.Card{Number: event.Card, Title: event.Subject}, State: card.Done})
			row.At = event.At
			r.Closed = append(r.Closed, row)
		}
	}
}

func (f facts) rowOf(e card.Entry) Card {
	c := e.Claim
	row := Card{Card: e.Number, Title: text.Line(e.Title), State: e.State, URL: cmp.Or(e.URL, weblink.Issue(f.forge, e.Number)),
		PR: c.PR, PRURL: weblink.Pull(f.forge, c.PR), At: c.Since, Why: oneLine(e.Why)}
	row.Cost, row.Tokens = f.meters.costOf(c)
	if e.State != card.Done {
		row.Priority = &e.Priority
	}
	for _, tenure := range c.History {
		row.Seconds += tenure.Seconds
	}
	return row
}

// holderWords names who holds a card, and says so if nobody is at work on it.
func (f facts) holderWords(c card.Claim) string {
	isDeadHolder := func(slot board.Slot) bool { return slot.Dead && slot.Slot == c.Owner.Slot }
	if c.Owner.Clone == f.me.Clone && slices.ContainsFunc(f.board.Slots, isDeadHolder) {
		return c.Owner.String() + ", which is dead"
	}
	if c.Expired(f.until) {
		return c.Owner.String() + ", whose lease has run out"
	}
	return c.Owner.String()
}

func (f facts) asLanded(row Card, e card.Entry, at time.Time) Card {
	row.At = at
	row.Why = ""
	if e.Claim.Released != nil {
		row.Note = text.Line(e.Claim.Released.Text)
	}
	if e.IsMerged() {
		return row
	}
	row.Why = strings.TrimSuffix("opened again since: "+oneLine(e.Claim.Reason), ": ")
	for _, tenure := range e.Claim.Tenures() {
		if tenure.Ended.Equal(at) {
			row.PR = tenure.PR
			row.PRURL = weblink.Pull(f.forge, tenure.PR)
		}
	}
	return row
}

// asWaiting says what a card waits for. For is empty if that is nothing.
func (f facts) asWaiting(row Card, e card.Entry) Card {
	asked := slices.IndexFunc(f.board.Asks, func(a inbox.Ask) bool { return a.Card == e.Number && !a.Denied })
	inLine := slices.IndexFunc(f.board.Landing, func(l board.Landing) bool { return l.Card == e.Number })
	switch {
	case asked >= 0:
		ask := f.board.Asks[asked]
		row.For = Person
		row.At = ask.Since
		row.Why = oneLine(ask.Summary)
		row.Ask = ask.ID
	case e.State == card.Parked:
		row.For = Person
	case e.State == card.Blocked:
		row.For = Blocker
	case e.State != card.Ready && e.State != card.HandedOff:
	case f.board.Paused != nil:
		row.For = Resume
	case e.State == card.HandedOff:
		row.For = Landing
		if inLine >= 0 {
			row.Why = oneLine(f.board.Landing[inLine].Why)
		}
	case e.Why == card.HeldByBase:
		row.For = Base
	default:
		row.For = Turn
		if _, why := e.Claim.CameBack(); row.Why == "" && why != "" {
			row.Why = "last time: " + oneLine(why)
		}
	}
	return row
}
