package spending

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestADayAddsUpAlsoAfterDamageAndEndsAtMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clone := state.Dir(t.TempDir())
		spent := func() float64 {
			dollars, err := Today(clone)
			testrig.Must(t, err)
			return dollars
		}
		session := func(dollars float64) {
			testrig.Must(t, Add(clone, dollars))
			journal.Append(clone, journal.Event{Kind: journal.Cost, Cost: dollars})
		}
		session(7)
		time.Sleep(24 * time.Hour)
		testrig.Equal(t, spent(), 0.0)
		session(1)
		session(2)
		testrig.Equal(t, spent(), 3.0)

		testrig.Must(t, os.WriteFile(fileOf(clone).Path, []byte("{"), 0o600))
		testrig.Equal(t, spent(), 3.0)
		testrig.Must(t, os.WriteFile(fileOf(clone).Path, []byte("{"), 0o600))
		session(4)
		testrig.Equal(t, spent(), 7.0)
	})
}
