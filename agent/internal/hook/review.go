package hook

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/review"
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
	if reviewer, byCommand := work.ReviewerFor(q, h.Agent); byCommand { // a session does not choose its judge
		return "", fmt.Errorf("%s reviews here, and no subagent: run `%s pr review`", reviewer.Name, invoked.Agent())
	}
	if err := h.RecordReviews(ctx, q); err != nil {
		return "", err
	}
	packet, diff, err := pr.Packet(ctx, q, h.Card)
	if err != nil {
		return "", err
	}
	// With no last line end, the client counts as many lines as there are to read.
	if err := state.WriteFile(h.handout(diff), []byte(strings.TrimSuffix(packet, "\n")), 0o600); err != nil {
		return "", err
	}
	_, err = h.Apply(lifecycle.ReviewRequested{Diff: diff})
	return h.handout(diff), err
}

func (h *Hook) handout(diff string) string { return work.Handouts(h.Slot, "review-"+diff+".md") }

// noteRead records how much of its handout a reviewer has read.
func (h *Hook) noteRead() {
	reviewer, read := h.Event.Subagent.ID, h.Event.Read
	if diff := h.Reviews[reviewer]; diff != "" && filepath.Clean(read.Path) == h.handout(diff) {
		h.Try(lifecycle.HandoutRead{Reviewer: reviewer, Excerpt: read.Excerpt})
	}
}

// subagentEnded records the verdict of a reviewer that was bound to a diff.
func (h *Hook) subagentEnded(ctx context.Context) {
	reviewer := h.Event.Subagent.ID
	if h.Reviews[reviewer] == "" || !h.Holds() {
		return
	}
	round := review.Round{At: h.Started.UTC(), Diff: h.Reviews[reviewer], Verdict: review.Judge(h.Event.Text, h.Read[reviewer]), Findings: h.Event.Text}
	reviewed := lifecycle.Reviewed{Reviewer: reviewer, Round: round}
	reviewed.WriteError = h.recordRound(ctx, &reviewed)
	logging.Dropped(reviewed.WriteError, "write a verdict to the claim", "slot", h.Slot.N, "card", h.Card)
	h.Try(reviewed)
}

// recordRound writes the round to the claim, and fills in how many rounds have failed and how many may.
func (h *Hook) recordRound(ctx context.Context, reviewed *lifecycle.Reviewed) error {
	q, err := h.Queue(ctx)
	if err != nil {
		return err
	}
	c, err := q.RecordRound(ctx, h.Proof(), reviewed.Round)
	reviewed.Failures = c.Review.Failures
	reviewed.MaxRounds = q.Config.Review.MaxRounds
	return err
}
