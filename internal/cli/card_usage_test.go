package cli

import (
	"testing"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestACardCostsZeroDollarsOnlyWhereThatIsKnown(t *testing.T) {
	minute := card.Usage{Seconds: 60}
	for _, c := range []struct {
		tenure card.Tenure
		want   string
	}{
		{card.Tenure{Usage: minute, Clone: "here", Agent: "claude"}, "1m, $0.00"},
		{card.Tenure{Usage: minute, Clone: "here", Agent: "codex"}, "1m"},
		{card.Tenure{Usage: minute, Clone: "here", Agent: "codex", Tokens: 2500}, "1m, 2.5k tokens"},
		{card.Tenure{Usage: minute}, "1m"}, // as the first release writes a tenure of Codex's
		{card.Tenure{Usage: card.Usage{Seconds: 60, Cost: 2}}, "1m, $2.00"},
	} {
		testrig.Equal(t, usageText(c.tenure.Usage, c.tenure), c.want)
	}
}
