package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/pr/changelog"
)

const lineBreaks = "\n\v\f\r\u0085\u2028\u2029"

func (a *app) changelog() *cobra.Command {
	var since, until, version string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "changelog",
		Short: "Print the release notes of merged pull requests as Keep a Changelog Markdown",
		Args:  takes(0, 0),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("version") && (strings.TrimSpace(version) == "" || strings.ContainsAny(version, lineBreaks)) {
				return exit.Usagef("--version needs a name on one line, such as v1.2.0")
			}
			return nil
		},
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, _ []string) error {
			f, err := connect.Open(ctx, ws)
			if err != nil {
				return err
			}
			release, err := changelog.Collect(ctx, ws, f, since, until)
			if err != nil {
				return err
			}
			if version != "" {
				release = release.Named(strings.TrimSpace(version), time.Now())
			}
			if version != "" && until == "" {
				a.warnIfTagged(ctx, ws, release.Version)
			}
			if asJSON {
				return a.printJSON(release)
			}
			fmt.Fprint(a.out, release.Markdown())
			for _, gap := range release.LeftOut {
				name := gap.Title
				if gap.PR != 0 {
					name = fmt.Sprintf("#%d, %s", gap.PR, gap.Title)
				}
				fmt.Fprintln(a.log, text.Line(fmt.Sprintf("Left out %s: %s", name, gap.Reason)))
			}
			if len(release.Entries) == 0 {
				start := cmp.Or(release.Since, "the first commit")
				fmt.Fprintf(a.log, "No release notes since %s. --since and --until choose another range.\n", text.Line(start))
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&since, "since", "", "start after this `tag` or commit (default: the latest tag)")
	cmd.Flags().StringVar(&until, "until", "", "end at this `tag` or commit, and name the release after it (default: the base's tip)")
	cmd.Flags().StringVar(&version, "version", "", "name the release after this `tag`, which need not exist yet")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) warnIfTagged(ctx context.Context, ws *workspace.Workspace, version string) {
	tag, err := ws.Repo.Resolve(ctx, "refs/tags/"+version)
	logging.Dropped(err, "look for the version's tag")
	if tag != "" {
		fmt.Fprintf(a.log, "The tag %s exists already, but this section ends at the base's tip. For that release, use --until %[1]s.\n", text.Line(version))
	}
}
