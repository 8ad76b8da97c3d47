package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
)

func (a *app) card() *cobra.Command {
	cmd := group("card", "File, list and steer cards",
		a.cardAdd(), a.cardClaim(), a.cardClose(), a.cardEdit(), a.cardExport(), a.cardImport(), a.cardList(), a.cardLog(),
		a.cardNote(), a.cardPark(), a.cardReady(), a.cardRelease(), a.cardRevert(), a.cardRevoke(), a.cardShow(), a.cardSplit())
	cmd.Long = cmd.Short + ".\n\nN is a card's number, like 12 or '#12', or its issue's URL."
	return cmd
}

// steering makes the RunE of a command by which a person changes the card that its one argument names.
func steering(run func(ctx context.Context, q *card.Queue, number int) error) func(*cobra.Command, []string) error {
	return inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
		if err := who.MaySteer(); err != nil {
			return err
		}
		number, err := q.ParseNumber(args[0])
		if err != nil {
			return err
		}
		return run(ctx, q, number)
	})
}

// namedCard returns the card that args name. With none, it is the session's card, else that of the current branch.
func namedCard(ctx context.Context, who caller.Caller, q *card.Queue, args []string) (int, error) {
	if len(args) > 0 {
		return q.ParseNumber(args[0])
	}
	if own, ok := who.CardSession(); ok {
		return own.Card, nil
	}
	if number := branchCard(ctx, q.Repo); number != 0 {
		return number, nil
	}
	return 0, exit.Usagef("give the card's number (after --card for `pr` and `extend`), since this is neither its session nor its branch: "+
		"`%s card list` shows the cards", invoked.Name())
}

// branchCard returns the card whose branch is checked out, or 0.
func branchCard(ctx context.Context, repo *git.Repo) int {
	branch, _ := repo.Branch(ctx) // a failure is no card's branch
	return card.OfBranch(branch)
}

func parseNumbers(q *card.Queue, args []string) ([]int, error) {
	var numbers []int
	for _, arg := range args {
		number, err := q.ParseNumber(arg)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// labelFilter is a --label flag that narrows the queue.
type labelFilter []string

// register refuses an empty label, as from a variable that is not set, which would narrow nothing.
func (f *labelFilter) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringSliceVar((*[]string)(f), "label", nil, usage)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		isBlank := func(label string) bool { return strings.TrimSpace(label) == "" }
		if cmd.Flags().Changed("label") && (len(*f) == 0 || slices.ContainsFunc(*f, isBlank)) {
			return usageError(cmd, errors.New("--label needs a label's name"))
		}
		return nil
	}
}
