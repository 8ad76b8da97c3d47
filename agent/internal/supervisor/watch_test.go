package supervisor

import (
	"os/exec"
	"testing"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestOnlyAClientThatWouldWorkWithoutHooksIsEndedForItsSilence(t *testing.T) {
	now := time.Now()
	long := now.Add(-time.Hour)
	agent := driver.Profile{StartLimit: time.Minute}
	testrig.Equal(t, isUnhooked(session.Record{Started: long}, agent, now), true)
	testrig.Equal(t, isUnhooked(session.Record{Started: now}, agent, now), false)
	testrig.Equal(t, isUnhooked(session.Record{Started: long, Reported: true}, agent, now), false)
	testrig.Equal(t, isUnhooked(session.Record{Started: long, Plain: true}, agent, now), false) // it starts with a person's first prompt
	testrig.Equal(t, isUnhooked(session.Record{Started: long}, driver.Profile{}, now), false)
}

func TestTheTerminalIsResetAfterASignalThatAWrapperTurnsIntoAnExitCode(t *testing.T) {
	resets := func(script string, agent driver.Profile) bool {
		cmd := exec.Command("sh", "-c", script)
		testrig.Must(t, ignoreExit(cmd.Run()))
		return leftModesOn(cmd.ProcessState, agent)
	}
	careless := driver.Profile{SignalLeavesModes: true}
	testrig.Equal(t, resets("exit 143", careless), true)
	testrig.Equal(t, resets("exit 0", careless), false)
	testrig.Equal(t, resets("exit 143", driver.Profile{}), false)
	testrig.Equal(t, resets("exit 137", driver.Profile{}), true)
}
