package card

import (
	"fmt"
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
)

func (c clone) recent(census Census, since time.Time) (states []string) {
	c.t.Helper()
	entries, err := c.Recent(c.t.Context(), census, since)
	testrig.Must(c.t, err)
	for _, e := range entries {
		states = append(states, fmt.Sprintf("%s %s", e.Title, e.State))
	}
	return states
}

func TestRecentCardsAreTheOpenOnesAndThoseFinishedSince(t *testing.T) {
	c := alone(t)
	c.load(`{"title": "Roof"}`, `{"title": "Door"}`, `{"title": "Paint", "blocked_by": [2]}`)
	evening := time.Now()
	census, err := c.TakeCensus(t.Context(), evening)
	testrig.Must(t, err)
	testrig.Equal(t, c.recent(census, evening), []string{"Roof ready", "Door ready", "Paint blocked"})

	c.hold(1, 1)
	c.hold(2, 2)
	testrig.Equal(t, c.recent(census, evening), []string{"Roof working", "Door working", "Paint blocked"})
	census, err = c.TakeCensus(t.Context(), evening)
	testrig.Must(t, err)
	c.repo.Slotkit("card", "close", "1")
	testrig.Equal(t, c.recent(census, evening), []string{"Roof done", "Door working", "Paint blocked"})
	// Without the forge, the claims name their cards.
	testrig.Equal(t, c.recent(Census{}, evening), []string{"Roof done", "Door working"})
	testrig.Equal(t, c.recent(Census{}, time.Now().Add(git.ClockSkew+time.Minute)), []string{"Door working"})
}

func TestAClaimKeepsTheLatestHighlightsAndNoDeniedCommand(t *testing.T) {
	c := Claim{Card: 1}
	at := func(second int) time.Time { return time.Unix(int64(second), 0).UTC() }
	events := []journal.Event{
		{At: at(1), Kind: journal.Denied, Card: 1, Subject: "Bash: deploy --password hunter2", Text: "hunter2"},
		{At: at(2), Kind: journal.Flaky, Card: 2, Subject: "another card's"},
		{At: at(3), Kind: journal.Time, Slot: 1, Subject: "working"},
		{At: at(4), Kind: journal.Time, Slot: 2, Subject: "gate"},
		{At: at(6), Kind: journal.Time, Slot: 1, Subject: "gate", Since: at(5)},
	}
	testrig.Equal(t, c.highlight(events, Tenure{Slot: 1}), true)
	testrig.Equal(t, c.highlight(events, Tenure{Slot: 1}), false)
	testrig.Equal(t, c.Highlights, []journal.Event{{At: at(1), Kind: journal.Denied}, {At: at(6), Kind: journal.Time, Subject: "gate", Since: at(5)}})

	for i := range maxHighlights + 1 {
		events = append(events, journal.Event{At: at(10 + i), Kind: journal.Flaky, Card: 1})
	}
	c.highlight(events, Tenure{Slot: 1})
	testrig.Equal(t, len(c.Highlights), 2+maxHighlights)
	testrig.Equal(t, c.Highlights[2].At, at(11))
}
