package drivers

import (
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestOnlyAnAgentThatReportsDollarsTakesABudgetInDollars(t *testing.T) {
	testrig.Must(t, CheckBudget(Of(config.Codex), config.Budget{}))
	for keys, budget := range map[string]config.Budget{
		"remove budget.cost from":                       {Cost: 5},
		"remove budget.daily_cost from":                 {DailyCost: 50},
		"remove budget.cost and budget.daily_cost from": {Cost: 5, DailyCost: 50},
	} {
		testrig.Must(t, CheckBudget(Default(), budget))
		testrig.Contains(t, fmt.Sprint(CheckBudget(Of(config.Codex), budget)), "Codex", keys)
	}
}
