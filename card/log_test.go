package card

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

func (c clone) log() []journal.Event {
	c.t.Helper()
	events, err := c.Log(c.t.Context(), 1)
	testrig.Must(c.t, err)
	return events
}

func (c clone) journaled() []journal.Event {
	c.t.Helper()
	events, err := c.journalOf(1)
	testrig.Must(c.t, err)
	return events
}

func kinds(events []journal.Event) string {
	var kinds []string
	for _, e := range events {
		kind := string(e.Kind)
		if e.Cost > 0 {
			kind += fmt.Sprint("=", e.Cost)
		}
		kinds = append(kinds, kind)
	}
	return strings.Join(kinds, " ")
}

func TestEachCloneSeesEveryTenureOnce(t *testing.T) {
	a, b, _ := twoMachines(t)
	ctx := t.Context()
	lease := a.hold(1, 1)
	testrig.Must(t, a.RecordApproval(ctx, 1, spec.Approval{Version: 1, Path: "1.md", By: "Ann"}, lease.Check))
	lease.Spent.Cost, lease.Session = 1.5, "s1"
	a.ok(a.Retry(ctx, lease, "killed"))
	journal.Append(a.State, journal.Event{Kind: journal.Cost, Card: 1, Lease: lease.Token, Cost: 1.5})
	a.ok(a.RecordPull(ctx, lease, 7))
	seen := a.claimed(a.HandOff(ctx, lease, "head"))
	b.ok(b.Return(ctx, seen, "It conflicts.", nil))
	testrig.Must(t, b.SetAside(ctx, 1, "later"))

	testrig.Equal(t, kinds(a.journaled()), "claim plan retry cost=1.5 pr hand-off")
	testrig.Equal(t, kinds(b.journaled()), "return park")
	testrig.Equal(t, kinds(a.log()), "claim plan retry cost=1.5 pr hand-off return park")
	testrig.Equal(t, kinds(b.log()), "claim plan retry hand-off cost=1.5 return park")
	returned := b.journaled()[0]
	testrig.Equal(t, []any{returned.Slot, returned.Session, returned.Lease}, []any{1, "s1", lease.Token})

	b.forgetNewFields(1)
	testrig.Equal(t, kinds(a.log()), "claim plan retry cost=1.5 pr hand-off release park")
	testrig.Equal(t, kinds(b.log()), "claim plan retry return cost=1.5 park")
}

func TestOnlyAWriteThatStandsLeavesAnEvent(t *testing.T) {
	a, b, _ := twoMachines(t)
	ctx := t.Context()
	seen := b.get(1)
	lease := a.hold(1, 1)
	b.refusal(exit.NoClaim)(b.take(ctx, seen, b.Slot(1)))
	b.ok(b.Revoke(ctx, 1, 0))
	a.refusal(exit.NoClaim)(a.Park(ctx, lease, "stuck")) // its first try is on a stale claim
	seen = a.get(1)
	testrig.Must(t, b.Edit(ctx, 1, forge.Edit{RemoveLabels: []string{"agent:ready"}}, nil))
	a.refusal(exit.NoClaim, "is draft")(a.take(ctx, seen, a.Slot(1)))
	testrig.Equal(t, []string{kinds(a.journaled()), kinds(b.journaled())}, []string{"claim", "release"})
}

func TestACardThatWasNeverClaimedHasEventsToo(t *testing.T) {
	c, ctx := alone(t), t.Context()
	c.add("Add login")
	c.readyFirst() // changes nothing
	testrig.Must(t, errors.Join(c.Close(ctx, 1), c.Close(ctx, 1)))
	c.readyFirst()
	testrig.Must(t, c.SetAside(ctx, 1, "later"))
	testrig.Must(t, c.Unpark(ctx, 1, c.get(1).Claim.Since, ""))
	testrig.Equal(t, kinds(c.log()), "close ready park ready")
}

func TestTheLogOfFormat1ComesFromTheArchive(t *testing.T) {
	testrig.Equal(t, lines(storedInFormat1(t).log()), []string{
		"claim: claimed by slot 1 on laptop", "cost: $0.25, as booked for 1m of work", "landing: merged pull request #6"})
}

func TestFillInAddsOnlyTheCostThatTheJournalLacks(t *testing.T) {
	t.Parallel()
	var c Claim
	var events []journal.Event
	for i := range maxHistory + 5 {
		at, lease := noon.Add(time.Duration(i)*time.Hour), fmt.Sprint("lease ", i)
		c.begin(slotOne, lease, branch, rules, at)
		c.book(Lease{Token: lease, Spent: Usage{Cost: 1}})
		c.release(endReleased, "released", at.Add(time.Minute))
		events = append(events, journal.Event{At: at.Add(2 * time.Minute), Kind: journal.Cost, Lease: lease, Cost: 0.75})
	}
	for name, journaled := range map[string][]journal.Event{"all": slices.Concat(events, c.events), "rotated": events[10:], "none": nil} {
		total := 0.0
		for _, e := range fillIn(journaled, c) {
			total += e.Cost
		}
		testrig.Equal(t, fmt.Sprint(name, " ", total), fmt.Sprint(name, " ", maxHistory+5))
	}
}

func TestATakeoverReadsInOrderFromEitherClone(t *testing.T) {
	t.Parallel()
	c := held()
	c.begin(slotTwo, "second", branch, rules, noon.Add(time.Hour))
	for _, journaled := range [][]journal.Event{nil, c.events, c.events[1:]} {
		testrig.Equal(t, kinds(fillIn(journaled, c)), "claim release claim")
	}
}

func TestTheCostOfWorkInProgressComesAfterWhatItWasFor(t *testing.T) {
	c := Claim{Card: 1, State: Working, History: []Tenure{{Started: noon, Lease: "a", Usage: Usage{Cost: 2}}}}
	events := []journal.Event{{At: noon, Kind: journal.Claim, Lease: "a"}, {At: noon.Add(time.Minute), Kind: journal.Stage, Lease: "a"}}
	testrig.Equal(t, kinds(fillIn(events, c)), "claim stage cost=2")
}
