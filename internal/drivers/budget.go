package drivers

import (
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
)

// CheckBudget returns a usage error for a budget in dollars that cannot be enforced on an agent's sessions.
func CheckBudget(d driver.Driver, budget config.Budget) error {
	var keys string
	switch {
	case d.Profile().ReportsDollars:
		return nil
	case budget.Cost > 0 && budget.DailyCost > 0:
		keys = "budget.cost and budget.daily_cost"
	case budget.Cost > 0:
		keys = "budget.cost"
	case budget.DailyCost > 0:
		keys = "budget.daily_cost"
	default:
		return nil
	}
	return exit.Usagef("%s reports tokens and no dollars, so %s cannot be enforced: remove %[2]s from %s and limit cards by budget.time, or run %s",
		d.Profile().Name, keys, config.File, Default().Profile().Name)
}
