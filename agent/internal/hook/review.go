package hook

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/pr"
)

// reviewRequested replaces the reviewer's prompt, so that the session cannot tell it what to think or which diff to see.
func (h *Hook) reviewRequested(ctx context.Context) driver.Reply {
	path, err := h.writeReviewHandout(ctx)
	if err != nil {
		return refuse("slotkit cannot start the review: " + err.Error())
	}
	return driver.Reply{Verb: driver.Review, Title: fmt.Sprintf("Review card #%d", h.Card), Text: "Review the change in " + path}
}

func (h *Hook) writeReviewHandout(ctx context.Context) (path string, err error) {
	q, err := h.Queue(ctx)
	if err != nil {
		return "", err
	}
	packet, diff, err := pr.Packet(ctx, q, h.Card)
	if err != nil {
		return "", err
	}
	path = work.Handouts(h.Slot, "review-"+diff+".md")
	if err := state.WriteFile(path, []byte(packet), 0o600); err != nil {
		return "", err
	}
	_, err = h.Apply(lifecycle.ReviewRequested{Diff: diff})
	return path, err
}

// subagentEnded records the verdict of a reviewer that was bound to a diff.
func (h *Hook) subagentEnded(ctx context.Context) {
	diff := h.Reviews[h.Event.Subagent.ID]
	if diff == "" || !h.Holds() {
		return
	}
	passed, given := pr.Verdict(h.Event.Text)
	reviewed := lifecycle.Reviewed{Reviewer: h.Event.Subagent.ID, Findings: h.Event.Text, Passed: passed, NoVerdict: !given}
	reviewed.WriteError = h.recordVerdict(ctx, diff, &reviewed)
	logging.Dropped(reviewed.WriteError, "write a verdict to the claim", "slot", h.Slot.N, "card", h.Card)
	h.Try(reviewed)
}

// recordVerdict writes the verdict to the claim, and fills in how many rounds have failed and how many may.
func (h *Hook) recordVerdict(ctx context.Context, diff string, reviewed *lifecycle.Reviewed) error {
	q, err := h.Queue(ctx)
	if err != nil {
		return err
	}
	c, err := q.RecordVerdict(ctx, h.Proof(), diff, reviewed.Passed)
	reviewed.Failures = c.Review.Failures
	reviewed.MaxRounds = q.Config.Review.MaxRounds
	return err
}
