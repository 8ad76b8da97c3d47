package hook

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/lifecycle"
)

const (
	// commandPoll is how often the end of a turn looks whether the session's commands have ended.
	commandPoll = 500 * time.Millisecond
	// longestHold is under the day after which the client ends this hook.
	longestHold = 23 * time.Hour
)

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
	news := "your command is still waiting. End your turn again."
	for began := time.Now(); time.Since(began) < longestHold; {
		if clock.Sleep(ctx, commandPoll) != nil {
			return
		}
		if !pending() {
			news = client.CommandEnded()
			break
		}
	}
	h.Try(lifecycle.MailPosted{Message: "slotkit: " + news})
}
