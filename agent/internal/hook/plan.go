package hook

import (
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/planning"
	"github.com/slotkit/slotkit/spec"
)

// A session that presents its plan in the client's own dialog, and not with `mage plan submit`.

// checkInHook is how long an agent may take over a plan here. The client ends this hook after five minutes.
const checkInHook = 4 * time.Minute

// planPresented has the dialog show the card's spec, so that what is approved is what will be built.
func (h *Hook) planPresented(ctx context.Context) driver.Reply {
	q, e, err := h.card(ctx)
	if err == nil && !card.NeedsPlan(e.Card, q.Config.Plan) {
		return driver.Reply{Verb: driver.Proceed}
	}
	var shown string
	if err == nil {
		shown, err = h.preparePlan(ctx, q, e.Claim)
	}
	if err != nil {
		return refuse("slotkit cannot ask for the plan's approval: " + err.Error())
	}
	return driver.Reply{Verb: driver.Present, Text: shown}
}

func (h *Hook) card(ctx context.Context) (*card.Queue, card.Entry, error) {
	q, err := h.Queue(ctx)
	if err != nil {
		return nil, card.Entry{}, err
	}
	e, err := q.Get(ctx, h.Card)
	return q, e, err
}

func (h *Hook) preparePlan(ctx context.Context, q *card.Queue, c card.Claim) (shown string, err error) {
	s, err := h.specToPresent(ctx, q, c)
	if err != nil {
		return "", err
	}
	decision := planning.Decision{Approved: planning.IsApproved(ctx, q, s)}
	if !decision.Approved {
		checker := h.PlanChecker(q)
		checker.Timeout = checkInHook
		if decision, err = checker.Check(ctx, s); err != nil {
			return "", err
		}
	}
	shown = s.Text
	if !decision.Approved {
		shown = planning.Show(ctx, q, c, s, decision.Referral)
	}
	_, err = h.Apply(lifecycle.PlanPresented{Spec: planning.Digest(s.Text), Approved: decision.Approved})
	return shown, err
}

// specToPresent returns the worktree's spec. A session cannot edit that while it is in plan mode, so its plan replaces
// a spec that is missing or unfinished, or that a person has answered already.
func (h *Hook) specToPresent(ctx context.Context, q *card.Queue, c card.Claim) (spec.Spec, error) {
	planned, noSpec := h.ParseSpec(h.Event.Tool.Plan)
	if onDisk, err := spec.Find(ctx, q.Repo, "", h.Card); err == nil {
		answered := planning.Digest(onDisk.Text) == h.Presented.Spec || c.Approval != nil && c.Approval.Covers(onDisk)
		if isRevision := answered && noSpec == nil; !isRevision {
			return onDisk, nil
		}
	}
	if noSpec != nil {
		return planned, fmt.Errorf("the plan must be the card's whole spec, in the form that the brief gives. As a spec: %w", noSpec)
	}
	if err := h.WriteSpec(planned); err != nil {
		return planned, err
	}
	return spec.Find(ctx, q.Repo, "", h.Card)
}

// needsNoPerson reports whether a plan is the one that was approved before its dialog.
func (h *Hook) needsNoPerson(plan string) bool {
	return h.Presented.Approved && h.Event.FromMainAgent() && planning.Digest(plan) == h.Presented.Spec
}

// planApproved records the plan that has just been approved, and returns what the model must know.
func (h *Hook) planApproved(ctx context.Context) []string {
	if !h.Holds() {
		return nil
	}
	if h.needsNoPerson(h.Event.Text) {
		h.Reach(lifecycle.StageBuild, 0)
		return []string{"slotkit has the approval of the spec. Commit it, and leave it as it is."}
	}
	switch path, err := h.recordPlan(ctx); {
	case err != nil:
		return []string{fmt.Sprintf("slotkit: %v\nFix that, then run `%s plan submit`.", err, invoked.Name())}
	case path != "":
		return []string{fmt.Sprintf("slotkit has recorded the approval of the spec in %s. Commit it, and leave it as it is.", path)}
	}
	return nil
}

// recordPlan returns the path of the approved spec, or "" for another plan of a card that needs no spec.
func (h *Hook) recordPlan(ctx context.Context) (path string, err error) {
	approved, noSpec := h.ParseSpec(h.Event.Text)
	if noSpec != nil {
		if q, e, err := h.card(ctx); err == nil && !card.NeedsPlan(e.Card, q.Config.Plan) {
			return "", nil
		}
		return "", fmt.Errorf("the approved plan is no spec, and does not count: %w", noSpec)
	}
	if _, err := h.Apply(lifecycle.PlanApproved{Plan: h.Event.Text}); err != nil {
		return "", err
	}
	q, err := h.Queue(ctx)
	if err != nil {
		return "", err
	}
	onDisk, _ := spec.Find(ctx, q.Repo, "", h.Card)           // one that cannot be read is replaced too
	if !(spec.Approval{Text: approved.Text}).Covers(onDisk) { // the person has edited it in the dialog
		if err := h.WriteSpec(approved); err != nil {
			return "", err
		}
	}
	return approved.Path, h.RecordPlan(ctx, q)
}
