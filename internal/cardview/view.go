// Package cardview gathers all that one clone can know of a card, for its own view on the page. Its strings come from
// agents and cards, so never render them as markup.
package cardview

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/report"
	"github.com/slotkit/slotkit/internal/steer"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/weblink"
)

// maxEvents is how many of a card's latest events are shown.
const maxEvents = 200

// View is a card as a person reads it.
type View struct {
	Card     int         `json:"card"`
	Title    string      `json:"title"`
	State    card.State  `json:"state"`
	Ending   card.Ending `json:"ending,omitempty"`
	Why      string      `json:"why,omitempty"`
	Priority int         `json:"priority"`
	Labels   []string    `json:"labels,omitempty"`
	Blockers []int       `json:"blockers,omitempty"`
	Ask      string      `json:"ask,omitempty"`  // the id of one that waits for an answer
	Slot     int         `json:"slot,omitempty"` // of this clone, if its session works on the card
	// Unanswered is set for a card that was parked with a question, which making it ready drops.
	Unanswered bool `json:"unanswered,omitempty"`

	// Outsider is the author, unless they are known to be trusted. Making the card ready then vouches for its text.
	Outsider string `json:"outsider,omitempty"`
	Digest   string `json:"digest"`

	Cost     float64 `json:"cost_usd"`
	Tokens   int64   `json:"tokens,omitempty"`
	Worked   string  `json:"worked,omitempty"`
	Attempts string  `json:"attempts,omitempty"`

	URL      string `json:"url,omitempty"`
	PR       int    `json:"pr,omitempty"`
	PRURL    string `json:"pr_url,omitempty"`
	CheckURL string `json:"check_url,omitempty"`

	History     []Event `json:"history"`
	HistoryNote string  `json:"history_note,omitempty"`

	Text     Part   `json:"-"`
	Spec     Part   `json:"-"`
	Diff     Part   `json:"-"`
	Failures []Part `json:"-"`
}

// Part is a long text. Its note says where it comes from and what is left out, or why there is none.
type Part struct {
	Note    string
	Content string
	Format  inbox.Format
}

// Event is a line of `card log`.
type Event struct {
	At    time.Time    `json:"at"`
	Slot  int          `json:"slot,omitempty"`
	Agent string       `json:"agent,omitempty"` // see Agents
	Kind  journal.Kind `json:"kind"`
	Text  string       `json:"text"`
}

// reader holds what several parts of a view are made from.
type reader struct {
	q     *card.Queue
	entry card.Entry
	claim card.Claim

	pull     forge.Status // zero if the card has none
	whyEnded string
	pullErr  error
	base     string
	baseErr  error
}

// Read fails only if the card itself cannot be read. Any other failure is in the note of the part that it spoils.
func Read(ctx context.Context, q *card.Queue, b board.Board, number int) (View, error) {
	e, err := q.Get(ctx, number)
	if err != nil {
		return View{}, err
	}
	r := reader{q: q, entry: e, claim: e.Claim}
	r.whyEnded, r.pull, r.pullErr = q.ReadEnding(ctx, e.Card, e.Claim)
	r.base, r.baseErr = q.FetchBase(ctx)
	events, logErr := q.Log(ctx, number)

	v := r.heading(ctx, b)
	v.Text = r.text(v.Outsider)
	v.Spec = r.spec(ctx, r.ownSlot())
	v.Diff = r.diff(ctx)
	v.Failures = r.failures(ctx, events)
	v.History, v.HistoryNote = r.history(events, logErr)
	return v, nil
}

// Digest names a card's title and body.
func Digest(c forge.Card) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.Title+"\x00"+c.Body)))
}

func (r reader) heading(ctx context.Context, b board.Board) View {
	e := r.entry
	c := r.claim
	site := r.q.Forge.Info()
	e.Why = cmp.Or(steer.PullTroubleFrom(e, r.whyEnded, r.pull, r.pullErr), e.Why)
	v := View{
		Card: e.Number, Title: text.Line(e.Title), State: e.State, Ending: e.Ending(), Why: steer.Standing(e),
		Priority: e.Priority, Labels: r.ownLabels(), Blockers: e.Blockers(), Digest: Digest(e.Card),
		URL: cmp.Or(e.URL, weblink.Issue(site, e.Number)), PR: c.PR, PRURL: weblink.Pull(site, c.PR), CheckURL: r.checkURL(),
		Unanswered: c.Ask != nil,
	}
	v.Cost, v.Tokens = report.CostOf(c, r.q.State)
	if _, why := c.CameBack(); v.Why == "" && why != "" {
		v.Why = "last time: " + text.Line(why)
	}
	if trusted, _ := r.q.Trusts(ctx, e.Author); !trusted { // as for MakeReady, a doubt counts as a no
		v.Outsider = cmp.Or(text.Line(e.Author), "its author")
	}
	if len(c.History) > 0 {
		v.Worked = text.Span(c.Spent().Time() + c.Forgiven.Time())
	}
	if c.Attempts > 0 { // a park, a release and making it ready give attempts back
		v.Attempts = fmt.Sprintf("%d of %d", c.Attempts, r.q.Config.Cards.MaxAttempts)
	}
	if i := slices.IndexFunc(b.Asks, func(a inbox.Ask) bool { return a.Card == e.Number && !a.Denied }); i >= 0 {
		v.Ask = b.Asks[i].ID
	}
	if absence := r.holderAbsence(b); absence != "" {
		v.Why = text.Line(strings.TrimSuffix(fmt.Sprintf("%s, %s; %s", c.Owner, absence, e.Why), "; "))
	} else {
		v.Slot = r.ownSlot()
	}
	return v
}

// ownSlot returns the slot of this clone that holds the card, or 0.
func (r reader) ownSlot() int {
	if r.entry.State != card.Working || r.claim.Owner.Clone != r.q.Me.Clone {
		return 0
	}
	return r.claim.Owner.Slot
}

// holderAbsence says why nobody works on a card that is held, in words that follow the holder's name, or is "".
func (r reader) holderAbsence(b board.Board) string {
	own := slices.IndexFunc(b.Slots, func(slot board.Slot) bool { return slot.Host == "" && slot.Slot == r.ownSlot() })
	switch {
	case r.entry.State != card.Working:
		return ""
	case own >= 0 && b.Slots[own].Dead:
		return "which is dead"
	case own >= 0 && b.Slots[own].State == "stopped":
		return "which is stopped"
	case r.claim.Expired(time.Now()):
		return "whose lease has run out"
	}
	return ""
}

// ownLabels leaves out those that only repeat the state and the priority.
func (r reader) ownLabels() []string {
	return slices.DeleteFunc(slices.Clone(r.entry.Labels), func(label string) bool {
		return label != r.q.Config.Plan.ExemptLabel && slices.Contains(r.q.Labels(), label)
	})
}

// text is never cut, since a person may vouch for it. For the same reason an outsider's is not rendered.
func (r reader) text(outsider string) Part {
	body := strings.TrimSpace(r.entry.Body)
	switch {
	case body == "":
		return Part{Note: "The card has only its title."}
	case outsider != "":
		return Part{Note: "As typed by " + outsider + ", who is not known to have write access.", Content: body, Format: inbox.Plain}
	}
	return Part{Content: body, Format: inbox.Markdown}
}

func (r reader) history(events []journal.Event, err error) (shown []Event, note string) {
	shown = []Event{}
	if err != nil {
		return shown, unreadable("history", err).Note
	}
	if len(events) == 0 {
		return shown, "Nothing has happened to it yet."
	}
	var notes []string
	if len(events) > maxEvents {
		notes = append(notes, fmt.Sprintf("These are the last %d of %d events: `%s card log %d` prints them all.",
			maxEvents, len(events), invoked.Name(), r.entry.Number))
	}
	if holder := r.holderElsewhere(); holder != "" {
		notes = append(notes, "It was worked on in another clone, by "+holder+". Only that clone knows each step.")
	}
	first := max(0, len(events)-maxEvents)
	agents := Agents(events)[first:]
	for i, e := range events[first:] {
		shown = append(shown, Event{At: e.At, Slot: e.Slot, Agent: agents[i], Kind: e.Kind, Text: text.Line(e.Text)})
	}
	return shown, strings.Join(notes, " ")
}

// holderElsewhere names the card's latest holder in another clone, or returns "".
func (r reader) holderElsewhere() string {
	for _, tenure := range slices.Backward(r.claim.History) {
		// A tenure that an older slotkit wrote names no clone.
		if clone := cmp.Or(tenure.Clone, r.claim.Owner.Clone); clone != "" && clone != r.q.Me.Clone {
			return text.Line(tenure.By)
		}
	}
	return ""
}

func unreadable(what string, err error) Part {
	return Part{Note: fmt.Sprintf("The %s cannot be read: %s", what, text.Line(text.HideCredentials(err.Error())))}
}
