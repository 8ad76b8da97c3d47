package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/board"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/timesheet"
)

func spansOf(slot Slot) string {
	var words []string
	for _, s := range slot.Spans {
		words = append(words, fmt.Sprintf("%.0f-%.0f %s #%d", s.From.Sub(evening).Minutes(), s.To.Sub(evening).Minutes(), s.Activity, s.Card))
	}
	return strings.Join(words, ", ")
}

func TestASlotOfThisCloneGoesByItsTimesheet(t *testing.T) {
	f := night(entry(1, card.Done, tenure(here, 10, 40, "merged", 0)))
	f.events = []journal.Event{spent(1, timesheet.Idle, -60, 10), spent(1, timesheet.Working, 10, 30), spent(1, timesheet.Gate, 30, 40)}
	f.board.Slots = []board.Slot{{Slot: 1, State: "waiting"}}
	f.latest = map[int]timesheet.Latest{1: {Span: timesheet.Span{Activity: timesheet.Idle, From: minute(100), To: minute(599)}}}
	r := f.report()
	testrig.Equal(t, spansOf(r.Slots[0]), "0-10 idle #0, 10-30 working #1, 30-40 gate #1, 100-600 idle #0")
	testrig.Equal(t, r.Seconds[timesheet.Idle], 510*60)
}

func TestAKilledSlotIsDeadFromItsLastSignOfLife(t *testing.T) {
	f := night()
	f.board.Slots = []board.Slot{{Slot: 1, State: "stopped"}}
	f.latest = map[int]timesheet.Latest{1: {Span: timesheet.Span{Activity: timesheet.Working, From: minute(10), To: minute(20)}, Card: 4}}
	slot := f.report().Slots[0]
	testrig.Equal(t, spansOf(slot), "10-20 working #0, 20-600 dead #0")
	testrig.Equal(t, slot.Death, "its process was killed or crashed while on #4")
}

func TestASlotOfAnotherCloneGoesByTheClaims(t *testing.T) {
	first := entry(1, card.Done, tenure(there, 10, 40, "merged", 0))
	first.Claim.Highlights = []journal.Event{spent(0, timesheet.Person, 15, 20), spent(0, timesheet.CI, 30, 45)}
	second := entry(2, card.Ready, tenure(there, 60, 90, "expired", 0))
	second.Claim.History[0].Seconds = 10 * 60
	byHand := entry(3, card.Done, tenure(card.Owner{Clone: "there", Host: "attic"}, 0, 500, "merged", 0))
	slots := night(first, second, byHand).report().Slots
	testrig.Equal(t, len(slots), 1)
	testrig.Equal(t, slots[0].Host, "attic")
	testrig.Equal(t, spansOf(slots[0]),
		"10-15 working #1, 15-20 person #1, 20-30 working #1, 30-40 ci #1, 40-60 idle #0, 60-70 working #2, 70-90 dead #2")
}

func TestTwoClonesOnOneHostAreTwoRows(t *testing.T) {
	nextDoor := card.Owner{Clone: "next door", Host: here.Host, Slot: 1}
	slots := night(entry(1, card.Done, tenure(here, 0, 10, "merged", 0)), entry(2, card.Done, tenure(nextDoor, 0, 20, "merged", 0))).report().Slots
	testrig.Equal(t, spansOf(slots[0])+" | "+spansOf(slots[1]), "0-10 working #1 | 0-20 working #2")
}
