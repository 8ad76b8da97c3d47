package attention

import (
	"time"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
)

// Report records one of Claude Code's events. at is when its hook started.
//
// Deprecated: Use [Observe].
func Report(slot session.Slot, rec session.Record, ev claude.Event, at time.Time) error {
	return Observe(slot, rec, ev.Translate(), at)
}
