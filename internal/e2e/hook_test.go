//go:build e2e

package e2e

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/claudetest"
)

func TestSessionIsGuardedAndMetered(t *testing.T) {
	p, api := withClaude(t)
	p.Publish()
	p.Add("Mend the roof")
	seen := make(chan struct{})
	api.Script("Card #1: Mend the roof", append([]claudetest.Step{claudetest.Bash("git push origin main"),
		claudetest.Hold(seen)}, writing("roof.txt", "Welsh slate")...)...)
	term := p.Terminal("slotkit", "slot", "--drain")
	api.WaitFor("Card #1: Mend the roof")
	api.WaitFor("a slot pushes nothing but its card's branch")
	testrig.Eventually(t, "the statusline to book the first reply", func() bool {
		meter, _ := p.Slot(1).Meter().Read()
		return meter.Cost() > 0
	})
	term.WaitFor("5h limit")
	close(seen)
	testrig.Equal(t, term.Wait(), 0)
	p.Await(1, "done")
}
