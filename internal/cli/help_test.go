package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/driver/routine"
)

func TestASessionGetsEveryCommandsHelpUnasked(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		for _, launcher := range driver.Launchers() {
			line := launcher + strings.TrimPrefix(cmd.CommandPath(), "slotkit") + " --help"
			if !cmd.Hidden && !(routine.Place{}).Allows(routine.DirectHelp(line)) {
				t.Errorf("`%s` would raise a dialog: add the command to the list in internal/driver/routine", line)
			}
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check((&app{}).root())
}
