package operator

import (
	"testing"
	"time"

	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestOnlyAnAnswerAfterTheLatestTimeOutEndsAnAbsence(t *testing.T) {
	clone := state.Dir(t.TempDir())
	at := func(hour int) time.Time { return time.Date(2030, 1, 2, hour, 0, 0, 0, time.UTC) }
	TimedOut(clone, at(1))
	TimedOut(clone, at(3))
	Answered(clone, at(2))
	testrig.Equal(t, AwaySince(clone), at(1))
	Answered(clone, at(4))
	testrig.Equal(t, AwaySince(clone), time.Time{})
}
