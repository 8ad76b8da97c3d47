package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/steer"
	"github.com/slotkit/slotkit/internal/text"
)

func (a *app) cardReady() *cobra.Command {
	return &cobra.Command{
		Use:   "ready N",
		Short: "Put a draft, parked or closed card in the queue",
		Long: "Put a draft, parked or closed card in the queue, with fresh attempts and budgets.\n" +
			"Where its author has no write access, this pins the card's text and prints it. A later edit withdraws the card.",
		Args: takes(1, 1),
		RunE: steering(func(ctx context.Context, q *card.Queue, number int) error {
			e, pinned, err := q.MakeReady(ctx, number)
			if err != nil {
				return err
			}
			if pinned {
				why := e.Author + " is not a trusted author"
				if _, err := q.Trusts(ctx, e.Author); err != nil {
					why = "The forge does not say whether " + e.Author + " has write access"
				}
				fmt.Fprintf(a.out, "%s. This text is pinned for the agent, and an edit withdraws the card:\n\n", text.Line(why))
				for line := range strings.SplitSeq(strings.TrimSpace(card.Name(e.Card)+"\n\n"+card.Visible(e.Body)), "\n") {
					fmt.Fprintln(a.out, "> "+text.Safe(line))
				}
				fmt.Fprintln(a.out)
			}
			return a.printStanding(ctx, q, number)
		}),
	}
}

// printEdited says what an edit means for work that has begun.
func (a *app) printEdited(ctx context.Context, q *card.Queue, number int, edit forge.Edit) error {
	fmt.Fprintf(a.out, "Card #%d is changed.\n", number)
	c, err := q.ClaimOf(ctx, number)
	switch isReworded := edit.Title != nil || edit.Body != nil; {
	case err != nil:
		logging.Dropped(err, "read an edited card's claim", "card", number)
	case len(edit.Block) > 0 && (c.State == card.Working || c.AwaitsLanding()):
		fmt.Fprintf(a.log, "Its work has begun, which a blocker does not stop: `%s card revoke %d` has it wait.\n", invoked.Name(), number)
	case isReworded && c.State == card.Working && len(c.Given) > 0:
		fmt.Fprintln(a.log, text.Line(fmt.Sprintf("It is in progress: %s is given the new text before it can hand off.", c.Owner)))
	case isReworded && c.AwaitsLanding():
		fmt.Fprintf(a.log, "Its pull request was made from the old text, and still lands: `%s card revoke %d` has a session go over it.\n",
			invoked.Name(), number)
	case c.State == card.Parked && len(edit.RemoveLabels) > 0:
		return a.printStanding(ctx, q, number)
	case len(edit.Unblock) > 0:
		if e, err := q.Get(ctx, number); err == nil && e.State == card.Blocked {
			fmt.Fprintf(a.log, "It is still blocked (%s).\n", steer.Standing(e))
		}
	}
	return nil
}

// printStanding says where a card stands after a change.
func (a *app) printStanding(ctx context.Context, q *card.Queue, number int) error {
	said, err := steer.Where(ctx, q, number)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.out, said)
	return nil
}

func (a *app) cardClose() *cobra.Command {
	return &cobra.Command{
		Use:   "close N",
		Short: "Close a card without landing it",
		Long:  "Close a card without landing it. Whoever holds it loses the claim. Its branch stays.",
		Args:  takes(1, 1),
		RunE: steering(func(ctx context.Context, q *card.Queue, number int) error {
			if err := q.Close(ctx, number); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "Card #%d is closed.\n", number)
			return nil
		}),
	}
}

func (a *app) cardRevoke() *cobra.Command {
	var to int
	cmd := &cobra.Command{
		Use:   "revoke N",
		Short: "Take a card from whoever holds it",
		Long:  "Take a card from whoever holds it, or out of landing. Its work is kept, its session is told, and no attempt is counted.",
		Args:  takes(1, 1),
	}
	cmd.RunE = steering(func(ctx context.Context, q *card.Queue, number int) error {
		if cmd.Flags().Changed("to") && (to < 1 || to > agent.MaxSlot) {
			return exit.Usagef("there is no slot %d: give --to a slot's number, from 1 to %d", to, agent.MaxSlot)
		}
		from, err := q.Revoke(ctx, number, to)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.out, "Card #%d is taken from %s.\n", number, text.Line(from.String()))
		return a.printStanding(ctx, q, number)
	})
	cmd.Flags().IntVar(&to, "to", 0, "keep the card for this `slot` of this clone, for up to 30 minutes")
	return cmd
}
