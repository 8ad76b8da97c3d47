package spending

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestADayAddsUpAndEndsAtMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clone := state.Dir(t.TempDir())
		spent := func() float64 {
			dollars, err := Today(clone)
			testrig.Must(t, err)
			return dollars
		}
		testrig.Must(t, Count(clone, 1, "night", 0, 7))
		time.Sleep(24 * time.Hour)
		testrig.Equal(t, spent(), 0.0)
		testrig.Must(t, Count(clone, 1, "night", 7, 8))
		testrig.Must(t, Count(clone, 2, "other", 0, 2))
		testrig.Must(t, Count(clone, 1, "night", 7, 8))
		testrig.Equal(t, spent(), 3.0)
		testrig.Must(t, Count(clone, 1, "night", 12, 12)) // the rise itself was lost to a kill
		testrig.Equal(t, spent(), 7.0)

		older := state.File[struct {
			Day  string
			Cost float64
		}]{Path: clone.Path("spending.json"), Version: 1}
		written, err := older.Read()
		testrig.Must(t, err)
		testrig.Must(t, older.Write(written))
		testrig.Must(t, Count(clone, 1, "night", 12, 13))
		testrig.Equal(t, spent(), 8.0)
	})
}
