package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/planning"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

func (a *app) planApprove() *cobra.Command {
	return &cobra.Command{
		Use:   "approve [N...]",
		Short: "Approve the specs of cards",
		Long: "Approve each card's spec, so that a session starts work with no question for as long as the approval is fresh.\n" +
			"The spec is your uncommitted one, else the one that waits among the asks, in this checkout, on the card's branch or on the base.\n" +
			"A card that waited for it becomes ready. An uncommitted spec is moved out of the way of the card's own copy.",
		Example: examples("plan approve 3 4 7"),
		Args:    takes(0, math.MaxInt),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
			if err := who.MayApprovePlan(); err != nil {
				return err
			}
			numbers, err := parseNumbers(q, args)
			if len(args) == 0 {
				numbers = []int{0}
				numbers[0], err = namedCard(ctx, who, q, nil)
			}
			if err != nil {
				return err
			}
			if _, err := q.FetchBase(ctx); err != nil {
				return err
			}
			var failures []error
			for _, number := range numbers {
				err := a.approve(ctx, q, number)
				if err != nil && len(numbers) > 1 {
					err = fmt.Errorf("card #%d was not approved: %w", number, err)
				}
				failures = append(failures, err)
			}
			return errors.Join(failures...)
		}),
	}
}

func (a *app) approve(ctx context.Context, q *card.Queue, number int) error {
	e, err := q.Get(ctx, number)
	if err != nil {
		return err
	}
	own, err := planning.Uncommitted(ctx, q, number)
	if err != nil {
		return err
	}
	asks, _ := inbox.List(ctx, q) // `mage asks` reports what cannot be read
	waiting := slices.IndexFunc(asks, func(ask inbox.Ask) bool { return ask.Kind == inbox.Plan && ask.Card == number })
	if waiting >= 0 && own == "" {
		return a.approveAsk(ctx, q, asks[waiting])
	}
	if waiting >= 0 && e.State == card.Working {
		return fmt.Errorf("its session waits with a plan of its own, and you have changed %s: answer ask %s, or take the card back with `%s card revoke %d`",
			own, asks[waiting].ID, invoked.Name(), number)
	}
	s, err := plan.Find(ctx, q, e.Claim)
	if errors.Is(err, spec.ErrNone) && e.State == card.Working && e.Claim.Owner.Clone != q.Me.Clone {
		return fmt.Errorf("%s holds card #%d, and has pushed no spec: approve its plan there, or here once the card is set aside", e.Claim.Owner, number)
	}
	if err != nil {
		return err
	}
	shown := planning.Show(ctx, q, e.Claim, s, "")
	if err := plan.Approve(ctx, q, s, q.Me.String(), func(card.Claim) error { return nil }); err != nil {
		return err
	}
	a.printApproved(s.Path, shown)
	a.stowSpec(ctx, q, number)
	if waiting < 0 && (e.State == card.Parked || e.State == card.Draft) {
		fmt.Fprintf(a.out, "`%s card ready %d` puts the card in the queue.\n", invoked.Name(), number)
	}
	return nil
}

func (a *app) approveAsk(ctx context.Context, q *card.Queue, ask inbox.Ask) error {
	if _, err := inbox.Answer(ctx, q, ask.ID, inbox.Reply{Choice: inbox.Allow}); err != nil {
		return err
	}
	a.printApproved(fmt.Sprintf("the plan of card #%d", ask.Card), ask.Detail)
	return nil
}

// printApproved prints the whole text, since the approval covers all of it.
func (a *app) printApproved(what, shown string) {
	fmt.Fprintf(a.out, "Approved %s:\n", text.Line(what))
	for line := range strings.Lines(strings.TrimRight(text.Safe(shown), "\n") + "\n") {
		fmt.Fprintln(a.out, strings.TrimRight("  "+line, " \n"))
	}
}

// stowSpec follows an approval or a submission, which stands whatever becomes of the file.
func (a *app) stowSpec(ctx context.Context, q *card.Queue, number int) {
	switch kept, err := planning.Stow(ctx, q, number); {
	case err != nil:
		fmt.Fprintf(a.log, "Commit or remove this checkout's spec of card #%d before the card lands, or `git pull` will refuse: %s\n",
			number, text.Line(err.Error()))
	case kept != "":
		fmt.Fprintf(a.log, "The card will bring this spec, and `git pull` would not replace an uncommitted one, so yours is moved to %s.\n"+
			"`%s plan new %d` puts it back for editing.\n", text.Line(kept), invoked.Name(), number)
	}
}
