package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/internal/cli/demo"
	"github.com/slotkit/slotkit/internal/cli/demo/standin"
)

func (a *app) demo() *cobra.Command {
	o := demo.Options{Out: a.out}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch three slots land a few cards in a scratch repository",
		Long:  "Run three real slots on a few cards in a scratch repository. It needs no account: a scripted stand-in plays the agent.",
		Args:  takes(0, 0),
		RunE:  interruptible(func(ctx context.Context, _ []string) error { return demo.Run(ctx, o) }),
	}
	cmd.Flags().StringVar(&o.Dir, "dir", "", "keep the repository in this new or empty `folder`")
	cmd.Flags().StringVar(&o.Forge, "forge", "local", "the `kind` of forge: local, or gitea for a throwaway server, which needs gitea on PATH")
	return cmd
}

func (a *app) standIn() *cobra.Command {
	return &cobra.Command{
		Use:                "stand-in",
		Short:              "Play Claude Code from a script, for the demo and the tests",
		Hidden:             true,
		DisableFlagParsing: true,
		Run:                func(_ *cobra.Command, args []string) { os.Exit(standin.Main(args, a.in, a.out, a.log)) },
	}
}
