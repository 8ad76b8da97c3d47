// Package quick answers Claude Code's hook events.
//
// Deprecated: Use agent.ServeHook.
package quick

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/internal/hook"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/work"
)

// Hook is one event, and the slot in which it was fired.
type Hook struct {
	Event  claude.Event
	Slot   session.Slot
	Record session.Record
	Unread error // why there is no Record

	started time.Time
}

// Read takes a hook's input. Outside a slot it reads nothing, and returns nil.
func Read(input io.Reader) (*Hook, error) {
	h, err := hook.Read(claude.NewDriver(), input)
	if h == nil {
		return nil, err
	}
	return &Hook{h.Event.Payload.(claude.Event), h.Slot, h.Record, h.Unread, h.Started}, nil
}

func (h *Hook) forward(mayPush func() error) *hook.Hook {
	return &hook.Hook{
		Session: work.Of(h.Slot, h.Record), Driver: claude.NewDriver(), Event: h.Event.Translate(),
		Unread: h.Unread, Started: h.started, MayPush: mayPush,
	}
}

func (h *Hook) output(reply driver.Reply) *claude.Output {
	out, err := h.Event.Answer(reply)
	logging.Dropped(err, "encode a hook's reply")
	return out
}

// Answer deals with the event, so done is always true. mayPush is the guard's.
func (h *Hook) Answer(mayPush func() error) (_ *claude.Output, done bool) {
	return h.output(h.forward(mayPush).Answer(context.Background())), true
}

// Frequent reports whether the event is of a kind that comes with tool calls.
func (h *Hook) Frequent() bool {
	return slices.Contains([]string{claude.PreToolUse, claude.PostToolUse, claude.PostToolUseFailure, claude.PostToolBatch, claude.Notification}, h.Event.Name)
}

// Report shows the event to the operator.
func (h *Hook) Report() { h.forward(nil).Report() }

// Tell gives the main agent news and its mail, along with a tool's result.
func (h *Hook) Tell(news []string) *claude.Output { return h.output(h.forward(nil).Inform(news)) }
