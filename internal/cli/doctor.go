package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/cli/doctor"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

func (a *app) doctor() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check all that a slot needs, and say how to fix it",
		Long: "Check the tools, the agents, the forge, the remote, the gate's programs and this clone's state. It exits 1 when a slot could not work.\n" +
			"It starts no session. To see that the remote takes claims, it pushes one ref and deletes it again.",
		Args: takes(0, 0),
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, _ []string) error {
			version, err := adopt.Version(a.source)
			if err != nil {
				return err
			}
			var findings []driver.Finding
			counts := map[driver.Severity]int{}
			report := func(f driver.Finding) {
				findings = append(findings, f)
				counts[f.Severity]++
				if !asJSON {
					a.printFinding(f)
				}
			}
			report(driver.Finding{Check: "slotkit", Severity: driver.OK, Detail: version})
			if err := doctor.Run(ctx, ws, report); err != nil {
				return err
			}
			switch {
			case asJSON:
				err = a.printJSON(findings)
			case counts[driver.Fatal] > 0:
				fmt.Fprintf(a.out, "\n%s failed. Fix that, and run `%s doctor` again.\n", text.Count(counts[driver.Fatal], "check"), invoked.Name())
			default:
				fmt.Fprintf(a.out, "\nSlots can work here: `%s slot` starts one.\n", invoked.Name())
			}
			if err == nil && counts[driver.Fatal] > 0 {
				return errReported
			}
			return err
		}),
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) printFinding(f driver.Finding) {
	style := map[driver.Severity]text.Style{driver.OK: text.Green, driver.Warning: text.Yellow, driver.Fatal: text.Red}[f.Severity]
	fmt.Fprintf(a.out, "%s  %-11s  %s\n", text.TerminalOf(a.out).Paint(style, fmt.Sprintf("%-4s", f.Severity)), f.Check, text.Line(f.Detail))
	if f.Fix != "" {
		fmt.Fprintf(a.out, "%19sFix: %s\n", "", text.Line(f.Fix))
	}
}
