package card

import (
	"testing"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTokensAreBookedOnceAndOutliveTheirTenure(t *testing.T) {
	c := Claim{Card: 1, State: Working, Lease: "a", History: []Tenure{{Started: noon, Lease: "a"}}}
	for _, tokens := range []int64{300, 500, 500, 0} {
		c.book(Lease{Token: "a", Agent: "codex", Tokens: tokens})
	}
	testrig.Equal(t, []any{c.Tokens(), c.History[0].Agent, c.Spent()}, []any{int64(500), "codex", Usage{}})

	c.History = trimHistory(append(c.History, make([]Tenure, maxHistory)...))
	testrig.Equal(t, c.Tokens(), int64(500))
}

func TestTheLogAddsOnlyTheTokensThatTheJournalLacks(t *testing.T) {
	c := Claim{Card: 1, State: Working, History: []Tenure{{Started: noon, Lease: "a", Tokens: 500}}}
	log := fillIn([]journal.Event{{At: noon, Kind: journal.Cost, Lease: "a", Tokens: 300}}, c)
	added := log[len(log)-1]
	testrig.Equal(t, added.Tokens, int64(200))
	testrig.Contains(t, added.Text, "200 tokens, as booked")
	testrig.Lacks(t, added.Text, "$")
}

func TestAReleaseForAnotherAgentKeepsWhatMustStillBeFixed(t *testing.T) {
	c := Claim{Card: 1, Reason: "the gate failed", History: []Tenure{{Started: noon, Lease: "a"}}}
	for range 2 {
		c.State = Working
		c.Attempts++
		c.releaseUnfinished("a usage limit", noon)
	}
	testrig.Equal(t, []any{c.Attempts, c.Reason}, []any{0, "a usage limit\n\nBefore that: the gate failed"})
}
