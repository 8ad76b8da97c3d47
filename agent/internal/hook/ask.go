package hook

import (
	"context"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/logging"
)

// asked waits for an answer from the list of asks, or until the ask times out.
func (h *Hook) asked(ctx context.Context) driver.Reply {
	if h.Event.Request.Kind == driver.Plan && h.needsNoPerson(h.Event.Request.Plan) {
		h.Event.Kind = driver.ToolWanted // the client fires no event for the answer
		h.Report()
		return driver.Reply{Verb: driver.Allow, Mode: h.Mode}
	}
	reply, err := inbox.AwaitReply(ctx, h.Slot, h.Record, h.Event)
	logging.Dropped(err, "list a request among the asks", "slot", h.Slot.N, "card", h.Card) // the terminal's dialog still works
	if now, _ := h.Slot.Record().Read(); now.Aside != nil && now.Aside.Spec.Path != "" {
		logging.Dropped(h.CommitSpec(ctx), "commit the spec", "slot", h.Slot.N, "card", h.Card) // it is saved with the other files
	}
	return reply
}
