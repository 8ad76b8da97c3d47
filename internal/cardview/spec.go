package cardview

import (
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

// spec is given the slot of this clone that holds the card, or 0.
func (r reader) spec(ctx context.Context, slot int) Part {
	s, err := r.draftOf(ctx, slot)
	if errors.Is(err, spec.ErrNone) {
		s, err = plan.Find(ctx, r.q, r.claim)
	} else if err != nil {
		return Part{Note: "The session's draft is not a whole spec yet: " + text.Line(err.Error())}
	}
	switch {
	case errors.Is(err, spec.ErrNone) && r.entry.State == card.Working && r.claim.Owner.Clone != r.q.Me.Clone:
		return Part{Note: fmt.Sprintf("No spec has been pushed. A draft by %s cannot be seen from this clone.", text.Line(r.claim.Owner.String()))}
	case errors.Is(err, spec.ErrNone):
		return Part{Note: "It has no spec."}
	case err != nil:
		return unreadable("spec", err)
	}
	return Part{Note: text.Line(s.Path + ", " + approvalOf(s, r.claim.Approval) + "."), Content: s.Text, Format: inbox.Markdown}
}

// draftOf reads the spec in a slot's worktree, which is ahead of every other copy.
func (r reader) draftOf(ctx context.Context, slot int) (spec.Spec, error) {
	if slot == 0 {
		return spec.Spec{}, spec.ErrNone
	}
	record, err := session.Slot{N: slot, State: r.q.State}.Record().Read()
	if err != nil || record.Card != r.entry.Number || record.Worktree == "" { // the board has the error
		return spec.Spec{}, spec.ErrNone
	}
	worktree, err := r.q.Repo.At(ctx, record.Worktree)
	if err != nil { // it is being made or emptied
		return spec.Spec{}, spec.ErrNone
	}
	return spec.Find(ctx, worktree, "", r.entry.Number)
}

func approvalOf(s spec.Spec, approval *spec.Approval) string {
	switch {
	case approval == nil:
		return "not approved"
	case !approval.Covers(s):
		return "changed since it was approved by " + approval.Approver()
	}
	return "approved by " + approval.Approver()
}
