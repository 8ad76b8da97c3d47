package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
)

// reportDamage fails a command that has printed what it read from a repaired ref, as status does for its warnings. Only
// a command that changes nothing may use it, since its caller may run it again.
func reportDamage(*cobra.Command, []string) error {
	if restored := git.Restored(); len(restored) > 0 {
		return errors.New(strings.Join(restored, "\n") + "\n`" + invoked.Name() + " doctor` checks for other damage")
	}
	return nil
}
