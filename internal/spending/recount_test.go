package spending_test

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/spending"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestADamagedTotalIsCountedAgainFromTheJournal(t *testing.T) {
	clone := state.Dir(t.TempDir())
	journal.Append(clone, journal.Event{Kind: journal.Cost, Cost: 100, At: time.Now().AddDate(0, 0, -2)})
	journal.Append(clone, journal.Event{Kind: journal.Cost, Cost: 2})
	journal.Append(clone, journal.Event{Kind: journal.Cost, Cost: 3})
	testrig.Must(t, state.WriteFile(clone.Path("spending.json"), nil, 0o600))
	testrig.Must(t, spending.Count(clone, 1, "launch", 0, 1))
	today, err := spending.Today(clone)
	testrig.Must(t, err)
	testrig.Equal(t, today, 6)
}
