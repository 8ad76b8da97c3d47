package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/steer"
	"github.com/slotkit/slotkit/internal/workspace"
)

// pausing makes the RunE of pause and resume. Its queue has no forge, so that both work while the forge's API does not.
func pausing(run func(ctx context.Context, q *card.Queue) error) func(*cobra.Command, []string) error {
	return inWorkspace(func(ctx context.Context, ws *workspace.Workspace, _ []string) error {
		if err := caller.Identify(ws.State).MayPause(); err != nil {
			return err
		}
		q, err := card.OpenClaims(ctx, ws)
		if err != nil {
			return err
		}
		return run(ctx, q)
	})
}

func (a *app) pause() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "pause",
		Short:   "Stop claiming and landing, in every clone",
		Long:    "Stop claiming and landing in every clone, and turn off auto-merge for the cards' pull requests. Sessions finish their cards.",
		Example: examples(`pause --reason "release 2.0 is being cut"`),
		Args:    takes(0, 0),
		RunE: pausing(func(ctx context.Context, q *card.Queue) error {
			standing, err := steer.Pause(ctx, q, reason)
			if standing == nil {
				return err
			}
			fmt.Fprintln(a.out, steer.Paused(*standing), "`"+invoked.Name()+" resume` ends the pause.")
			if err != nil {
				return fmt.Errorf("auto-merge may still be on, so fix this and run `%s pause` again: %w", invoked.Name(), err)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "the `text` that says why, for everyone's `"+invoked.Name()+" status`")
	return cmd
}

func (a *app) resume() *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "Go on claiming and landing after a pause",
		Args:  takes(0, 0),
		RunE: pausing(func(ctx context.Context, q *card.Queue) error {
			said, err := steer.Resume(ctx, q)
			if err != nil {
				return err
			}
			fmt.Fprintln(a.out, said)
			return nil
		}),
	}
}
