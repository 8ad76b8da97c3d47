package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/spending"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
)

// enforceBudget warns or halts a live session. What fails is retried at the next poll.
func enforceBudget(live *work.Session, c card.Claim, b config.Budget) {
	used := spent(live, c)
	today, _ := spending.Today(live.Slot.State) // an error stops the next session
	warning, halt := checkBudget(b, c.Allowance(b), used, today, live.Warned)
	switch {
	case warning != "":
		live.Try(lifecycle.BudgetWarned{Message: warning, At: used.Time()})
	case halt.Why != "":
		live.TryIfNeeded(lifecycle.LimitReached{Halt: halt})
	}
}

// spent is the card's usage, with what this tenure has not booked in the claim yet.
func spent(s *work.Session, c card.Claim) card.Usage {
	total := c.Spent()
	if len(c.History) == 0 {
		return total
	}
	live := s.Proof().Spent
	booked := c.History[len(c.History)-1]
	total.Seconds += max(0, live.Seconds-booked.Seconds)
	total.Cost += max(0, live.Cost-booked.Cost)
	return total
}

// checkBudget compares a card's usage with its budgets. warned is the working time at the session's last warning.
func checkBudget(b config.Budget, a card.Allowance, used card.Usage, today float64, warned time.Duration) (warning string, halt session.Halt) {
	passed := func(mark time.Duration) bool { return mark > 0 && warned < mark && used.Time() >= mark }
	switch {
	case a.Limit > 0 && used.Time() >= a.Limit:
		halt = session.Halt{Park: true, Why: fmt.Sprintf("It reached its limit of %s of working time.", text.Exact(a.Limit))}
	case b.Cost > 0 && used.Cost >= b.Cost:
		halt = session.Halt{Park: true, Why: fmt.Sprintf("It has cost $%.2f, and budget.cost is $%.2f.", used.Cost, b.Cost)}
	case b.DailyCost > 0 && today >= b.DailyCost:
		halt = session.Halt{Why: "the day's budget was spent"}
	case passed(a.Estimate):
		warning = fmt.Sprintf("slotkit: this card has overrun its estimate of %s, and is parked at %s. Commit your work. "+
			"Then finish, or run `%s extend TIME --reason \"...\"`, or file the rest with `%[3]s card add`.",
			text.Exact(a.Estimate), text.Exact(a.Limit), invoked.Agent())
	case passed(a.Estimate / 2):
		warning = fmt.Sprintf("slotkit: checkpoint. Half of this card's estimate of %s is used. "+
			"Commit, and say where you stand with `%s card note`.", text.Exact(a.Estimate), invoked.Agent())
	}
	return warning, halt
}

// refuseDollarBudget releases the card, and returns why, once slotkit.toml has a budget that the slot's agent cannot be
// held to. Another agent's slot can then go on with it.
func (s *slot) refuseDollarBudget(ctx context.Context, held *work.Session) error {
	if s.driver.Profile().ReportsDollars {
		return nil
	}
	if err := s.reload(ctx, s.queue().Main); err != nil {
		return err
	}
	refusal := drivers.CheckBudget(s.driver, s.queue().Config.Budget)
	if refusal == nil {
		return nil
	}
	reason := "a budget in dollars was set, which cannot be enforced on " + s.driver.Profile().Name
	if err := s.release(ctx, held, reason); err != nil {
		return err
	}
	return cmp.Or(s.finishCard(ctx, held, false), refusal)
}

// refusedBudgetChanged reports whether slotkit.toml has changed since it was refused for its budget.
func (s *slot) refusedBudgetChanged() bool {
	q := s.queue()
	return drivers.CheckBudget(s.driver, q.Config.Budget) != nil && !configChanged(q.Main).Equal(s.configTime)
}
