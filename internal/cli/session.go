package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/workspace"
)

// inQueue makes the RunE of a command that works on the current repository's cards.
func inQueue(run func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error) func(*cobra.Command, []string) error {
	return inWorkspace(func(ctx context.Context, ws *workspace.Workspace, args []string) error {
		who := caller.Identify(ws.State)
		if who.Role == caller.Agent && who.Session != nil {
			ws.Config.Base = who.Session.Base // the main checkout may have changed branches since the slot started
		}
		q, err := card.Open(ctx, ws)
		if err != nil {
			return err
		}
		if own, ok := who.CardSession(); ok {
			return own.CommandRan(run(ctx, who, q, args))
		}
		return run(ctx, who, q, args)
	})
}
