package statusline

import (
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAReportInDollarsLeavesAReviewsTokensOnTheMeter(t *testing.T) {
	v := view{meter: book(session.Meter{Tokens: map[string]int64{"review": 2500}}, driver.Usage{SessionID: "a", Cost: 1.2}, "launch")}
	testrig.Equal(t, v.usage()[0].text, "$1.20 + 2.5k tokens")
}
