package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/workspace"
)

func (a *app) slot() *cobra.Command {
	o := agent.Options{In: a.in, Out: a.out, Log: a.log}
	var labels labelFilter
	cmd := &cobra.Command{
		Use:   "slot [N]",
		Short: "Work through the ready cards in this terminal",
		Long: "Run one fresh session of Claude Code or Codex for each ready card, in slot N's own worktree, and land what is handed off.\n" +
			"With no N it takes the lowest free number. While it waits, Enter opens a plain session and Ctrl-C quits.",
		Args: takes(0, 1),
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, args []string) (err error) {
			if len(args) > 0 {
				if o.Number, err = strconv.Atoi(args[0]); err != nil || o.Number < 1 || o.Number > agent.MaxSlot {
					return exit.Usagef("%q is not a slot: give a number from 1 to %d, or none", args[0], agent.MaxSlot)
				}
			}
			o.Label = strings.Join(labels, ",")
			return agent.Run(ctx, ws, o)
		}),
	}
	cmd.Flags().BoolVar(&o.Once, "once", false, "quit after one card")
	cmd.Flags().BoolVar(&o.Drain, "drain", false, "quit once nothing is ready or waiting to land")
	cmd.Flags().BoolVar(&o.Headless, "headless", false, "run with no terminal; a card that asks is set aside at once")
	cmd.Flags().BoolVar(&o.Plan, "plan", false, "only draft a plan for each ready card that needs one, then quit")
	cmd.Flags().StringVar(&o.Agent, "agent", "", "run this `kind` of agent, claude or codex, in place of agent.kind")
	labels.register(cmd, "take only cards with this `label` (repeatable: all of them)")
	return cmd
}

func (a *app) endSession() *cobra.Command {
	return &cobra.Command{
		Use:   "end-session",
		Short: "End this slot's session, so that the next one starts",
		Long:  "End the slot's session that this runs in, after its last message. Its card must be handed off, released or parked.",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			err := agent.EndSession()
			if err == nil {
				fmt.Fprintln(a.out, "The session ends with your next message.")
			}
			return err
		},
	}
}

func (a *app) hook() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Handle an event of a slot's session (its agent runs this)",
		Long:  "Read one of the agent's hook events on standard input, and answer it. Outside a slot's session it does nothing.",
		Args:  takes(0, 0),
		RunE: interruptible(func(ctx context.Context, _ []string) error {
			return agent.ServeHook(ctx, a.in, a.out)
		}),
	}
}
