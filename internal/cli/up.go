package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent"
	"github.com/slotkit/slotkit/agent/up"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/workspace"
)

func (a *app) up() *cobra.Command {
	o := up.Options{Log: a.log}
	var stop bool
	var kinds []string
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Open slots in tmux, zellij or herdr as cards are ready",
		Long: "Stay running, and open another slot whenever a card is ready, no slot is idle or starting, and the machine has room.\n" +
			"Outside tmux, zellij and herdr, print the commands to run instead.",
		Args: takes(0, 0),
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, _ []string) error {
			for _, kind := range kinds {
				if _, err := drivers.Named(kind); err != nil {
					return err
				}
			}
			o.Agents = strings.Join(kinds, ",")
			mux := up.Detect()
			refusal := caller.Identify(ws.State).MayRunSlots()
			switch {
			case o.Max < 1 || o.Max > agent.MaxSlot:
				return exit.Usagef("--max is %d: give a number from 1 to %d", o.Max, agent.MaxSlot)
			case !(o.Load > 0):
				return exit.Usagef("--load is %g: give a number above 0, such as 0.75", o.Load)
			case refusal != nil:
				return refusal
			case stop:
				return a.stopSlots(ctx, ws)
			case mux == "":
				a.printSlotCommands(ws, o.Max, kinds)
				return nil
			}
			ws.Repo.Unattended = true
			q, err := card.Open(ctx, ws)
			if err != nil {
				return err
			}
			return up.Run(ctx, q, mux, o)
		}),
	}
	cmd.Flags().IntVar(&o.Max, "max", 3, "run at most `N` slots, those started by hand included")
	cmd.Flags().Float64Var(&o.Load, "load", 0.75, "open another slot only under this `load` average per core")
	cmd.Flags().StringSliceVar(&kinds, "agent", nil, "open slots with this `kind` of agent, in place of agent.kind (repeatable: some of each)")
	cmd.Flags().BoolVar(&stop, "stop", false, "open no more slots, and let each finish its card and quit")
	return cmd
}

func (a *app) printSlotCommands(ws *workspace.Workspace, most int, kinds []string) {
	missing := up.Missing(ws.State, most)
	if len(missing) == 0 {
		fmt.Fprintf(a.log, "Enough slots are running: `%s status` shows them, and --max allows more.\n", invoked.Name())
		return
	}
	fmt.Fprintf(a.log, "This is not tmux, zellij or herdr. Run each line in a terminal of its own, in %s:\n", ws.Main)
	for _, n := range missing {
		line := fmt.Sprint(invoked.Name(), " slot ", n)
		if len(kinds) > 0 {
			line += " --agent " + kinds[(n-1)%len(kinds)]
		}
		fmt.Fprintln(a.out, line)
	}
}

func (a *app) stopSlots(ctx context.Context, ws *workspace.Workspace) error {
	asked, err := up.Stop(ctx, ws.State)
	for _, slot := range asked {
		if rec, _ := slot.Record().Read(); rec.Holds() {
			fmt.Fprintf(a.out, "Slot %d quits once card #%d is finished.\n", slot.N, rec.Card)
		} else {
			fmt.Fprintf(a.out, "Slot %d takes no more cards, and quits.\n", slot.N)
		}
	}
	if err == nil && len(asked) == 0 {
		fmt.Fprintln(a.out, "No slot is running.")
	} else if err == nil {
		fmt.Fprintf(a.log, "Until they quit, slots still land pull requests: `%s pause` stops that.\n", invoked.Name())
	}
	return err
}
