package ledger

import (
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
)

// Observe closes the asks that one of Claude Code's events shows to be over.
//
// Deprecated: Use [CloseEnded].
func Observe(slot session.Slot, rec session.Record, ev claude.Event, at time.Time) error {
	return CloseEnded(slot, rec, ev.Translate(), at)
}

// AnswerChangesInput reports whether the call runs with another input than the one that was asked about.
//
// Deprecated: Use [claude.ToolCall.AnswerChangesInput].
func AnswerChangesInput(call claude.ToolCall) bool { return call.AnswerChangesInput() }

// Fingerprint tells tool calls apart.
//
// Deprecated: Use [claude.ToolCall.Fingerprint].
func Fingerprint(call claude.ToolCall) string { return call.Fingerprint() }
