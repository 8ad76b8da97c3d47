package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/steer"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
)

func (a *app) cardClaim() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "claim [N]",
		Short: "Hold a card for yourself and print its branch",
		Long: "Hold a card, by default the next in the queue, until you release it or hand it off, and print its branch.\n" +
			"No worktree is touched. The exit code is 3 when there is nothing to claim or another claimant was first.",
		Args: takes(0, 1),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
			if err := who.MayClaim(); err != nil {
				return err
			}
			numbers, err := parseNumbers(q, args)
			if err != nil {
				return err
			}
			var e card.Entry
			if len(numbers) == 0 {
				e, err = q.ClaimNext(ctx, q.Me, nil)
			} else {
				e, err = q.Claim(ctx, numbers[0], q.Me)
			}
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(e.Detail())
			}
			fmt.Fprintf(a.log, "Claimed card #%d: %s\n", e.Number, card.Name(e.Card))
			fmt.Fprintln(a.out, text.Line(e.Claim.Branch))
			return nil
		}),
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

// maxReason is the limit on the text of --reason, in bytes. The claim keeps its start.
const maxReason = 1 << 20

// lettingGo makes a command that ends the work on a card, in one way for a session and in another for a person.
func (a *app) lettingGo(cmd *cobra.Command,
	bySession func(ctx context.Context, own *work.Session, q *card.Queue, reason string) (card.Claim, error),
	byPerson func(ctx context.Context, q *card.Queue, number int, reason string) error,
) *cobra.Command {
	var reason, reasonFile string
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 || len(args) == 1 && strings.Contains(strings.TrimSpace(args[0]), " ") {
			return usageError(cmd, errors.New("put the reason after --reason, in quotes"))
		}
		return nil
	}
	cmd.RunE = inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
		number, err := namedCard(ctx, who, q, args)
		if err != nil {
			return err
		}
		if err := who.MayChange(number); err != nil {
			return err
		}
		if reason, err = a.textOrFile("reason", reason, reasonFile, maxReason); err != nil {
			return err
		}
		reason = strings.TrimSpace(reason)
		own, inSession := who.CardSession()
		switch {
		case !inSession:
			if err := byPerson(ctx, q, number, reason); err != nil {
				return err
			}
			return a.printStanding(ctx, q, number)
		case reason == "":
			return exit.Usagef("say why, for whoever has the card next: `%s card %s --reason \"...\"`", invoked.Name(), cmd.Name())
		}
		c, err := bySession(ctx, own, q, reason)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.out, "Card #%d is %s. Stop here: that ends the session, with no need for `%s end-session`.\n",
			number, cmp.Or(c.State, "back in the queue"), invoked.Name())
		return nil
	})
	cmd.Flags().StringVar(&reason, "reason", "", "the `text` that says why; a session must give it")
	cmd.Flags().StringVar(&reasonFile, "reason-file", "", "read the reason from this `file`, or - for standard input")
	return cmd
}

// giveUp checks the base first, since the session may have met its failure without running the gate.
func giveUp(ctx context.Context, own *work.Session, q *card.Queue, reason string) (card.Claim, error) {
	if own.Holds() {
		_, err := own.JudgeBase(ctx, q, true)
		logging.Dropped(err, "check the base")
	}
	return own.GiveUp(ctx, q, reason)
}

func parkOwn(ctx context.Context, own *work.Session, q *card.Queue, reason string) (card.Claim, error) {
	return own.Park(ctx, q, reason)
}

func (a *app) cardRelease() *cobra.Command {
	return a.lettingGo(&cobra.Command{
		Use:   "release [N]",
		Short: "Give a claimed card back to the queue",
		Long:  "Give a claimed card back to the queue, with its work kept. A session's release counts as an attempt, unless the base is red; a person's does not.",
	}, giveUp, func(ctx context.Context, q *card.Queue, number int, reason string) error {
		e, err := q.Get(ctx, number)
		if err != nil {
			return err
		}
		lease, err := q.Own(e.Claim)
		if err == nil && reason != "" {
			err = q.AddNote(ctx, number, q.Me, "Released: "+reason)
		}
		if err == nil {
			_, err = q.Release(ctx, lease, "released")
		}
		return err
	})
}

func (a *app) cardPark() *cobra.Command {
	return a.lettingGo(&cobra.Command{
		Use:   "park [N]",
		Short: "Hold a card, wherever it is, until a person readies it",
		Long: "Set a card aside for a person, with its work kept. A session on it, in any clone, is told to stop, and its pull request\n" +
			"does not land. `" + invoked.Name() + " card ready N` puts it back in the queue.",
	}, parkOwn, steer.Park)
}

// annotatedCard returns the card that args name, and in whose name the caller may add to it.
func annotatedCard(ctx context.Context, who caller.Caller, q *card.Queue, args []string) (number int, by card.Owner, err error) {
	if number, err = namedCard(ctx, who, q, args); err == nil {
		by, err = who.Author(ctx, q, number)
	}
	return number, by, err
}

func (a *app) cardNote() *cobra.Command {
	return &cobra.Command{
		Use:   "note [N] TEXT",
		Short: "Add a line to a card's ledger",
		Long:  "Add a line to a card's ledger. Its latest 20 notes are given to every session that works on the card.",
		Args:  takes(1, 2),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
			last := len(args) - 1
			if _, err := q.ParseNumber(args[0]); last == 0 && err == nil {
				return exit.Usagef("the note's text is missing: `%s card note %s \"...\"`", invoked.Name(), args[0])
			}
			number, by, err := annotatedCard(ctx, who, q, args[:last])
			if err != nil {
				return err
			}
			if err := q.AddNote(ctx, number, by, args[last]); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "Noted on card #%d.\n", number)
			return nil
		}),
	}
}

func (a *app) extend() *cobra.Command {
	var reason, named string
	cmd := &cobra.Command{
		Use:     "extend TIME",
		Short:   "Give a card more working time",
		Long:    "Add to a card's estimate of working time, up to budget.max_time. The reason goes into the card's history.",
		Example: examples(`extend 30m --reason "the migration needs a backfill"`),
		Args:    takes(1, 1),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
			more, err := time.ParseDuration(args[0])
			if err != nil {
				return exit.Usagef("%q is not a length of time: write it like 30m or 1h30m, and name a card with --card", args[0])
			}
			number, _, err := annotatedCard(ctx, who, q, strings.Fields(named))
			if err != nil {
				return err
			}
			allowance, err := q.Extend(ctx, number, more, reason)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.out, "Card #%d now has an estimate of %s, and is parked at %s.\n",
				number, text.Exact(allowance.Estimate), text.Exact(allowance.Limit))
			return nil
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "the `text` that says why")
	cmd.Flags().StringVar(&named, "card", "", "card `N`; by default the session's, else that of the current branch")
	return cmd
}
