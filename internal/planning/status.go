// Package planning is the work on plans ahead of their sessions: where each card's plan stands, and what an approval
// leaves in a person's checkout.
package planning

import (
	"context"
	"slices"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/spec"
)

// Status is where a card's plan stands. Scripts rely on these words.
type Status string

// The statuses.
const (
	None     Status = "none"
	Drafted  Status = "drafted" // there is a spec, and nobody has approved it
	Approved Status = "approved"
	Stale    Status = "stale" // the base has changed under the approval
)

// Statuses returns the status of each entry, by the base as last fetched. What cannot be read counts as no spec.
func Statuses(ctx context.Context, q *card.Queue, entries []card.Entry) []Status {
	base, err := q.BaseTip(ctx)
	logging.Dropped(err, "read the base for its specs")
	drafted := slices.Concat(specsIn(ctx, q, ""), specsIn(ctx, q, base))
	statuses := make([]Status, len(entries))
	for i, e := range entries {
		switch c := e.Claim; {
		case c.Ask.Is(aside.Plan):
			statuses[i] = Drafted
		case c.Approval != nil && isStale(ctx, q, e, base):
			statuses[i] = Stale
		case c.Approval != nil:
			statuses[i] = Approved
		case slices.Contains(drafted, e.Number), slices.Contains(specsOnBranch(ctx, q, e), e.Number):
			statuses[i] = Drafted
		default:
			statuses[i] = None
		}
	}
	return statuses
}

func specsIn(ctx context.Context, q *card.Queue, rev string) []int {
	cards, err := spec.Cards(ctx, q.Repo, rev)
	logging.Dropped(err, "list the specs", "rev", rev)
	return cards
}

func specsOnBranch(ctx context.Context, q *card.Queue, e card.Entry) []int {
	if e.Claim.Branch == "" || e.State == card.Done {
		return nil
	}
	tip, err := q.Repo.Resolve(ctx, "refs/heads/"+e.Claim.Branch)
	if tip == "" && err == nil {
		tip, err = q.Shared.Tip(ctx, e.Claim.Branch)
	}
	logging.Dropped(err, "read a card's branch", "card", e.Number)
	if tip == "" {
		return nil
	}
	return specsIn(ctx, q, tip)
}

// isStale reports whether the card's next session would have to ask again. Once work has begun on an approval, the base
// may move.
func isStale(ctx context.Context, q *card.Queue, e card.Entry, base string) bool {
	if e.State == card.Working || e.State == card.Done || e.Claim.PR != 0 {
		return false
	}
	approval := *e.Claim.Approval
	freshness, err := spec.Check(ctx, q.Repo, spec.Spec{Card: e.Number, Path: approval.Path, Text: approval.Text}, approval, base)
	logging.Dropped(err, "check an approval", "card", e.Number)
	return !freshness.Fresh
}

// Planned lists the cards with the ready label that need no plan drafted: they are exempt, or have a fresh approval.
func Planned(ctx context.Context, q *card.Queue) (cards []int, err error) {
	if _, err := q.FetchBase(ctx); err != nil {
		return nil, err
	}
	entries, err := q.List(ctx, forge.Query{Label: q.Config.Cards.ReadyLabel})
	for i, status := range Statuses(ctx, q, entries) {
		if status == Approved || !card.NeedsPlan(entries[i].Card, q.Config.Plan) {
			cards = append(cards, entries[i].Number)
		}
	}
	return cards, err
}
