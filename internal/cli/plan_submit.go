package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/planning"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/spec"
)

func (a *app) planSubmit() *cobra.Command {
	return &cobra.Command{
		Use:   "submit [N]",
		Short: "Ask for the approval of a card's spec",
		Long: "Check the spec in this checkout, and raise it as an ask. In the card's own session it commits the spec and waits: it exits 0\n" +
			"once the plan is approved, 1 when changes are wanted, and 3 when nobody answers and the card is set aside.\n" +
			"Anywhere else it sets the card aside with the ask, and returns. Where plan.approval or plan.stale is \"agent\", an agent is asked first.",
		Args: takes(0, 1),
		RunE: onCard(func(ctx context.Context, who caller.Caller, q *card.Queue, e card.Entry) error {
			if err := who.MayChange(e.Number); err != nil {
				return err
			}
			s, err := spec.Find(ctx, q.Repo, "", e.Number)
			if err != nil {
				return err
			}
			if own, ok := who.CardSession(); ok {
				return a.submitAndWait(ctx, q, own, s)
			}
			return a.submit(ctx, q, e, s)
		}),
	}
}

func (a *app) submit(ctx context.Context, q *card.Queue, e card.Entry, s spec.Spec) (err error) {
	if planning.IsApproved(ctx, q, s) {
		fmt.Fprintf(a.out, "%s is approved already, and still fresh.\n", text.Line(s.Path))
		return nil
	}
	var decision planning.Decision
	if e.State != card.Working && !e.Claim.AwaitsLanding() { // whose plan is its holder's to submit
		if decision, err = work.PlanChecker(q).Check(ctx, s); err != nil {
			return err
		}
	}
	if decision.Approved {
		fmt.Fprintf(a.out, "An agent has approved %s.\n", text.Line(s.Path))
	} else {
		id, err := inbox.ProposePlan(ctx, q, e.Claim, s, planning.Show(ctx, q, e.Claim, s, decision.Referral))
		if err != nil {
			return err
		}
		fmt.Fprintf(a.out, "Card #%d is parked with its plan as ask %s: `%s plan approve %[1]d` approves it.\n", e.Number, id, invoked.Name())
	}
	a.stowSpec(ctx, q, e.Number)
	return nil
}

func (a *app) submitAndWait(ctx context.Context, q *card.Queue, own *work.Session, s spec.Spec) error {
	if _, err := own.Renew(ctx, q); err != nil {
		return err
	}
	logging.Dropped(own.CommitSpec(ctx), "commit the spec", "card", own.Card) // `mage pr` asks for it
	logging.Dropped(own.RecordPlan(ctx, q), "record a plan that was approved earlier", "card", own.Card)
	if !planning.IsApproved(ctx, q, s) {
		if err := a.awaitApproval(ctx, q, own, s); err != nil {
			return err
		}
	}
	if own.Planning {
		_, err := own.Dispose(ctx, q, lifecycle.Disposition{Action: lifecycle.Release, Reason: "its plan is approved"})
		if err == nil {
			fmt.Fprintln(a.out, "The plan is approved, and this session only plans. Stop here: call no more tools.")
		}
		return err
	}
	fmt.Fprintln(a.out, "The plan is approved. Go on to build it, and leave the spec as it is.")
	return nil
}

func (a *app) awaitApproval(ctx context.Context, q *card.Queue, own *work.Session, s spec.Spec) error {
	decision, err := own.PlanChecker(q).Check(ctx, s)
	if err != nil {
		return err
	}
	if decision.Approved {
		own.Reach(lifecycle.StageBuild, 0)
		return nil
	}
	c, err := q.ClaimOf(ctx, own.Card)
	if err != nil {
		return err
	}
	if decision.Referral != "" {
		fmt.Fprintln(a.log, text.Safe(decision.Referral))
	}
	shown := planning.Show(ctx, q, c, s, decision.Referral)
	raised, err := inbox.RaisePlan(own.Slot, own.Record, q.Config, s, shown)
	if err != nil {
		return err
	}
	defer raised.Leave()
	fmt.Fprintf(a.log, "Waiting for a person to answer ask %s, from another terminal or at %s\n", raised.ID, raised.Link)
	reply, err := raised.Wait(ctx)
	switch {
	case errors.Is(err, inbox.ErrSetAside):
		if err := a.parkWithAsk(ctx, own); err != nil {
			return err
		}
		return exit.Errorf(exit.NoClaim, "%w", errReported)
	case err != nil:
		return err
	case reply.Choice != inbox.Allow:
		fmt.Fprintf(a.out, "The plan is not approved. The operator answered: %s\n"+
			"Change the spec and submit it again. If the answer does not say how, ask.\n", text.Safe(reply.Words()))
		return errReported
	}
	if reply.Text != "" {
		fmt.Fprintln(a.out, "With the approval, the operator wrote:", text.Safe(reply.Text))
	}
	if _, err := own.Apply(lifecycle.PlanApproved{Plan: shown}); err != nil {
		return err
	}
	return own.RecordPlan(ctx, q)
}
