package hook

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/spec"
)

// asked waits for an answer from the list of asks. With no terminal there is nobody to wait for.
func (h *Hook) asked(ctx context.Context) driver.Reply {
	if !h.Headless {
		reply, err := inbox.AwaitReply(ctx, h.Slot, h.Record, h.Event)
		logging.Dropped(err, "list a request among the asks", "slot", h.Slot.N, "card", h.Card) // the terminal's dialog still works
		return reply
	}
	summary := inbox.Summarize(h.Event)
	h.Journal(journal.Ask, "with nobody to answer: "+summary)
	why := "A headless session needs a person. " + summary
	if h.Event.Request.Kind == driver.Plan {
		logging.Dropped(h.commitSpec(ctx), "commit the spec", "slot", h.Slot.N, "card", h.Card) // it is saved with the other files
		why = fmt.Sprintf("The plan needs approval: read the spec on %s, then run `mage plan approve %d` and `mage card ready %[2]d`.", h.Branch, h.Card)
	}
	h.Try(lifecycle.LimitReached{Halt: session.Halt{Why: why, Park: true}})
	return refuse("No person is watching, so slotkit parks the card with this request. Stop here.")
}

// commitSpec puts the spec on the card's branch, where a person on any machine can read and approve it.
func (h *Hook) commitSpec(ctx context.Context) error {
	repo := (&git.Repo{Root: h.Worktree}).Internal()
	found, err := spec.Find(ctx, repo, "", h.Card)
	if err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "add", "--", found.Path); err != nil {
		return err
	}
	_, err = repo.Run(ctx, "commit", "--no-gpg-sign", "-m", fmt.Sprintf("Plan card %d", h.Card), "--", found.Path)
	return err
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
