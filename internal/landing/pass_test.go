package landing

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/workspace"
)

type hostedForge struct{ forge.Forge }

func (hostedForge) Info() forge.Info { return forge.Info{Remote: true} }

func TestALineThatWaitsForPeopleIsLookedAtWithinItsBudget(t *testing.T) {
	t.Parallel()
	q := &card.Queue{Workspace: &workspace.Workspace{}, Forge: hostedForge{}, Shared: &git.Shared{Remote: "origin"}}
	review := Item{Outcome: Person, Wait: string(forPerson)}
	for name, c := range map[string]struct {
		line  []Item
		pause *pause.Record
		want  time.Duration
	}{
		"one":               {line: []Item{review, {Outcome: Landed}}, want: 24 * time.Minute},
		"two":               {line: []Item{review, review}, want: 42 * time.Minute},
		"CI does not start": {line: []Item{review, {Outcome: Person, Wait: string(forCI)}}, want: 5 * time.Minute},
		"checks run":        {line: []Item{review, {Outcome: Pending}}, want: 15 * time.Second},
		"paused":            {line: []Item{{Outcome: Person, Wait: string(forPause)}}, pause: &pause.Record{}, want: 30 * time.Minute},
	} {
		p := &pass{Lander: Lander{Checker: Checker{Queue: q}}, pause: c.pause}
		for _, item := range c.line {
			p.line = append(p.line, &turn{pass: p, Item: item})
		}
		if got := p.rest(); got != c.want {
			t.Errorf("%s: it rests for %s, want %s", name, got, c.want)
		}
	}
}
