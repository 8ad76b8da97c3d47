package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent/statusline"
	"github.com/slotkit/slotkit/internal/exit"
)

func (a *app) statusline() *cobra.Command {
	var own bool
	cmd := &cobra.Command{
		Use:   "statusline",
		Short: "Print a session's statusline (Claude Code runs this)",
		Long: "Read Claude Code's statusline JSON on standard input and print three lines: the card, its cost and the usage limits.\n" +
			"To keep your own statusline in slots, set agent.statusline = false in slotkit.toml.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := statusline.Run(a.in, a.out, own)
			if errors.Is(err, exit.ErrUsage) {
				return usageError(cmd, err)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&own, "own", false, "book the cost and the limits, then run the statusline of your own Claude Code settings")
	return cmd
}
