package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/report"
	"github.com/slotkit/slotkit/internal/workspace"
)

func (a *app) report() *cobra.Command {
	var asJSON, whole bool
	var period string
	cmd := &cobra.Command{
		Use:     "report",
		Short:   "Say what landed, what waits and what failed, and what it cost",
		Long:    "Say what landed, what waits and what failed, what it cost and where the slots' time went. It works from any clone.",
		Example: examples("report", "report --since 18:00", "report --since 7d --all"),
		Args:    takes(0, 0),
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, _ []string) error {
			since, err := report.ParseSince(period, time.Now())
			if err != nil {
				return err
			}
			if err := caller.Identify(ws.State).MayReport(); err != nil {
				return err
			}
			boards, err := board.Open(ctx, ws)
			if err != nil {
				return err
			}
			source := report.Source{Board: boards}
			r, readErr := source.Read(ctx, since)
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case asJSON:
				err = a.printJSON(r)
			default:
				err = r.Print(a.out, whole)
			}
			if err != nil || readErr == nil {
				return err
			}
			return errReported // the report's warnings include it
		}),
	}
	cmd.Flags().StringVar(&period, "since", report.Day, "`when` the period starts: 8h, 3d, 18:00, today, yesterday or a date")
	cmd.Flags().BoolVar(&whole, "all", false, "show every row, and not only what fits the screen")
	jsonFlag(cmd, &asJSON)
	return cmd
}
