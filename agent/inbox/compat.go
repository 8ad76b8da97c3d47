package inbox

import (
	"context"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
)

// Await lists a PermissionRequest among the asks, and returns the hook's output once it is answered.
//
// Deprecated: Use [AwaitReply].
func Await(ctx context.Context, slot session.Slot, rec session.Record, ev claude.Event) (*claude.Output, error) {
	reply, err := AwaitReply(ctx, slot, rec, ev.Translate())
	if err != nil {
		return nil, err
	}
	return ev.Answer(reply)
}

// Summary words a PermissionRequest on one line.
//
// Deprecated: Use [Summarize].
func Summary(ev claude.Event) string { return Summarize(ev.Translate()) }
