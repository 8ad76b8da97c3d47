package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/operator"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/plan"
)

// prompted claims a card for the prompt that starts work, and gives the model its brief.
func (h *Hook) prompted(ctx context.Context) driver.Reply {
	if lock, err := state.Try(work.ClaimLock(h.Slot)); err == nil {
		defer lock.Release()
	}
	if h.Stalled != "" || !h.Expecting.IsZero() { // the prompt is an answer, typed in the terminal
		operator.Answered(h.Slot.State, time.Now())
	}
	effects, err := h.Apply(lifecycle.Prompted{StartsWork: h.Event.StartsWork})
	if err != nil && h.Event.StartsWork && !h.Plain {
		return refuse("slotkit: " + err.Error())
	}
	logging.Dropped(err, "record a prompt", "slot", h.Slot.N)
	_, claim := lifecycle.Find[lifecycle.ClaimCard](effects)
	_, brief := lifecycle.Find[lifecycle.Brief](effects)
	if claim {
		if err := h.claim(ctx); err != nil {
			failure := claimFailure(err, h.Card != 0)
			if trouble.Report(h.Slot.State, h.Slot.N, err) { // the slot need only wait
				failure.Fault = session.TransientFault
			}
			h.Try(failure)
			return refuse("slotkit claimed no card: " + failure.Why)
		}
		h.Try(lifecycle.Briefed{}) // failing that, the slot releases the card
	} else if !brief {
		return driver.Reply{}
	}
	return driver.Reply{Verb: driver.Inform, Text: h.briefing(ctx, ""), Title: work.Title(h.Slot.N, h.Work)}
}

// claimFailure says whose fault an error is. Once a card is won, what is not known to be the machine's fault may be
// the card's, and must not come round for ever.
func claimFailure(err error, won bool) lifecycle.ClaimFailed {
	failure := lifecycle.ClaimFailed{Why: text.Safe(err.Error())}
	switch {
	case errors.Is(err, card.ErrNoneReady), errors.Is(err, card.ErrClaimLost):
		failure.Fault = session.NoneReady
		failure.Why = "another slot was first or claiming was paused, and no other card is ready"
	case card.IsTransient(err):
		failure.Fault = session.TransientFault
	case state.IsDiskFull(err), errors.Is(err, exit.ErrUsage), errors.Is(err, exit.ErrNoAuth):
	case won:
		failure.Fault = session.CardFault
	}
	return failure
}

func (h *Hook) claim(ctx context.Context) error {
	q, err := h.Queue(ctx)
	if err != nil {
		return err
	}
	q.Only = h.Labels
	q.Agent = h.Agent
	occupied, err := work.FindOccupied(ctx, q.Workspace, h.Slot.N, h.Worktree)
	if err != nil {
		return err
	}
	e, err := h.take(ctx, q, slices.Concat(h.Skip, occupied.Cards(), work.ReadConversations(h.Slot.State).ReservedByOthers(h.Slot)))
	if err != nil {
		return err
	}
	claimed := lifecycle.Claimed{
		Card:    e.Number,
		Title:   card.Name(e.Card),
		Branch:  e.Claim.Branch,
		Lease:   e.Claim.Lease,
		Attempt: e.Claim.Attempts,
		PR:      e.Claim.PR,
		Stage:   lifecycle.StageBuild,
	}
	if card.NeedsPlan(e.Card, q.Config.Plan) && e.Claim.Approval == nil {
		claimed.Stage = lifecycle.StagePlan
	}
	if _, err := h.Apply(claimed); err != nil {
		return err
	}
	return h.prepare(ctx, q, e)
}

// take claims the card that the session was launched for, or else the next.
func (h *Hook) take(ctx context.Context, q *card.Queue, skip []int) (card.Entry, error) {
	switch {
	case h.Wanted == 0:
		return q.ClaimNext(ctx, q.Slot(h.Slot.N), skip)
	case slices.Contains(skip, h.Wanted):
		return card.Entry{}, card.ErrNoneReady
	}
	return q.Claim(ctx, h.Wanted, q.Slot(h.Slot.N))
}

// prepare puts the card's work in the worktree, and writes its brief.
func (h *Hook) prepare(ctx context.Context, q *card.Queue, e card.Entry) error {
	base, err := q.FetchBase(ctx)
	if err != nil {
		return err
	}
	notes, err := h.CheckOut(ctx, q, h.Tree(q.Workspace), base)
	if err != nil {
		return err
	}
	if removed := h.RemovedCommits(ctx, q); removed != "" {
		notes = append(notes, removed)
	}
	restored, err := plan.Restore(ctx, q, e.Claim)
	if err != nil {
		return err
	}
	if restored != "" {
		notes = append(notes, fmt.Sprintf("The approved spec is in `%s`. Commit it as it is.", restored))
	}
	brief, err := q.Brief(ctx, e, h.situation(ctx, q, e, notes))
	if err != nil {
		return err
	}
	return state.WriteFile(work.Handouts(h.Slot, briefFile), []byte(brief), 0o600)
}
