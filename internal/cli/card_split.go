package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/invoked"
)

func (a *app) cardSplit() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "split [N] --file F",
		Short: "Propose smaller cards in place of one that is too large",
		Long: "Propose 2 to 20 cards in place of one, as a single ask, and set the card aside. Allowing the ask files them as ready,\n" +
			"with the card's labels, priority and blockers, and the card closes when they have all landed.\n" +
			"The file has one card to a line, as for `" + invoked.Name() + " card import`. blocked_by names the \"number\" of another line, or else a card.",
		Example: `  {"number": 1, "title": "Parse the header", "body": "..."}` + "\n" + `  {"number": 2, "title": "Parse the rows", "body": "...", "blocked_by": [1]}`,
		Args:    takes(0, 1),
	}
	cmd.RunE = inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
		if file == "" {
			return usageError(cmd, errors.New("name the file of the new cards, with --file"))
		}
		number, err := namedCard(ctx, who, q, args)
		if err != nil {
			return err
		}
		if err := who.MayChange(number); err != nil {
			return err
		}
		source, err := a.readInput(file, card.MaxSplit)
		if err != nil {
			return err
		}
		ask, waits, err := q.SplitAsk(ctx, number, file, source)
		if err != nil {
			return err
		}
		own, inSession := who.CardSession()
		switch {
		case waits:
		case inSession:
			err = own.SetAside(ask)
		default:
			err = q.Propose(ctx, number, ask)
		}
		if err != nil {
			return err
		}
		if inSession {
			return a.parkWithAsk(ctx, own)
		}
		fmt.Fprintf(a.out, "Card #%d is parked with the split: `%s asks %s` shows it, and `%[2]s answer %s allow` files the cards.\n",
			number, invoked.Name(), ask.ID)
		return nil
	})
	cmd.Flags().StringVar(&file, "file", "", "the `file` of the new cards; - is standard input")
	return cmd
}
