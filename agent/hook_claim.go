package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/plan"
)

const (
	briefFile = "brief.md"
	claimLock = "claim.lock"
	// noCard is the ClaimError of a session that lost every race, which is nobody's fault.
	noCard = "another slot was first, and no other card is ready"
	// hookKilled is why there is no card when the hook did not live to say.
	hookKilled = "the prompt hook was killed"
)

// prompt claims for a session's first prompt only, and only when that is the loop's. What a person types later, and
// machine input, look the same to this hook.
func (h hook) prompt(ctx context.Context) *claude.Output {
	first, loop := false, !h.Plain && strings.TrimSpace(h.ev.Prompt) == claude.LoopPrompt
	if lock, err := state.Try(h.Slot.Path(claimLock)); err == nil {
		defer lock.Release()
	}
	err := h.Update(func(r *session.Record) {
		first, r.Tried, r.Stalled, r.Dozing, r.Failure = !r.Tried, true, "", time.Time{}, session.Failure{}
		r.Claiming = r.Claiming || loop && first && r.Card == 0
	})
	switch {
	case loop && err != nil:
		return claude.Block("slotkit: " + err.Error())
	case loop && first && h.Card == 0:
		if err := h.claim(ctx); err != nil {
			why := text.Safe(err.Error())
			if exit.Code(err) == exit.NoClaim {
				why = noCard
			}
			_ = h.Update(func(r *session.Record) { r.ClaimError = why })
			return claude.Block("slotkit claimed no card: " + why)
		}
		_ = h.Update(func(r *session.Record) { r.Claiming = false }) // failing that, the slot gives the card back
	case !loop || !h.Holds():
		return nil
	}
	out := claude.Tell(h.ev.Name, h.briefing(ctx, ""))
	out.Specific.Title = sessionName(h.Slot.N, h.Work)
	return out
}

func sessionName(slot int, w session.Work) string {
	if w.Card == 0 {
		return fmt.Sprintf("slot %d", slot)
	}
	return text.Fit(fmt.Sprintf("#%d %s", w.Card, w.Title), 80)
}

func (h *hook) claim(ctx context.Context) error {
	q, err := h.queue(ctx)
	if err != nil {
		return err
	}
	busy, err := occupied(ctx, q.Workspace, h.Slot)
	if err != nil {
		return err
	}
	e, err := q.ClaimNext(ctx, q.Slot(h.Slot.N), slices.Concat(h.Skip, busy.cards()))
	if err != nil {
		return err
	}
	h.Work = session.Work{Card: e.Number, Title: card.Name(e.Card), Branch: e.Claim.Branch, Lease: e.Claim.Lease, PR: e.Claim.PR, Stage: "build"}
	if card.NeedsPlan(e.Card, q.Config.Plan) && e.Claim.Approval == nil {
		h.Work.Stage = "plan"
	}
	if err = h.Update(func(r *session.Record) { r.Work = h.Work }); err == nil {
		err = h.prepare(ctx, q, e)
	}
	// What is not known to be the machine's fault may be the card's, and must not come round for ever.
	if err != nil && !card.IsTransient(err) && exit.Code(err) == exit.Failed && !strings.Contains(err.Error(), " is full") {
		_, failed := h.Release(ctx, q, "its worktree could not be prepared: "+err.Error())
		return errors.Join(err, failed)
	}
	return err
}

// prepare puts the card's work in the worktree, and writes its brief.
func (h *hook) prepare(ctx context.Context, q *card.Queue, e card.Entry) error {
	base, err := q.FetchBase(ctx)
	if err != nil {
		return err
	}
	notes, err := h.checkOut(ctx, q, base)
	if err != nil {
		return err
	}
	if path, err := plan.Restore(ctx, q, e.Claim); err != nil {
		return err
	} else if path != "" {
		notes = append(notes, fmt.Sprintf("The approved spec is in `%s`. Commit it as it is.", path))
	}
	brief, err := q.Brief(ctx, e, card.Situation{Headless: h.Headless, Worktree: notes})
	if err != nil {
		return err
	}
	return state.WriteFile(handouts(h.Slot, briefFile), []byte(brief), 0o600)
}

// briefing is the brief with the ledger as it is now. It uses no network.
func (h hook) briefing(ctx context.Context, lead string) string {
	brief, err := os.ReadFile(handouts(h.Slot, briefFile))
	if err != nil {
		brief = fmt.Appendf(nil, "# Card #%d: %s\n\nIts branch is `%s`. `mage card show %[1]d` has the rest.\n", h.Card, h.Title, h.Branch)
	}
	whole := lead + string(brief)
	if q, err := h.queue(ctx); err == nil {
		c, _ := q.ClaimOf(ctx, h.Card)
		whole += card.Ledger(c.Notes)
	}
	path := handouts(h.Slot, "briefing.md")
	if len(whole) <= claude.MaxContext || state.WriteFile(path, []byte(whole), 0o600) != nil {
		return whole
	}
	head, _, _ := strings.Cut(whole, "\n## ")
	return fmt.Sprintf("%s\nThe rest of the brief is long. Read all of %s before you do anything else.", text.Fit(head, claude.MaxContext/2), path)
}
