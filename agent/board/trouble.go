package board

import (
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/usagelimit"
)

// UsageLimit is a limit of an agent's account, until whose end no slot on the machine starts a session of that agent.
type UsageLimit struct {
	Agent string    `json:"agent,omitempty"`
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
	// Guessed is set when the agent did not name the end, so that Until is only the next try.
	Guessed bool `json:"guessed,omitempty"`
}

// usageLimitsAt returns the default agent's limit and those of the others. The first names its agent only beside another.
func usageLimitsAt(now time.Time, slots []Slot) (ofDefault UsageLimit, others []UsageLimit) {
	for _, kind := range config.Kinds() {
		stored, holds := usagelimit.At(kind, now)
		limit := UsageLimit{Agent: kind, Until: stored.Until, Why: stored.Why, Guessed: stored.Guessed}
		switch {
		case !holds:
		case drivers.IsDefault(kind):
			ofDefault = limit
		default:
			others = append(others, limit)
		}
	}
	if len(others) == 0 && !hasOtherAgent(slots) {
		ofDefault.Agent = ""
	}
	return ofDefault, others
}

// markTroubled shows a running slot as needing a person while a trouble stands in its way, whatever its session does.
func markTroubled(row Slot, standing []trouble.Trouble) Slot {
	at := slices.IndexFunc(standing, func(t trouble.Trouble) bool { return t.Concerns(row.Slot) && !t.Spares(row.Agent) })
	if at < 0 || row.State == stopped || row.Attention == attention.NeedsYou {
		return row
	}
	row.Attention = attention.NeedsYou
	row.State = string(attention.NeedsYou)
	row.Since = standing[at].Since
	row.Why = standing[at].Detail
	return row
}
