package board

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/usagelimit"
)

// UsageLimit is a limit of the agent's account, until whose end no slot on the machine starts a session.
type UsageLimit struct {
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
	// Guessed is set when the agent did not name the end, so that Until is only the next try.
	Guessed bool `json:"guessed,omitempty"`
}

func usageLimitAt(now time.Time) UsageLimit {
	if limit, holds := usagelimit.At("", now); holds {
		return UsageLimit(limit)
	}
	return UsageLimit{}
}

// markTroubled shows a running slot as needing a person while a trouble stands in its way, whatever its session does.
func markTroubled(row Slot, standing []trouble.Trouble) Slot {
	at := slices.IndexFunc(standing, func(t trouble.Trouble) bool { return t.Concerns(row.Slot) })
	if at < 0 || row.State == stopped || row.Attention == attention.NeedsYou {
		return row
	}
	row.Attention = attention.NeedsYou
	row.State = string(attention.NeedsYou)
	row.Since = standing[at].Since
	row.Why = standing[at].Detail
	return row
}
