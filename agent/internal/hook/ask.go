package hook

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
)

// asked waits for an answer from the list of asks, or until the ask times out.
func (h *Hook) asked(ctx context.Context) driver.Reply {
	reply, err := inbox.AwaitReply(ctx, h.Slot, h.Record, h.Event)
	logging.Dropped(err, "list a request among the asks", "slot", h.Slot.N, "card", h.Card) // the terminal's dialog still works
	if now, _ := h.Slot.Record().Read(); now.Aside != nil && now.Aside.Spec.Path != "" {
		logging.Dropped(h.CommitSpec(ctx), "commit the spec", "slot", h.Slot.N, "card", h.Card) // it is saved with the other files
	}
	return reply
}

// planApproved records the plan that a person has just approved, and returns what the model must know.
func (h *Hook) planApproved(ctx context.Context) []string {
	if !h.Holds() {
		return nil
	}
	switch needed, err := h.recordPlan(ctx); {
	case err != nil:
		return []string{fmt.Sprintf("slotkit: %v\nFix that, then run `mage plan-check`.", err)}
	case !needed:
		return nil
	}
	return []string{"slotkit has recorded the approval of the spec as it is now."}
}

func (h *Hook) recordPlan(ctx context.Context) (needed bool, err error) {
	if _, err := h.Apply(lifecycle.PlanApproved{Plan: h.Event.Text}); err != nil {
		return false, err
	}
	q, err := h.Queue(ctx)
	if err != nil || q.Config.Plan.Approval == "off" {
		return false, err
	}
	return true, h.RecordPlan(ctx, q)
}
