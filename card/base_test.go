package card

import (
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

func planned(number, priority int, state State, paths ...string) Entry {
	e := Entry{Card: forge.Card{Number: number}, State: state, Priority: priority}
	e.Claim.Approval = &spec.Approval{Digests: map[string]string{}}
	for _, path := range paths {
		e.Claim.Approval.Digests[path] = ""
	}
	return e
}

func picked(entries []Entry, redBase string) (numbers []int) {
	known := facts{survey: newSurvey(), merged: func(int) bool { return false }}
	for _, e := range pick(selection{}, entries, known, wish{who: slotOne, most: len(entries), offline: true, redBase: redBase}, noon).ready {
		numbers = append(numbers, e.Number)
	}
	return numbers
}

func TestACardThatOverlapsNoneInProgressGoesFirstWithinItsPriority(t *testing.T) {
	entries := []Entry{planned(1, 1, Ready, "web/app.js"), planned(2, 2, Working, "web"), planned(3, 2, Ready, "web/*.css"),
		planned(4, 2, Ready, "api/db.go"), planned(5, 2, Ready, "docs"), planned(6, 2, HandedOff, "api"), planned(7, 2, Parked, "docs")}
	preferDisjoint(entries)
	testrig.Equal(t, picked(entries, ""), []int{1, 5, 3, 4})
}

func TestOnARedBaseOnlyPriorityZeroStartsAndOncePerTree(t *testing.T) {
	entries := []Entry{planned(1, 0, Ready), planned(2, 0, Ready), planned(3, 1, Ready)}
	entries[0].Claim.RedBase = "red"
	testrig.Equal(t, [][]int{picked(entries, "red"), picked(entries, "still red"), picked(entries, "")}, [][]int{{2}, {1, 2}, {1, 2, 3}})
}

func TestConflictsCostNoAttemptAndEnd(t *testing.T) {
	rules := config.Default().Cards
	var c Claim
	for range maxConflicts + 1 {
		testrig.Equal(t, c.State, free)
		c.begin(slotOne, "lease", "card/1", rules, noon)
		testrig.Equal(t, c.Attempts, 1)
		c.handOff("head", noon)
		c.returnForConflict("It conflicts.", noon)
	}
	testrig.Equal(t, c.State, Parked)
	testrig.Contains(t, c.Reason, "gave up after 7 conflicts")
	c.makeReady(slotOne, noon)
	testrig.Equal(t, len(c.Conflicts), 0)
}
