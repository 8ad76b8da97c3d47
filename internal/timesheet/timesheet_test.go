package timesheet

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func second(n int64) time.Time { return time.Unix(1e9+n, 0) }

func booked(t *testing.T, clone state.Dir) string {
	t.Helper()
	events, err := journal.Read(clone)
	testrig.Must(t, err)
	var spans []string
	for _, e := range events {
		s := SpanOf(e)
		spans = append(spans, fmt.Sprintf("%s %d-%d", s.Activity, s.From.Unix()-1e9, s.To.Unix()-1e9))
	}
	return strings.Join(spans, ", ")
}

func death(t *testing.T, k *Keeper) string {
	t.Helper()
	latest, err := Read(k.Clone, k.Slot)
	testrig.Must(t, err)
	return latest.Death()
}

func TestEachStretchIsBookedOnceAndSleepToNothing(t *testing.T) {
	k := &Keeper{Clone: state.Dir(t.TempDir()), Slot: 1}
	testrig.Equal(t, death(t, k), "")
	k.Spend(Idle, 0, second(0))
	k.Spend(Working, 0, second(5))
	k.Spend(Working, 7, second(6))
	k.ShowLife(second(20))
	k.ShowLife(second(3600))
	k.Spend(Gate, 7, second(3610))
	k.Close(nil, second(3620))
	NoticeDeath(k.Clone, k.Slot, second(4000))
	testrig.Equal(t, booked(t, k.Clone), "idle 0-5, working 5-20, working 3600-3610, gate 3610-3620")
	testrig.Equal(t, death(t, k), "")
}

func TestAKillIsBookedByWhoeverNoticesItFirst(t *testing.T) {
	k := &Keeper{Clone: state.Dir(t.TempDir()), Slot: 1}
	k.Spend(Working, 7, second(0))
	k.ShowLife(second(10))
	NoticeDeath(k.Clone, k.Slot, second(100))
	NoticeDeath(k.Clone, k.Slot, second(200))
	testrig.Equal(t, booked(t, k.Clone), "working 0-10, dead 10-100")
	testrig.Equal(t, death(t, k), "its process was killed or crashed while on #7")
}

func TestASlotThatGivesUpSaysWhy(t *testing.T) {
	k := &Keeper{Clone: state.Dir(t.TempDir()), Slot: 1}
	k.Spend(Idle, 0, second(0))
	k.Close(errors.New("the disk is full"), second(1))
	testrig.Equal(t, death(t, k), "it gave up: the disk is full")
}
