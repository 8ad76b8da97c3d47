package card

import (
	"cmp"
	"context"
	"slices"

	"github.com/slotkit/slotkit/forge"
)

// MaxImport is the limit on a file of cards, in bytes.
const MaxImport = 64 << 20

// Record is a card as JSON, in listings and in files of cards.
type Record struct {
	Number    int      `json:"number"`
	Title     string   `json:"title"`
	Body      string   `json:"body"`
	State     State    `json:"state"`
	Labels    []string `json:"labels"`
	Priority  *int     `json:"priority"`
	BlockedBy []int    `json:"blocked_by"`
	Claimant  *string  `json:"claimant"`
	Attempts  int      `json:"attempts"`
	PR        *int     `json:"pr"`
	Why       string   `json:"why,omitempty"`
	Plan      string   `json:"plan,omitempty"` // none, drafted, approved or stale; only in listings

	// These three are only in listings as well.
	Ending Ending  `json:"ending,omitempty"` // of a card that is done: merged or closed
	Cost   float64 `json:"cost_usd,omitempty"`
	Tokens int64   `json:"tokens,omitempty"`
}

// Record returns the entry as JSON.
func (e Entry) Record() Record {
	r := Record{Number: e.Number, Title: e.Title, Body: e.Body, State: e.State, Labels: append([]string{}, e.Labels...),
		Priority: &e.Priority, BlockedBy: append([]int{}, e.Blockers()...), Attempts: e.Claim.Attempts, Why: e.Why}
	if e.State == Working || e.State == HandedOff {
		r.Claimant = new(e.Claim.Owner.String())
	}
	if e.Claim.PR != 0 {
		r.PR = &e.Claim.PR
	}
	return r
}

// Listing is Record, with what an export leaves out since no import could bring it back.
func (e Entry) Listing() Record {
	r := e.Record()
	r.Ending = e.Ending()
	r.Cost = e.Claim.Cost()
	r.Tokens = e.Claim.Tokens()
	return r
}

// Detail is one card as JSON, with all that its claim remembers.
type Detail struct {
	Record
	Branch     string      `json:"branch,omitempty"`
	Reason     string      `json:"reason,omitempty"`
	Spent      Usage       `json:"spent"`
	Notes      []Note      `json:"notes,omitempty"`
	History    []Tenure    `json:"history,omitempty"`
	Extensions []Extension `json:"extensions,omitempty"`
}

// Detail returns the entry as JSON, with its history.
func (e Entry) Detail() Detail {
	c := e.Claim
	history := slices.Clone(c.History)
	for i := range history {
		history[i].Lease = "" // a lease lets its bearer write, so it is not printed
	}
	return Detail{e.Listing(), c.Branch, c.Reason, c.Spent(), c.Notes, history, c.Extensions}
}

// Imported counts what Import did.
type Imported struct {
	Added      int          `json:"added"`
	Present    int          `json:"present"` // skipped, since a card with the same title and body exists, or is in Notes.Edited
	Renumbered bool         `json:"renumbered"`
	Unread     int          `json:"unread,omitempty"` // of those added, the cards with a line that looks like a blocker and names no card
	LeftOut    *Omissions   `json:"left_out,omitempty"`
	Notes      *ImportNotes `json:"notes,omitempty"`
}

// Import files the cards of a file, or none of them when one is wrong. The local forge keeps their
// numbers where all are free. Importing a file twice adds nothing.
func (q *Queue) Import(ctx context.Context, name, source string) (done Imported, err error) {
	cards, err := q.parseImport(name, source)
	if err != nil {
		return done, err
	}
	plan, err := q.planAgainstForge(ctx, cards)
	if err != nil {
		return done, err
	}
	err = q.file(ctx, plan)
	for _, in := range plan.add {
		if err == nil && in.State == Parked {
			err = q.SetAside(ctx, plan.numbers[in.Number], cmp.Or(in.Why, "imported as parked"))
		}
	}
	done.Added, done.Present = len(plan.add), len(cards)-len(plan.add)
	done.Unread = plan.countUnread(q.Forge.Info().URL)
	done.LeftOut = plan.omissions()
	done.Notes = plan.notes(isJSONArray(source))
	done.Renumbered = done.Notes != nil && done.Notes.Numbers != nil
	return done, err
}

func (q *Queue) planAgainstForge(ctx context.Context, cards []incoming) (*importPlan, error) {
	if err := q.Shared.Sync(ctx); err != nil {
		return nil, err
	}
	existing, err := q.Forge.Cards(ctx, forge.Query{Closed: true})
	if err != nil {
		return nil, err
	}
	return planImport(cards, existing, q.Forge.Info().URL)
}

func (q *Queue) file(ctx context.Context, plan *importPlan) error {
	defer q.forget()
	if importer, ok := q.Forge.(forge.Importer); ok {
		return plan.atOnce(ctx, importer)
	}
	return plan.oneByOne(ctx, q.Forge)
}
