package session

import (
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTheFirstLimitStaysUnlessOnlyALaterOneParks(t *testing.T) {
	day := Halt{Why: "the day's budget was spent"}
	review := Halt{Why: "The review failed.", Park: true}
	person := Halt{Why: "A headless session needs a person.", Park: true}
	for _, c := range []struct{ first, second, want Halt }{
		{Halt{}, day, day},
		{day, review, review},
		{review, day, review},
		{review, person, review},
	} {
		testrig.Equal(t, c.first.Then(c.second), c.want)
	}
}
