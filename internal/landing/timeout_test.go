package landing

import (
	"fmt"
	"testing"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge/local"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestOnlyANewWaitOrANewHandOffRestartsTheClock(t *testing.T) {
	t.Parallel()
	began := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	now := began.Add(2 * time.Hour)
	for name, test := range map[string]struct {
		wait      wait
		handedOff time.Time
		timedOut  bool
	}{
		"the same wait":    {wait{forChecks, "abc"}, began, true},
		"another commit":   {wait{forChecks, "def"}, began, false},
		"its merge":        {wait{forMerge, "abc"}, began, false},
		"a later hand-off": {wait{forChecks, "abc"}, began.Add(time.Minute), false},
	} {
		item := Item{Wait: "checks of abc", Since: began} // as landing.json holds it
		item.startWait(test.wait, test.handedOff, now)
		if got := item.timedOut(time.Hour, now); got != test.timedOut {
			t.Errorf("%s: timed out is %t, want %t", name, got, test.timedOut)
		}
	}
}

func TestAForgeThatCannotScheduleIsAnErrorAndNoPanic(t *testing.T) {
	t.Parallel()
	scheduled := turn{pass: &pass{Lander: Lander{Checker: Checker{Queue: &card.Queue{Forge: &local.Forge{}}}}}, claim: card.Claim{Scheduled: true}}
	testrig.Contains(t, fmt.Sprint(scheduled.withdraw(t.Context())), "the local forge has no merge queue")
}

func TestRestartsGrowRareAndEnd(t *testing.T) {
	t.Parallel()
	const pace = 15 * time.Second
	restarts := func(span time.Duration) (count int) {
		for at := time.Duration(0); at < span; at += pace {
			if restartDue(at, at+pace, pace) {
				count++
			}
		}
		return count
	}
	testrig.Equal(t, []int{restarts(time.Hour), restarts(10 * time.Hour), restarts(60 * 24 * time.Hour)}, []int{6, 13, maxRestarts})
	testrig.Equal(t, restartDue(time.Minute, 20*24*time.Hour, pace), true) // after a long time with no slot
}
