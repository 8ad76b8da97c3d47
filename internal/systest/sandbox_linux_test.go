package systest

import (
	"os"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/testrig/slottest"
)

func TestSlotWithNoSandboxRefusesToStart(t *testing.T) {
	for name, c := range map[string]struct {
		programs   map[string]string
		fault, fix string
	}{
		"nothing":  {nil, "PATH has no bwrap and no socat", "install the packages bubblewrap and socat"},
		"no socat": {map[string]string{"bwrap": ":"}, "PATH has no socat", "install the packages bubblewrap and socat"},
		"bwrap is not permitted": {
			map[string]string{"socat": ":", "bwrap": "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"},
			"bwrap cannot run here (bwrap: setting up uid map: Permission denied)", "AppArmor",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := slottest.New(t, "agent.sandbox = true")
			p.Add("Mend the roof")
			for program, script := range c.programs {
				testrig.Must(t, os.WriteFile(p.Path("bin", program), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
			}
			got := p.With("PATH="+p.Path("bin")).Run("slotkit", "slot", "--drain", "--headless")
			testrig.Equal(t, got.Code, 2)
			testrig.Contains(t, got.Stderr, c.fault, c.fix, "agent.sandbox = false")
			testrig.Equal(t, p.Record(1).Launch, "")
			testrig.Equal(t, p.Card(1).State, "ready")
		})
	}
}

func TestCommandInsideTheSandboxSaysWhatToType(t *testing.T) {
	t.Parallel()
	p := slottest.New(t)
	session := []string{"SLOTKIT_SLOT=1", "SLOTKIT_STATE=" + string(p.Slot(1).State), "SANDBOX_RUNTIME=1"}
	inside := p.With(session...)
	inside.Refused(2, "Type `slotkit pr wait` and its arguments as a command of their own", "pr", "wait")
	inside.Refused(2, "Type `slotkit end-session`", "end-session")
	inside.Refused(2, "`slotkit land` cannot run in a session's sandbox", "land")
	testrig.Contains(t, inside.Slotkit("card", "add", "--help"), "--body-file")
	testrig.Contains(t, inside.Slotkit("card"), "Available Commands")
	testrig.Equal(t, p.Init("other").With(session...).Slotkit("card", "add", "In a test's own repository"), "1")
}
