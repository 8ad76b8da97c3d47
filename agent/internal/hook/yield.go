package hook

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/lifecycle"
)

// commandPoll is how often the end of a turn looks whether the session's commands have ended.
const commandPoll = 500 * time.Millisecond

// awaitCommands keeps a turn open while one of slotkit's commands runs on, such as a gate, or a command waits for its
// permission. Nothing would wake the model at its end, and a headless client would exit and take it along. The model
// then goes on at no cost in nudges.
func (h *Hook) awaitCommands(ctx context.Context) {
	client, yields := h.Driver.(driver.Yielder)
	if !yields || !h.Holds() {
		return
	}
	pending := func() bool { return client.RunsOwnCommand() || inbox.HookWaits(h.Slot, h.Record) }
	if !pending() {
		return
	}
	for clock.Sleep(ctx, commandPoll) == nil {
		if !pending() {
			h.Try(lifecycle.MailPosted{Message: "slotkit: " + client.CommandEnded()})
			return
		}
	}
}
