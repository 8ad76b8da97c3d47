package card

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// Allowance is the working time that a card may take. Zero means no limit.
type Allowance struct {
	Estimate time.Duration // with extensions
	Limit    time.Duration // where the card is parked
}

// Allowance applies a budget and the card's extensions.
func (c Claim) Allowance(b config.Budget) Allowance {
	if b.Time.Duration == 0 {
		return Allowance{b.MaxTime.Duration, b.MaxTime.Duration}
	}
	a := Allowance{Estimate: b.Time.Duration}
	for _, extension := range c.Extensions {
		a.Estimate += time.Duration(extension.Seconds) * time.Second
	}
	a.Limit = a.Estimate + b.Time.Duration/2
	if ceiling := b.MaxTime.Duration; ceiling > 0 {
		a = Allowance{min(a.Estimate, ceiling), min(a.Limit, ceiling)}
	}
	return a
}

// Extend records more time for a card, up to budget.max_time.
func (q *Queue) Extend(ctx context.Context, number int, more time.Duration, reason string) (Allowance, error) {
	budget := q.Config.Budget
	switch {
	case more < time.Second:
		return Allowance{}, exit.Usagef("give the time to add, like `%s extend 30m --reason \"...\"`", invoked.Name())
	case strings.TrimSpace(reason) == "":
		return Allowance{}, exit.Usagef("say why the card needs more time, with --reason")
	case budget.Time.Duration == 0:
		return Allowance{}, exit.Usagef("there is no estimate to extend: budget.time is not set in slotkit.toml")
	}
	extension := Extension{now(), int(more.Seconds()), firstLine(reason)}
	c, err := q.changeOpen(ctx, number, func(c *Claim) error { return c.extend(extension, budget) })
	return c.Allowance(budget), err
}

// extend adds an extension, unless it passes the budget's ceiling.
func (c *Claim) extend(extension Extension, budget config.Budget) error {
	if last := len(c.Extensions) - 1; last >= 0 && c.Extensions[last].At.Equal(extension.At) { // a retried write
		return nil
	}
	ceiling := budget.MaxTime.Duration
	if left := ceiling - c.Allowance(budget).Estimate; ceiling > 0 && time.Duration(extension.Seconds)*time.Second > left {
		return fmt.Errorf("that passes the ceiling of %s (budget.max_time), which leaves %s: ask for less, or file the rest with `%s card add`",
			text.Exact(ceiling), text.Exact(left), invoked.Name())
	}
	c.Extensions = append(c.Extensions, extension)
	return nil
}
