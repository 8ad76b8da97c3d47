package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/delegate"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

func (a *app) delegate() *cobra.Command {
	agent := drivers.ForTasks()
	name := agent.Profile().Name
	var task delegate.Task
	var file string
	cmd := &cobra.Command{
		Use:   "delegate TASK",
		Short: "Give a task to " + name + " and print its answer, from a slot's session",
		Long: "Give a task to " + name + ", in the session's worktree, and print its answer. It knows nothing of the session's conversation.\n" +
			"It works under the session's guards, with no network, and only reads unless --write is given. It never commits.",
		Example: examples(`delegate "Which callers of Parse ignore its error?"`, `delegate --write "Add table tests for cart/total.go"`),
		Args:    takesTextUnless(&file),
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, args []string) (err error) {
			who := caller.Identify(ws.State)
			if who.Role != caller.Agent || who.Session == nil || !who.Slot.Running() {
				return fmt.Errorf("only a slot's session can delegate, in its own worktree: `%s slot` starts one, or run %s yourself", invoked.Operator(), name)
			}
			if task.Text = strings.Join(args, " "); task.Text == "-" {
				file = "-"
			}
			if file != "" {
				if task.Text, err = a.readInput(file, delegate.MaxTask); err != nil {
					return err
				}
			}
			answer, err := delegate.Run(ctx, ws, who.Session, agent, task)
			if err == nil {
				fmt.Fprintln(a.out, answer)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&task.Write, "write", false, "let it change the worktree")
	cmd.Flags().StringVar(&file, "file", "", "read the task from this `file`; - is standard input")
	cmd.Flags().DurationVar(&task.Timeout, "timeout", delegate.DefaultTimeout, "end it after this `time`, of at most "+text.Exact(delegate.MaxTimeout))
	return cmd
}
