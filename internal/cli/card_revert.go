package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/pr"
)

// maxRevertReason is in bytes.
const maxRevertReason = 8 << 10

func (a *app) cardRevert() *cobra.Command {
	var reason, reasonFile string
	cmd := &cobra.Command{
		Use:   "revert N",
		Short: "Undo a landed card, and reopen it as a draft",
		Long: "Undo a landed card with a new one, which goes through the gate and is handed off to land. If the revert conflicts or\n" +
			"fails the gate, the new card waits for a slot. Card N is reopened as a draft, with the reason.",
		Example: examples(`card revert 12 --reason "it breaks the CSV export"`),
		Args:    takes(1, 1),
		RunE: steering(func(ctx context.Context, q *card.Queue, number int) (err error) {
			if reason, err = a.textOrFile("reason", reason, reasonFile, maxRevertReason); err != nil {
				return err
			}
			checker := work.BaseChecker(q)
			checker.Progress = a.log
			done, err := pr.Revert(ctx, checker, number, strings.TrimSpace(reason))
			if err != nil {
				return err
			}
			for _, warning := range done.Warnings {
				fmt.Fprintln(a.log, warning)
			}
			if done.Undone.Number != 0 {
				fmt.Fprintf(a.out, "Card #%d had landed as pull request #%d: %s\n", number, done.Undone.Number, text.Line(done.Undone.Title))
			}
			fmt.Fprintln(a.out, text.Line(describeRevert(ctx, q, number, done)))
			dependants, err := q.BegunDependants(ctx, number)
			logging.Dropped(err, "find the cards that build on a reverted one", "card", number)
			for _, dependant := range dependants {
				fmt.Fprintf(a.out, "Card #%d builds on it, and goes on: `%s card revoke %[1]d` has it wait.\n", dependant, invoked.Name())
			}
			return a.printStanding(ctx, q, number)
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "the `text` that says why, for the card's next session")
	cmd.Flags().StringVar(&reasonFile, "reason-file", "", "read the reason from this `file`, or - for standard input")
	return cmd
}

func describeRevert(ctx context.Context, q *card.Queue, number int, done pr.Reverting) string {
	switch by := done.By; {
	case by.Card == 0:
		return fmt.Sprintf("The base no longer has the change of card #%d, so there is nothing to land.", number)
	case done.Obstacle != "":
		return fmt.Sprintf("Nothing is reverted yet. %s Card #%d has a slot's session make the revert.", done.Obstacle, by.Card)
	case by.AwaitsLanding():
		return fmt.Sprintf("The revert is card #%d, handed off as pull request #%d. %s", by.Card, by.PR, afterHandOff(ctx, q, by, "", false))
	}
	return fmt.Sprintf("The revert is card #%d, which has not landed: `%s card show %[1]d` says where it stands.", done.By.Card, invoked.Name())
}
