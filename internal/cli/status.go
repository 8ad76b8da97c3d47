package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// statusTimeout is how long `mage status` waits for the remote.
const statusTimeout = 3 * time.Second

func (a *app) status() *cobra.Command {
	var asJSON, watch bool
	show := func(b board.Board) error {
		if asJSON {
			return a.printJSON(b)
		}
		return b.Print(a.out)
	}
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the slots, the queue, the pools and the open asks",
		Args:  takes(0, 0),
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, _ []string) error {
			source, err := board.Open(ctx, ws)
			switch {
			case err != nil:
				return err
			case watch && !asJSON && text.TerminalOf(a.out).Live:
				return source.Draw(ctx, a.out)
			case watch:
				return source.Watch(ctx, show)
			}
			source.Fetch(ctx, statusTimeout)
			b, readErr := source.Read(ctx)
			if err := show(b); err != nil || readErr == nil {
				return err
			}
			return errReported // the board's warnings include it
		}),
	}
	jsonFlag(cmd, &asJSON)
	cmd.Flags().BoolVar(&watch, "watch", false, "keep showing it until Ctrl-C; with --json, print a line at every change")
	return cmd
}
