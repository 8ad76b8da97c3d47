package cardview

import (
	"slices"

	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/journal"
)

// Agents returns the agent to name beside each of a card's events. All are empty unless one is not the default agent.
func Agents(events []journal.Event) []string {
	agents := make([]string, len(events))
	if !slices.ContainsFunc(events, func(e journal.Event) bool { return !drivers.IsDefault(e.Agent) }) {
		return agents
	}
	// A tenure's agent is its first session's until another starts, as when the slot is restarted with the other agent.
	byLease := map[string]string{}
	for _, e := range slices.Backward(events) {
		if namesAgent(e) {
			byLease[e.Lease] = e.Agent
		}
	}
	for i, e := range events {
		if namesAgent(e) {
			byLease[e.Lease] = e.Agent
		}
		if e.Slot != 0 {
			agents[i] = byLease[e.Lease]
		}
	}
	return agents
}

func namesAgent(e journal.Event) bool {
	return e.Agent != "" && e.Lease != "" && (e.Kind == journal.Session || e.Kind == journal.Claim)
}
