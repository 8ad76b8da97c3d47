package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/workspace"
)

func (a *app) card() *cobra.Command {
	cmd := group("card", "File, list and steer cards",
		a.cardAdd(), a.cardClaim(), a.cardClose(), a.cardEdit(), a.cardExport(), a.cardImport(), a.cardList(), a.cardLog(),
		a.cardNote(), a.cardPark(), a.cardReady(), a.cardRelease(), a.cardRevoke(), a.cardShow())
	cmd.Long = cmd.Short + ".\n\nN is a card's number, like 12 or '#12', or its issue's URL."
	return cmd
}

// cardSession returns the session that the command runs in, if it was given one of q's cards. In any other
// repository, such as one that a test made, a session is a user like any other.
func cardSession(q *card.Queue) (agent.Held, bool) {
	held, ok := ownCard()
	return held, ok && held.Slot.State == q.State
}

// byPerson refuses a session that works on a card: it could otherwise write its own instructions.
func byPerson(q *card.Queue) error {
	if held, ok := cardSession(q); ok {
		return fmt.Errorf("that is for a person to do, and this session works on card #%d: "+
			"file new work with `mage card add`, or ask for the change with `mage card park --reason \"...\"`", held.Card)
	}
	return nil
}

// steering makes the RunE of a command by which a person changes the card that its one argument names.
func steering(run func(ctx context.Context, q *card.Queue, number int) error) func(*cobra.Command, []string) error {
	return inQueue(func(ctx context.Context, _ *workspace.Workspace, q *card.Queue, args []string) error {
		if err := byPerson(q); err != nil {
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
func namedCard(ctx context.Context, q *card.Queue, args []string) (int, error) {
	if len(args) > 0 {
		return q.ParseNumber(args[0])
	}
	if held, ok := cardSession(q); ok {
		return held.Card, nil
	}
	branch, _ := q.Repo.Run(ctx, "branch", "--show-current")
	if number := card.OfBranch(branch); number != 0 {
		return number, nil
	}
	return 0, exit.Usagef("give the card's number (after --card for `pr` and `extend`), since this is neither its session nor its branch: `mage card list` shows the cards")
}

// workedCard is namedCard for a change that a session may make to its own card only. held is nil for a person.
func workedCard(ctx context.Context, q *card.Queue, args []string) (number int, held *agent.Held, err error) {
	number, err = namedCard(ctx, q, args)
	session, ok := cardSession(q)
	switch {
	case err != nil || !ok:
		return number, nil, err
	case number != session.Card:
		return 0, nil, fmt.Errorf("this session works on card #%d and cannot change #%d: leave the number out", session.Card, number)
	}
	return number, &session, nil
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
