package rescue_test

import (
	"crypto/rand"
	"io"
	"syscall"
	"testing"

	"github.com/slotkit/slotkit/agent/internal/rescue"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func TestVacateEndsASessionWhoseExitWasNotRecorded(t *testing.T) {
	for name, trigger := range map[string]lifecycle.Trigger{"its own slot": lifecycle.SlotStopping, "a rescuer": lifecycle.SlotDead} {
		t.Run(name, func(t *testing.T) {
			repo := testrig.New(t).Init("repo")
			ws, err := workspace.Open(t.Context(), repo.Root)
			testrig.Must(t, err)
			q, err := card.Open(t.Context(), ws)
			testrig.Must(t, err)
			launch := rand.Text()
			client := repo.With(session.EnvLaunch+"="+launch).Start("sh", "-c", "echo started; exec sleep 600")
			client.WaitFor("started")
			slot := session.Slot{N: 1, State: ws.State}
			testrig.Must(t, slot.Record().Write(session.Record{Launch: launch, PID: client.Pid()}))
			s, err := work.Read(slot)
			testrig.Must(t, err)

			testrig.Must(t, rescue.Vacate(t.Context(), q, s, trigger, io.Discard))
			testrig.Equal(t, client.Wait(), 128+int(syscall.SIGTERM))
			after, err := slot.Record().Read()
			testrig.Must(t, err)
			testrig.Equal(t, after.PID, 0)
		})
	}
}
