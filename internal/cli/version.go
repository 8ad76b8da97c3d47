package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/internal/cli/adopt"
)

// addVersion gives the root its --version. Cobra's own would need the source's digest at every start, a hook's too.
func (a *app) addVersion(root *cobra.Command) {
	asked := root.Flags().Bool("version", false, "print the version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*asked {
			return cmd.Help()
		}
		version, err := adopt.Version(a.source)
		if err == nil {
			fmt.Fprintln(a.out, "slotkit", version)
		}
		return err
	}
}
