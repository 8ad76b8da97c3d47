package board

import (
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
)

func TestADeadSlotAndACardThatCameBackShowForADay(t *testing.T) {
	source := open(t, newRepo(t))
	q := source.Queue
	keeper := func(slot int, ago time.Duration) *timesheet.Keeper {
		k := &timesheet.Keeper{Clone: q.State, Slot: slot}
		k.Spend(timesheet.Working, 1, time.Now().Add(-ago))
		return k
	}
	keeper(1, time.Hour)
	keeper(2, 25*time.Hour)
	keeper(3, 0).Close(nil, time.Now())
	work := claim(t, q, 1, "Fix the roof", nil)
	_, err := q.Release(t.Context(), card.Lease{Card: work.Card, Token: work.Lease}, "slot 1 was no longer running")
	testrig.Must(t, err)

	b := read(t, source)
	testrig.Equal(t, []bool{b.Slots[0].Dead, b.Slots[1].Dead, b.Slots[2].Dead}, []bool{true, false, false})
	printed := strings.Join(strings.Fields(strings.Join(b.lines(text.Terminal{}, time.Now()), " ")), " ")
	testrig.Contains(t, printed, "slot 1 dead", "killed or crashed while on #1", "Came back", "Fix the roof", "slot 1 was no longer running")

	claims, err := q.Claims(t.Context())
	testrig.Must(t, err)
	testrig.Equal(t, cameBack(claims, time.Now().Add(lately)), nil)
	_, err = q.Claim(t.Context(), work.Card, q.Slot(2))
	testrig.Must(t, err)
	testrig.Equal(t, read(t, source).CameBack, nil)
}
