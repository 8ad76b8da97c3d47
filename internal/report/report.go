// Package report says what happened in a period: which cards landed, wait or failed, what they cost, and where the
// slots' time went. Its strings come from agents and cards, so never render them as markup.
package report

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/timesheet"
)

// Report is what `mage report --json` prints. No list is null.
type Report struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`

	Landed  []Card `json:"landed"` // the latest first, as are Failed and Closed
	Failed  []Card `json:"failed"`
	Closed  []Card `json:"closed"`
	Waiting []Card `json:"waiting"` // in the order of Awaitables, and then of the queue
	Working []Card `json:"working"`
	Drafts  []Card `json:"-"`

	Asks     []Ask     `json:"asks"` // the open ones that belong to no card, such as troubles
	Setbacks []Setback `json:"setbacks"`
	Flaky    []Tally   `json:"flaky"`
	Denied   []Tally   `json:"denied"`

	OpenAsks    int                `json:"open_asks"` // those of cards too
	Cost        float64            `json:"cost_usd"`
	Tokens      int64              `json:"tokens,omitempty"` // of the agents that report no dollars, which Cost leaves out
	Seconds     Seconds            `json:"seconds"`
	Slots       []Slot             `json:"slots"`
	Paused      *pause.Record      `json:"paused,omitempty"`
	UsageLimit  board.UsageLimit   `json:"usage_limit,omitzero"`
	OtherLimits []board.UsageLimit `json:"other_usage_limits,omitempty"`
	Warnings    []string           `json:"warnings,omitempty"` // why it may be incomplete or out of date
}

// Ask is something that waits for a person.
type Ask struct {
	ID  string    `json:"id"`
	At  time.Time `json:"at"`
	Why string    `json:"why"`
}

func (f facts) asksOfNoCard() []Ask {
	asks := []Ask{}
	for _, ask := range f.board.Asks {
		if ask.Card == 0 && !ask.Denied {
			asks = append(asks, Ask{ID: ask.ID, At: ask.Since, Why: oneLine(ask.Summary)})
		}
	}
	return asks
}

// facts is all that a report is made from.
type facts struct {
	since, until time.Time
	me           card.Owner
	forge        forge.Info
	budget       config.Budget

	entries []card.Entry
	board   board.Board
	meters  meters
	events  []journal.Event          // this clone's, in the period
	latest  map[int]timesheet.Latest // by the number of this clone's slot
}

func (f facts) within(at time.Time) bool { return !at.Before(f.since) }

// report does no I/O and reads no clock.
func (f facts) report() Report {
	r := Report{Since: f.since, Until: f.until, Paused: f.board.Paused, UsageLimit: f.board.UsageLimit, OtherLimits: f.board.OtherLimits,
		Warnings: f.board.Warnings, Seconds: noSeconds(), Asks: f.asksOfNoCard(), OpenAsks: len(f.board.Asks),
		Landed: []Card{}, Failed: []Card{}, Closed: []Card{}, Waiting: []Card{}, Working: []Card{}, Setbacks: []Setback{}}
	for _, e := range f.entries {
		f.addCard(&r, e)
	}
	f.addClosedUnclaimed(&r)
	latestFirst := func(a, b Card) int { return b.At.Compare(a.At) }
	slices.SortStableFunc(r.Landed, latestFirst)
	slices.SortStableFunc(r.Failed, latestFirst)
	slices.SortStableFunc(r.Closed, latestFirst)
	slices.SortStableFunc(r.Waiting, func(a, b Card) int { return slices.Index(Awaitables, a.For) - slices.Index(Awaitables, b.For) })
	slices.SortStableFunc(r.Setbacks, func(a, b Setback) int { return b.At.Compare(a.At) })
	r.Flaky = f.tally(journal.Flaky, "a step that an older slotkit did not name")
	r.Denied = f.tally(journal.Denied, "a call in another clone, whose own report names it")
	r.Cost, r.Tokens = f.cost()
	r.Slots = f.slots()
	for _, slot := range r.Slots {
		for activity, seconds := range slot.Seconds {
			r.Seconds[activity] += seconds
		}
	}
	return r
}
