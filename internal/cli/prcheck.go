package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/pullevent"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/pr/note"
)

func (a *app) prCheckCmd() *cobra.Command {
	var file string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check that a pull request's body has a release note",
		Long: "Check that a pull request's body has a release note, or says None. It needs no repository and no token.\n" +
			"The body comes from --body-file, else from standard input, else from the Actions event in GITHUB_EVENT_PATH.\n" +
			"There, a bot's pull request and the one that adopts slotkit need no note.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			pull, err := a.pullToCheck(file)
			if err != nil {
				return err
			}
			found, err := note.Parse(pull.Body)
			exemption := ""
			if err != nil {
				exemption = whyExempt(cmd.Context(), pull)
				found = note.Note{None: true}
			}
			switch {
			case err != nil && exemption == "":
				return err
			case asJSON:
				return a.printJSON(found)
			case exemption != "":
				fmt.Fprintln(a.out, "Release note: not needed, since", exemption)
			case found.None:
				fmt.Fprintln(a.out, "Release note: none")
			default:
				fmt.Fprintln(a.out, "Release note:", text.Line(found.Text))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&file, "body-file", "", "read the body from this `file`, or - for standard input")
	jsonFlag(cmd, &asJSON)
	return cmd
}

// pullToCheck returns a body, and what else the event says of it if it comes from one.
func (a *app) pullToCheck(file string) (pull pullevent.Pull, err error) {
	if file != "" {
		pull.Body, err = a.readInput(file, note.MaxBody)
		return pull, err
	}
	event := os.Getenv("GITHUB_EVENT_PATH")
	if !term.IsTerminal(int(a.in.Fd())) {
		pull.Body, err = a.readInput("-", note.MaxBody)
		if err != nil || pull.Body != "" || event == "" {
			return pull, err
		}
	}
	if event == "" {
		return pull, exit.Usagef("there is no body to check: give --body-file FILE, or pipe it in")
	}
	return pullevent.Read(event)
}

// whyExempt says why an event's pull request needs no release note, or returns "".
func whyExempt(ctx context.Context, pull pullevent.Pull) string {
	switch {
	case pull == pullevent.Pull{Body: pull.Body}: // no event was read
		return ""
	case pull.IsByBot():
		return "a bot opened this pull request"
	case pull.Adds(ctx, ".", adopt.ManifestPath):
		return "this pull request adopts slotkit"
	}
	return ""
}
