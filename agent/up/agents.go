package up

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/drivers"
)

// kinds lists the agents that new slots may run.
func (u *opener) kinds() []string {
	return strings.Split(cmp.Or(u.Agents, u.q.Config.Agent.Kind), ",")
}

// unpaused returns those of the kinds that have no paused slot. A new slot of the others would pause too.
func (c census) unpaused(kinds []string) []string {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return c.paused[kind] })
}

// kindFor picks the agent of a new slot, whose last process left rec. The agent that began a card can resume its
// conversation. Otherwise it is the one with the fewest slots, and among those the first.
func (c census) kindFor(rec session.Record, kinds []string) string {
	kinds = c.unpaused(kinds)
	if began := drivers.KindOf(rec.Agent); rec.Holds() && slices.Contains(kinds, began) {
		return began
	}
	return slices.MinFunc(kinds, func(a, b string) int { return cmp.Compare(c.slotsOf[a], c.slotsOf[b]) })
}
