package inbox

import (
	"context"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/aside"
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

// Unattended words a request that nobody is there to answer, as the reason for parking its card.
//
// Deprecated: [Raise] sets a headless session's card aside with the ask itself.
func Unattended(request string, choices []string) (string, error) {
	request, err := checkText(request, "request")
	ask := aside.Ask{Detail: request, Choices: choices}
	return ask.Reason(0), err
}
