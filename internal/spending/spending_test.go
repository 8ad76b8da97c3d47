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
		testrig.Must(t, Add(clone, 7))
		time.Sleep(24 * time.Hour)
		testrig.Equal(t, spent(), 0.0)
		testrig.Must(t, Add(clone, 1))
		testrig.Must(t, Add(clone, 2))
		testrig.Equal(t, spent(), 3.0)
	})
}
