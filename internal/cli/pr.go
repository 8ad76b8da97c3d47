package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/pr"
	"github.com/slotkit/slotkit/pr/note"
)

// leased gives cmd a --card flag and a RunE that works on that card with the caller's lease, which has no Token for
// a card that nobody holds. own is nil for a person.
func leased(cmd *cobra.Command, run func(ctx context.Context, q *card.Queue, l card.Lease, own *work.Session) error) *cobra.Command {
	var named string
	cmd.Flags().StringVar(&named, "card", "", "card `N`; by default the session's, else that of the current branch")
	cmd.RunE = inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, _ []string) error {
		lease, own, err := leaseOn(ctx, who, q, named)
		if err != nil {
			return err
		}
		return run(ctx, q, lease, own)
	})
	return cmd
}

// leaseOn returns the caller's lease on the card that --card names, and its session.
func leaseOn(ctx context.Context, who caller.Caller, q *card.Queue, named string) (card.Lease, *work.Session, error) {
	number, err := namedCard(ctx, who, q, strings.Fields(named))
	if err != nil {
		return card.Lease{}, nil, err
	}
	lease, err := who.Lease(ctx, q, number)
	own, inSession := who.CardSession()
	if err == nil && inSession && own.Planning {
		err = fmt.Errorf("this session only plans: write the spec, and run `%s plan submit`", invoked.Name())
	}
	return lease, own, err
}

func (a *app) pr() *cobra.Command {
	var r pr.Request
	var summaryFile, noteFile string
	var asJSON bool
	cmd := group("pr", "Push the card's branch and open its pull request", a.prWait(), a.prHandoff(), a.prReview(), a.prCheckCmd())
	cmd.Long = cmd.Short + ".\n\nIt needs a release note, a clean worktree, a gate receipt and, where they are required, an approved plan, a review\nand tests that fail without the change. " +
		"Run again, it needs no flags: it pushes, and in the body\nit updates only the rules and the checks, unless --rewrite is given."
	cmd.Example = examples(`pr --title "Export to CSV" --summary "Adds --csv." --note "Reports can be saved as CSV."`)
	leased(cmd, func(ctx context.Context, q *card.Queue, l card.Lease, own *work.Session) (err error) {
		if summaryFile == "-" && noteFile == "-" {
			return exit.Usagef("standard input can be read once: give the summary or the note in a file")
		}
		if r.Summary, err = a.textOrFile("summary", r.Summary, summaryFile, note.MaxBody); err != nil {
			return err
		}
		if r.Note, err = a.textOrFile("note", r.Note, noteFile, note.MaxNote); err != nil {
			return err
		}
		if own != nil && !r.DryRun {
			if err := own.RecordEvidence(ctx, q); err != nil {
				return err
			}
		} else if own != nil && own.HasUnrecorded() {
			fmt.Fprintf(a.log, "This session has an approved plan or a review that the card lacks. A dry run does not record it; `%s pr` does.\n",
				invoked.Name())
		}
		r.Lease = l
		r.Prover = work.Prover(q.Workspace, own, a.log)
		opened, err := pr.Open(ctx, q, r)
		if err != nil {
			return err
		}
		if own != nil && !r.DryRun {
			own.Reach(lifecycle.StagePull, opened.Number)
		}
		for _, warning := range opened.Warnings {
			fmt.Fprintln(a.log, warning+" (see pr.reviewers in slotkit.toml). The pull request is open all the same.")
		}
		if asJSON {
			return a.printJSON(opened)
		}
		a.printOpened(opened, r)
		return nil
	})
	flags := cmd.Flags()
	flags.StringVar(&r.Title, "title", "", "the `title`; by default the card's")
	flags.StringVar(&r.Summary, "summary", "", "what changed and why, as Markdown `text`")
	flags.StringVar(&r.Note, "note", "", "the release note's `text`, or NONE")
	flags.StringVar(&summaryFile, "summary-file", "", "read the summary from this `file`, or - for standard input")
	flags.StringVar(&noteFile, "note-file", "", "read the release note from this `file`, or - for standard input")
	flags.BoolVar(&r.Rewrite, "rewrite", false, "replace an open pull request's summary and note, and its title if one is given")
	flags.BoolVar(&r.DryRun, "dry-run", false, "check everything and print the body, but push nothing")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) textOrFile(flag, given, file string, limit int) (string, error) {
	switch {
	case file == "":
		return text.Read(strings.NewReader(given), "--"+flag, limit)
	case given != "":
		return "", exit.Usagef("give --%s or --%[1]s-file, not both", flag)
	}
	return a.readInput(file, limit)
}

func (a *app) printOpened(o pr.Opened, r pr.Request) {
	switch dryRun := r.DryRun; {
	case dryRun && o.Created:
		fmt.Fprintf(a.log, "Would open a pull request titled %q, with this body:\n", o.Title)
		fmt.Fprint(a.out, text.Safe(o.Body))
	case dryRun:
		fmt.Fprintf(a.out, "Would push %s to pull request #%d.\n", git.Short(o.Head), o.Number)
	case o.Created:
		fmt.Fprintln(a.out, text.Line(fmt.Sprintf("Opened pull request #%d. %s", o.Number, o.URL)))
	case r.Rewrite:
		fmt.Fprintln(a.out, text.Line(fmt.Sprintf("Pushed %s to pull request #%d, and rewrote it. %s", git.Short(o.Head), o.Number, o.URL)))
	default:
		if r.Title+r.Summary+r.Note != "" {
			fmt.Fprintln(a.log, "The title, summary and note are as they were: --rewrite replaces them.")
		}
		fmt.Fprintln(a.out, text.Line(fmt.Sprintf("Pushed %s to pull request #%d, whose body stays as it is, but for its rules and checks. %s", git.Short(o.Head), o.Number, o.URL)))
	}
}

func (a *app) prWait() *cobra.Command {
	var timeout time.Duration
	var asJSON bool
	cmd := leased(&cobra.Command{
		Use:   "wait",
		Short: "Wait for the checks of the commit that was pushed",
		Long:  "Wait until every check of this exact commit has passed. It fails on a red check, a conflict or a reviewer's remark, and says what to fix.",
		Args:  takes(0, 0),
	}, func(ctx context.Context, q *card.Queue, l card.Lease, own *work.Session) error {
		if own != nil {
			own.Reach(lifecycle.StageChecks, 0)
		}
		defer own.BusyWith(timesheet.CI)()
		checked, err := pr.Wait(ctx, q, l, cmp.Or(timeout, q.Config.Land.Timeout.Duration), a.log)
		switch {
		case err != nil:
			return err
		case asJSON:
			err = a.printJSON(checked)
		case checked.NeedsPerson != "":
			fmt.Fprintf(a.out, "Pull request #%d waits for a person: %s.\nThere is nothing for you to fix. `%s pr handoff` leaves it to be landed after that.\n",
				checked.Number, checked.NeedsPerson, invoked.Name())
		case checked.Green:
			fmt.Fprintf(a.out, "Pull request #%d is green at %s. `%s pr handoff` leaves it to be landed.\n",
				checked.Number, git.Short(checked.Head), invoked.Name())
		default:
			fmt.Fprintf(a.out, "Pull request #%d needs a fix.\n\n%s\n", checked.Number, text.Safe(strings.Join(checked.Faults, "\n\n")))
		}
		if err == nil && len(checked.Faults) > 0 {
			return errReported
		}
		return err
	})
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this `time`; by default land.timeout")
	jsonFlag(cmd, &asJSON)
	return cmd
}
