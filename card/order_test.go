package card

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestNextIsTheMostUrgentThenTheOldest(t *testing.T) {
	c := alone(t)
	c.load(`{"title": "Plain"}`, `{"title": "Low", "priority": 3}`, `{"title": "Draft", "priority": 0, "state": "draft"}`,
		`{"title": "Blocked", "priority": 0, "blocked_by": [2]}`, `{"title": "High", "labels": ["Priority:1"]}`,
		`{"title": "Done", "priority": 0, "state": "done"}`, `{"title": "Freed", "priority": 1, "blocked_by": [6]}`,
		`{"title": "Waits for a draft", "priority": 0, "body": "Blocked by #3"}`, `{"title": "Parked", "priority": 0, "state": "parked"}`)
	c.add("Plain, added in the same second")
	var order []int
	for n := c.next(); n != 0; n = c.next() {
		order = append(order, n)
	}
	testrig.Equal(t, order, []int{5, 7, 1, 10, 2})
	testrig.Must(t, c.Close(t.Context(), 2))
	testrig.Equal(t, c.next(), 4)
}

func TestSkippedCardsAreLeftAlone(t *testing.T) {
	c := alone(t)
	c.load(`{"title": "A"}`, `{"title": "B"}`, `{"title": "C"}`, `{"title": "D"}`)
	outlook, err := c.Look(t.Context(), c.Slot(1), []int{1}, 2)
	testrig.Must(t, err)
	testrig.Equal(t, outlook.Ready, []int{2, 3})
	e, err := c.ClaimNext(t.Context(), c.Slot(1), []int{1})
	testrig.Must(t, err)
	testrig.Equal(t, e.Number, 2)
	counts, _, err := c.Counts(t.Context())
	testrig.Must(t, err)
	testrig.Equal(t, counts, map[State]int{Ready: 3, Working: 1})
}

func TestACycleIsRefusedAndShown(t *testing.T) {
	c := alone(t)
	c.load(`{"title": "A"}`, `{"title": "B", "blocked_by": [1]}`, `{"title": "C", "body": "Blocked by #2"}`)
	for want, edit := range map[string]forge.Edit{
		"#1 -> #3 -> #2 -> #1": {Block: []int{3}},
		"#1 -> #2 -> #1":       {Body: new("blocked by #2")},
		"#1 -> #1":             {Block: []int{1}},
	} {
		c.refusal(exit.Failed, want)(nil, c.Edit(t.Context(), 1, edit, nil))
	}
	testrig.Equal(t, c.get(1).State, Ready)

	// People can make one on the forge, where nothing refuses it.
	testrig.Must(t, c.Forge.EditCard(t.Context(), 1, forge.Edit{Block: []int{2}}))
	entries := c.list()
	testrig.Equal(t, []string{entries[0].Why, entries[1].Why, entries[2].Why},
		[]string{"dependency cycle: #1 -> #2 -> #1", "dependency cycle: #1 -> #2 -> #1", "blocked by #2"})
	testrig.Must(t, c.Edit(t.Context(), 1, forge.Edit{Unblock: []int{2}}, nil))
	testrig.Equal(t, c.next(), 1)
}

func TestCyclesFindsOneWheneverThereIsAny(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		graph := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 7), 0, 2), 8, 8).Draw(t, "blockers")
		asked := map[int]int{}
		found := cycles([]int{0, 1, 2, 3, 4, 5, 6, 7}, func(card int) []int { asked[card]++; return graph[card] })
		for _, path := range found {
			for i, card := range path[1:] {
				if !slices.Contains(graph[path[i]], card) || path[0] != path[len(path)-1] || asked[card] != 1 {
					t.Fatalf("%v is no cycle, or was walked twice", path)
				}
			}
		}
		done := map[int]bool{}
		for range graph {
			for card, blockers := range graph {
				if !slices.ContainsFunc(blockers, func(n int) bool { return !done[n] }) {
					done[card] = true
				}
			}
		}
		if stuck := len(done) < len(graph); stuck != (len(found) > 0) {
			t.Fatalf("stuck: %v, found: %v", stuck, found)
		}
	})
}

func TestNumbersAsPeopleGiveThem(t *testing.T) {
	c, hub := onGitHub(t)
	home := hub.URL + "/acme/widgets"
	for _, arg := range []string{"12", "#12", " 12 ", home + "/issues/12", home + "/issues/12/", home + "/issues/12#issuecomment-3",
		hub.URL + "/Acme/Widgets/issues/12?x=1"} {
		number, err := c.ParseNumber(arg)
		testrig.Must(t, err)
		testrig.Equal(t, number, 12)
	}
	for _, arg := range []string{"", "0", "-1", "twelve", "1.5", "99999999999999999999", home + "/pull/12", home + "/issues/"} {
		c.refusal(exit.BadUsage, "is not a card")(c.ParseNumber(arg))
	}
	c.refusal(exit.BadUsage, "is not an issue of")(c.ParseNumber(hub.URL + "/acme/other/issues/12"))
}
