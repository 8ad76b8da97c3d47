package landing

import (
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

func TestAPullRequestOnWhichTheForgeKeepsFailingGivesUpItsPlace(t *testing.T) {
	t.Parallel()
	failure := fmt.Errorf("%w: 500 for the merge", forge.ErrUnavailable)
	again := Item{Error: failure.Error()}
	answered := sighting{status: forge.Status{Pull: forge.Pull{Number: 2}}}
	for name, c := range map[string]struct {
		turn   turn
		cause  error
		before Item
		want   bool
	}{
		"twice":                   {turn{seen: answered}, failure, again, true},
		"once":                    {turn{seen: answered}, failure, Item{Why: "waiting for ci"}, false},
		"the whole forge is down": {turn{}, failure, again, false},
		"the remote is down":      {turn{seen: answered}, git.ErrUnreachable, Item{Error: git.ErrUnreachable.Error()}, false},
		"auto-merge is on":        {turn{seen: answered, claim: card.Claim{Scheduled: true}}, failure, again, false},
	} {
		c.turn.before = c.before
		c.turn.Error = c.cause.Error()
		if got := c.turn.failsAlone(c.cause); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
