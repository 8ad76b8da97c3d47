// Package agent wires a slot together. Its jobs are in the packages below it: internal/supervisor runs the loop,
// internal/hook answers a session's events, internal/rescue empties a slot and internal/lander schedules landing.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/slotkit/slotkit/agent/internal/hook"
	"github.com/slotkit/slotkit/agent/internal/lander"
	"github.com/slotkit/slotkit/agent/internal/supervisor"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/pr"
)

// MaxSlot is the highest slot number.
const MaxSlot = session.Max

// Options says how a slot runs.
type Options struct {
	Number   int  // 0 takes the lowest free one
	Once     bool // quit after one card
	Drain    bool // quit once nothing is ready or waiting to land
	Headless bool
	Plan     bool   // only draft plans, and quit when no ready card lacks one
	Label    string // take only cards with this label, or with all of several that commas part
	Agent    string // the kind of agent, in place of agent.kind
	In       *os.File
	Out, Log io.Writer
}

// Run runs a slot until it is told to quit or ctx ends. In the latter case it saves the work and releases its card.
func Run(ctx context.Context, ws *workspace.Workspace, o Options) error {
	d, err := drivers.Named(cmp.Or(o.Agent, ws.Config.Agent.Kind))
	if err != nil {
		return err
	}
	return supervisor.Run(ctx, ws, d, supervisor.Options(o))
}

// ServeHook reads one event of a session and writes the answer, if there is one. An error makes the client block a
// prompt or a tool call that could not be checked. Outside a slot it does nothing.
func ServeHook(ctx context.Context, input io.Reader, output io.Writer) error {
	h, err := hook.Read(drivers.Current(), input)
	if h == nil {
		return err
	}
	return h.Driver.Encode(output, h.Event, h.Answer(ctx))
}

// Lander lands pull requests, with a lasting worktree of its own for the gate.
func Lander(q *card.Queue, tell func(pr.Item)) pr.Lander { return lander.New(q, tell) }

// EndSession marks the session that this process runs in as finished. The hook at the end of its turn then ends it,
// by when its last message is in the transcript. A signal from here would cut that off.
func EndSession() error {
	who := caller.FromEnvironment()
	s := who.Session
	switch {
	case who.Role == caller.Person:
		return fmt.Errorf("this is not a slot's session, so there is nothing to end: `%s slot` starts one", invoked.Name())
	case s == nil || !s.Slot.Running() || !caller.UnderClient(s.Record):
		return errors.New("this is not the session that the slot started, but one inside it or after it: exit it in the usual way")
	case s.Holds() && s.Aside == nil:
		return fmt.Errorf("card #%d is not finished: run `%s pr handoff`, or else `%[2]s card release` or `%[2]s card park` with a --reason",
			s.Card, invoked.Name())
	}
	_, err := s.Apply(lifecycle.EndRequested{})
	return err
}
