package supervisor

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/config"
)

func TestCheckBudget(t *testing.T) {
	budget, hour := config.Budget{Cost: 5, DailyCost: 20}, card.Allowance{Estimate: time.Hour, Limit: 90 * time.Minute}
	for _, c := range []struct {
		minutes, warned int
		cost, today     float64
		want            string
	}{
		{29, 0, 4.99, 19, ""},
		{30, 0, 0, 0, "checkpoint"},
		{45, 30, 0, 0, ""},
		{60, 30, 0, 0, "overrun"},
		{89, 60, 0, 0, ""},
		{90, 60, 0, 0, "park: It reached its limit"},
		{1, 0, 5, 20, "park: It has cost"},
		{1, 0, 0, 20, "the day's budget"},
	} {
		got, halt := checkBudget(budget, hour, card.Usage{Seconds: c.minutes * 60, Cost: c.cost}, c.today, time.Duration(c.warned)*time.Minute)
		if halt.Park {
			got += "park: "
		}
		got += halt.Why
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	if news, halt := checkBudget(config.Budget{}, card.Allowance{}, card.Usage{Seconds: 1e6, Cost: 1e6}, 1e6, 0); news+halt.Why != "" {
		t.Errorf("with no budgets: %q", news+halt.Why)
	}
}
