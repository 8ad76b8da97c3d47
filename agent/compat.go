package agent

import (
	"context"
	"io"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/internal/hook"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Hook answers one of Claude Code's events, with nil when there is nothing to say.
//
// Deprecated: Use [ServeHook].
func Hook(ctx context.Context, input io.Reader) (*claude.Output, error) {
	h, err := hook.Read(claude.NewDriver(), input)
	if h == nil {
		return nil, err
	}
	return h.Event.Payload.(claude.Event).Answer(h.Answer(ctx))
}

// Client returns the program that agent.command names.
//
// Deprecated: The agent's driver finds it.
func Client(ws *workspace.Workspace) (string, error) {
	return driver.Program(drivers.Default(), drivers.Setup(drivers.Default(), ws, ""))
}

// Plugin returns Claude Code's plugin for a folder, with the repository's own skill and instructions.
//
// Deprecated: The agent's driver writes it.
func Plugin(ws *workspace.Workspace, dir string) claude.Plugin {
	agent := drivers.Setup(drivers.Default(), ws, dir).Config
	return claude.Plugin{Dir: dir, Skill: agent.Skill, Instructions: agent.Instructions}
}

// Held is a slot's session and the card that it was given.
//
// Deprecated: Run the agent's commands instead, such as `slotkit card release`.
type Held struct {
	Slot session.Slot
	session.Record
}

// Current returns the session that this process runs in. Its Card is 0 when it was given none.
//
// Deprecated: See [Held].
func Current() (Held, bool) {
	if s := caller.FromEnvironment().Session; s != nil {
		return Held{s.Slot, s.Record}, true
	}
	return Held{}, false
}

func (h Held) session() *work.Session { return work.Of(h.Slot, h.Record) }

// Proof is the lease with which the session writes to its card.
func (h Held) Proof() card.Lease { return h.session().Proof() }

// Release gives the card up. The attempt counts.
func (h Held) Release(ctx context.Context, q *card.Queue, reason string) (card.Claim, error) {
	return h.session().GiveUp(ctx, q, reason)
}

// Park sets the card aside for a person.
func (h Held) Park(ctx context.Context, q *card.Queue, reason string) (card.Claim, error) {
	return h.session().Park(ctx, q, reason)
}

// HandedOff records the outcome of a hand-off, and returns it.
func (h Held) HandedOff(outcome error) error { return h.session().HandedOff(outcome) }

// Update changes the record, unless the slot has moved on to another session.
func (h Held) Update(change func(*session.Record)) error {
	return h.Slot.Amend(h.Launch, change) //nolint:staticcheck // one deprecated name forwards to another
}

// Stage shows where the card is on its way.
func (h Held) Stage(stage string, pull int) { h.session().Reach(lifecycle.Stage(stage), pull) }

// Reached notes whether a command got through to the forge and the remote, and returns its outcome.
func (h Held) Reached(outcome error) error { return h.session().CommandRan(outcome) }

// BindPlan turns a plan that a person approved in this session into the approval of the card's spec.
func (h Held) BindPlan(ctx context.Context, q *card.Queue) error {
	return h.session().RecordPlan(ctx, q)
}

// BindReview writes to the claim a passing review that its hook could not.
func (h Held) BindReview(ctx context.Context, q *card.Queue) error {
	return h.session().RecordReviews(ctx, q)
}
