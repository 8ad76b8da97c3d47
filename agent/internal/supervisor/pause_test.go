package supervisor

import (
	"errors"
	"fmt"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTransientFailuresLengthenTheBackoffButNeverEndADrain(t *testing.T) {
	var f failures
	overloaded := (&slot{}).pauseCause(lifecycle.Disposition{Pause: lifecycle.TransientFault, PauseWhy: "API Error"})
	for _, cause := range []error{overloaded, fmt.Errorf("list the cards: %w", forge.ErrUnavailable), overloaded} {
		testrig.Equal(t, f.count(cause), false)
	}
	testrig.Equal(t, f.count(errors.New("the setup failed")), true)
	testrig.Equal(t, [2]int{f.all, f.lasting}, [2]int{4, 1})
}
