package trouble

import (
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// The troubles of the agents' accounts. A kind is a value of agent.kind; empty is the default agent.

// AccountOf is the cause for an agent that is logged out, or out of credit.
func AccountOf(kind string) Cause {
	if kind == "" || kind == config.Claude {
		return agentAccount
	}
	return agentAccount + "-" + Cause(kind)
}

// RaiseAccount records that an agent cannot use its account. detail names the agent and the fix.
func RaiseAccount(dir state.Dir, kind, detail string) error {
	return Raise(dir, AccountOf(kind), detail)
}

// AccountWorks ends an agent's account trouble, once a client that was started at a time has had an answer from its
// model. One that is older than the trouble may hold a login that a new one would not get.
func AccountWorks(dir state.Dir, kind string, started time.Time) {
	cause := AccountOf(kind)
	b, _ := read(dir) // `mage asks` reports what cannot be read
	if t := b.find(cause); t != nil && t.Last.Before(started) {
		logging.Dropped(Clear(dir, cause), "clear a trouble", "cause", cause)
	}
}

// Spares reports whether the trouble is another agent's account, and so nothing to a slot that runs this one.
func (t Trouble) Spares(kind string) bool {
	return strings.HasPrefix(string(t.Cause), string(agentAccount)) && t.Cause != AccountOf(kind)
}
