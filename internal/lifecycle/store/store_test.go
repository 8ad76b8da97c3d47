package store

import (
	"errors"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
)

func launch(t *testing.T, slot session.Slot, id string) *Session {
	s, err := Launch(slot, lifecycle.Launched{ID: id, Task: driver.Work}, func() (int, error) { return 1 << 30, nil })
	testrig.Must(t, err)
	return &s
}

func TestAnEventOfAnEarlierSessionIsRefused(t *testing.T) {
	slot := session.Slot{N: 1, State: state.Dir(t.TempDir())}
	earlier := launch(t, slot, "a")
	launch(t, slot, "b")
	if _, err := earlier.Apply(lifecycle.PersonLeft{}); !errors.Is(err, ErrSuperseded) {
		t.Errorf("got %v", err)
	}
	latest, err := Read(slot)
	testrig.Must(t, err)
	testrig.Equal(t, latest.PersonLeft, false)
}

func TestAnEventAppliesToTheStoredRecordAndNotToAStaleCopy(t *testing.T) {
	slot := session.Slot{N: 1, State: state.Dir(t.TempDir())}
	hook := launch(t, slot, "a")
	supervisor := *hook
	hook.Try(lifecycle.Claimed{Card: 4, Lease: "lease"})
	supervisor.Try(lifecycle.LeaseLost{Lease: "lease", Why: "revoked"})
	testrig.Equal(t, supervisor.Settled, "lost")
	// The session has no address, so its message waits for the next tool.
	delivered, _ := lifecycle.Find[lifecycle.Deliver](hook.Try(lifecycle.ToolDone{}))
	testrig.Contains(t, strings.Join(delivered.Mail, ""), "revoked")
}
