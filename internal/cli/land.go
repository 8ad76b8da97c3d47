package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/pr"
)

func (a *app) land() *cobra.Command {
	var asJSON, noWait bool
	cmd := &cobra.Command{
		Use:   "land",
		Short: "Land the pull requests that were handed off",
		Long: "Land the handed-off pull requests now, in order and in batches, as running slots do by themselves. It waits for checks, but not for people.\n" +
			"One that is red or conflicts goes back to the queue. The exit code is 1 when something here must be fixed first.",
		Args: takes(0, 0),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, _ []string) error {
			if err := who.MayLand(); err != nil {
				return err
			}
			lander := agent.Lander(q, func(item pr.Item) {
				if item.Outcome == pr.Pending && !noWait {
					fmt.Fprintln(a.log, item)
				}
			})
			lander.Progress = a.log
			items, err := lander.Land(ctx, !noWait)
			switch {
			case err != nil:
				return err
			case asJSON:
				err = a.printJSON(items)
			case len(items) == 0:
				fmt.Fprintln(a.out, "Nothing waits to land.")
			default:
				for _, item := range items {
					fmt.Fprintln(a.out, item)
				}
			}
			if slices.ContainsFunc(items, func(item pr.Item) bool { return item.Outcome == pr.Held }) {
				return errReported
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "do what can be done now, and wait for no checks")
	jsonFlag(cmd, &asJSON)
	return cmd
}
