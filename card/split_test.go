package card

import (
	"context"
	"errors"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

const twoParts = `{"number": 1, "title": "Rafters"}` + "\n" + `{"number": 2, "title": "Slates", "blocked_by": [1], "priority": 3}`

func (c clone) propose(number int, source string) (id string) {
	c.t.Helper()
	ask, _, err := c.SplitAsk(c.t.Context(), number, "parts", source)
	testrig.Must(c.t, err)
	testrig.Must(c.t, c.Propose(c.t.Context(), number, ask))
	return ask.ID
}

func (c clone) split(number int, source string) []int {
	c.t.Helper()
	children, err := c.AllowSplit(c.t.Context(), number, c.propose(number, source))
	testrig.Must(c.t, err)
	return children
}

func (c clone) merge(number int) {
	c.t.Helper()
	c.ok(c.HandOff(c.t.Context(), c.hold(number, 1), ""))
	testrig.Must(c.t, c.Finish(c.t.Context(), number, forge.Pull{}))
}

func TestASplitFilesNothingUntilItIsAllowedAndClosesWithItsLastChild(t *testing.T) {
	a, b, _ := twoMachines(t)
	testrig.Must(t, a.Edit(t.Context(), 1, forge.Edit{AddLabels: []string{"roof"}}, new(1)))
	after := a.add("Paint it", 1)
	id := a.propose(1, twoParts)
	testrig.Contains(t, b.get(1).Claim.Ask.Detail, "2. Slates\n   After: 1. Rafters")
	testrig.Equal(t, len(b.list()), 2)

	children, err := b.AllowSplit(t.Context(), 1, id)
	testrig.Must(t, err)
	testrig.Equal(t, children, []int{3, 4})
	_, err = a.AllowSplit(t.Context(), 1, id)
	testrig.Equal(t, errors.Is(err, ErrMovedOn), true)
	testrig.Equal(t, a.get(3).Labels, []string{"agent:ready", "priority:1", "roof"})
	testrig.Equal(t, []int{a.get(4).Priority, a.get(4).Blockers()[0]}, []int{3, 3})

	a.merge(3)
	testrig.Equal(t, []State{a.get(1).State, a.get(after).State}, []State{Blocked, Blocked})
	a.merge(4)
	testrig.Equal(t, []State{b.get(1).State, b.get(after).State}, []State{Done, Ready})
}

// failingAdds is a forge that files so many cards, and then fails.
type failingAdds struct {
	forge.Forge
	left int
}

func (f *failingAdds) AddCard(ctx context.Context, c forge.NewCard) (forge.Card, error) {
	if f.left == 0 {
		return forge.Card{}, forge.ErrUnavailable
	}
	f.left--
	return f.Forge.AddCard(ctx, c)
}

func TestASplitThatFailsHalfWayIsFinishedByAnotherCloneWithNoCardTwice(t *testing.T) {
	a, b, _ := twoMachines(t)
	id := a.propose(1, twoParts)
	a.Forge = &failingAdds{Forge: a.Forge, left: 1}
	a.refusal(exit.Failed, "files the rest")(a.AllowSplit(t.Context(), 1, id))
	b.refusal(exit.Failed, "may be filed")(nil, b.Answer(t.Context(), 1, aside.Answer{Ask: id, Text: "No"}))
	children, err := b.AllowSplit(t.Context(), 1, id)
	testrig.Must(t, err)
	testrig.Equal(t, children, []int{2, 3})
	testrig.Equal(t, len(b.list()), 3)
}

func TestASplitThatAnotherCloneIsFilingIsLeftToIt(t *testing.T) {
	a, b, _ := twoMachines(t)
	id := a.propose(1, twoParts)
	a.ok(a.setFiling(t.Context(), 1, id, filingTerm))
	b.refusal(exit.Failed, "another clone")(b.AllowSplit(t.Context(), 1, id))
	testrig.Equal(t, len(b.list()), 1)
	a.ok(a.AllowSplit(t.Context(), 1, id)) // as after a crash
}

func TestAParentWhoseChildWasClosedOnTheForgeAsksAPerson(t *testing.T) {
	c := alone(t)
	children := c.split(c.add("Roof"), twoParts)
	c.merge(children[0])
	testrig.Must(t, c.Forge.EditCard(t.Context(), children[1], forge.Edit{Closed: new(true)}))
	c.ok(c.Look(t.Context(), c.Slot(1), nil, 1))
	testrig.Equal(t, c.get(1).State, Parked)
	testrig.Contains(t, c.get(1).Why, "#3 closed without landing")
}

func TestAChildThatWasSplitTooCountsAsLanded(t *testing.T) {
	c := alone(t)
	children := c.split(c.add("Roof"), twoParts)
	c.merge(children[0])
	for _, grandchild := range c.split(children[1], twoParts) {
		testrig.Equal(t, c.get(1).State, Blocked)
		c.merge(grandchild)
	}
	testrig.Equal(t, c.get(1).State, Done)
}

func TestASplitThatCannotWorkIsRefused(t *testing.T) {
	c := alone(t)
	c.add("Paint", c.add("Gutter", c.add("Roof")))
	for source, why := range map[string]string{
		`{"title": "A"}` + "\n" + `{"title": "B", "blocked_by": [3]}`: "it is blocked by #3, which waits for it",
		`{"title": "Alone"}`: "takes 2 to 20",
		`{"title": "A"}` + "\n" + `{"title": "B", "blocked_by": [1]}`: "parts:2: it is blocked by #1, which waits for it",
		`{"title": "A"}` + "\n" + `{"title": "B", "blocked_by": [9]}`: "blocked by #9",
		`{"title": "A"}` + "\n" + `{"title": "B", "state": "done"}`:   "start ready",
	} {
		_, _, err := c.SplitAsk(t.Context(), 1, "parts", source)
		c.refusal(exit.BadUsage, why)(nil, err)
	}
}

func TestChildrenWaitForTheParentsBlockersAndGetTheNextNumbers(t *testing.T) {
	c := alone(t)
	c.add("Foundation")
	children := c.split(c.add("Roof", 1), `{"number": 1, "title": "Rafters"}`+"\n"+`{"number": 900, "title": "Slates", "blocked_by": [1]}`)
	testrig.Equal(t, children, []int{3, 4})
	testrig.Equal(t, [][]int{c.get(3).Blockers(), c.get(4).Blockers()}, [][]int{{1}, {1, 3}})
	_, _, err := c.MakeReady(t.Context(), 2)
	c.refusal(exit.Failed, "is split into #3, #4")(nil, err)
	c.refusal(exit.Failed, "is split into #3, #4")(nil, c.SetAside(t.Context(), 2, "later"))
}
