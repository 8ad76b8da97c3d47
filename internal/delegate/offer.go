package delegate

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/workspace"
)

const (
	// probeLimit is the longest that a broken client can hold up a session's start.
	probeLimit = 10 * time.Second
	// probeLife spares most sessions the wait, and still notices a login.
	probeLife = 30 * time.Minute
)

// Offer decides whether a slot's sessions are told that they can delegate. Its zero value is ready for use.
type Offer struct {
	probed time.Time
	works  bool
}

// Stands reports whether an agent can take the tasks of a session of this kind. It starts no program where the agent is
// not installed.
func (o *Offer) Stands(ctx context.Context, ws *workspace.Workspace, agent drivers.Delegate, kind string) bool {
	if !ws.Config.Agent.Delegate || kind == agent.Profile().Kind {
		return false
	}
	setup := drivers.Setup(agent, ws, "")
	if _, err := driver.Program(agent, setup); err != nil {
		return false
	}
	if time.Since(o.probed) > probeLife {
		ctx, cancel := context.WithTimeout(ctx, probeLimit)
		defer cancel()
		err := agent.CanDelegate(ctx, setup)
		logging.Dropped(err, "offer sessions a delegate")
		*o = Offer{probed: time.Now(), works: err == nil}
	}
	return o.works
}
