package cli

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/gate/prepush"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

func (a *app) gate() *cobra.Command {
	var options gate.Options
	var base, list, install, prePush, asJSON bool
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Run the checks that a pull request must pass",
		Long: "Run the gate's steps in order, up to the first failure. A step that has passed on the same files is not run again.\n" +
			"A full pass leaves the receipt that `" + invoked.Name() + " pr` asks for.\n" +
			"With --base, fetch the base branch and run its steps on this worktree's files.",
		Args: takes(0, 0),
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, _ []string) (err error) {
			switch {
			case (list || install) && (options.NoCache || len(options.Only) > 0), list && install:
				return exit.Usagef("--list and --install-hook run no step, so they go with neither --no-cache, --only nor each other: see `%s gate --help`",
					invoked.Name())
			case base && install:
				return exit.Usagef("--install-hook does not go with --base: the hook runs the gate of the commit that is pushed")
			case install:
				return a.installGateHook(ctx, ws, asJSON)
			case prePush:
				refs, err := io.ReadAll(a.in)
				if err != nil {
					return err
				}
				return prepush.Check(ctx, ws, string(refs), a.log)
			}
			definedBy := ""
			if base {
				if definedBy, err = fetchBaseForGate(ctx, ws); err != nil {
					return err
				}
				fmt.Fprintf(a.log, "The steps are those of the base, at %s.\n", git.Short(definedBy))
			}
			if options.Definition, err = gate.Define(ctx, ws, definedBy); err != nil {
				return err
			}
			if list {
				return a.printGateSteps(options.Definition, asJSON)
			}
			options.Repo = ws.Repo
			options.State = ws.State
			options.Progress = a.log
			// In parallel, since one more git call in turn would show in a cached gate's time.
			onBranch := make(chan int, 1)
			go func() { onBranch <- branchCard(ctx, ws.Repo) }()
			own, _ := caller.Identify(ws.State).CardSession()
			defer own.BusyWith(timesheet.Gate)()
			result, err := gate.Run(ctx, options)
			if err != nil {
				return err
			}
			if base && result.Receipt && !isOwnGate(ctx, ws, options.Definition) {
				result.Receipt = false
				result.NoReceipt = fmt.Sprintf("the base's gate differs from this branch's: `%s pr` still needs a pass of `%[1]s gate`", invoked.Name())
			}
			journalGate(ws, own, result, <-onBranch)
			defer a.explainByBase(ctx, ws, result)
			return a.printGateResult(result, asJSON)
		}),
	}
	cmd.Flags().BoolVar(&options.NoCache, "no-cache", false, "run the steps that have already passed, too")
	cmd.Flags().StringArrayVar(&options.Only, "only", nil, "run only this `step` (repeatable); earns no receipt")
	cmd.Flags().BoolVar(&base, "base", false, "take the steps from the base branch, as landing does")
	cmd.Flags().BoolVar(&list, "list", false, "show the steps and run nothing")
	cmd.Flags().BoolVar(&install, "install-hook", false, "make git run the gate before each push")
	cmd.Flags().BoolVar(&prePush, "pre-push", false, "check the commits that git lists on standard input")
	cmd.Flag("pre-push").Hidden = true
	jsonFlag(cmd, &asJSON)
	return cmd
}

// fetchBaseForGate returns the base's current commit.
func fetchBaseForGate(ctx context.Context, ws *workspace.Workspace) (string, error) {
	who := caller.Identify(ws.State)
	if who.Role == caller.Agent && who.Session != nil {
		ws.Config.Base = who.Session.Base // the main checkout may have changed branches since the slot started
	}
	commit, err := ws.FetchBase(ctx)
	if own, ok := who.CardSession(); ok {
		err = own.CommandRan(err)
	}
	return commit, err
}

// isOwnGate reports whether def has the same steps as the worktree's gate, whose receipt `mage pr` asks for.
func isOwnGate(ctx context.Context, ws *workspace.Workspace, def gate.Definition) bool {
	own, err := gate.Define(ctx, ws, "")
	return err == nil && reflect.DeepEqual(own.Steps, def.Steps)
}

// journalGate records a run for the session's card, else for that of the current branch, else for none.
func journalGate(ws *workspace.Workspace, own *work.Session, result gate.Result, onBranch int) {
	summary := result.Summary()
	failingLog := ""
	if at := slices.IndexFunc(result.Steps, func(step gate.StepResult) bool { return step.Outcome == gate.Failed }); at >= 0 {
		summary += fmt.Sprintf(" The step %q failed: %s", result.Steps[at].Name, result.Steps[at].Reason)
		failingLog = result.Steps[at].Log
	}
	event := journal.Event{Kind: journal.Gate, Text: summary, Card: onBranch}
	if own != nil {
		event = own.Event(journal.Gate, summary)
	}
	event.Log = failingLog
	journal.Append(ws.State, event)
	event.Log = ""
	for _, step := range result.Flakes() {
		event.Kind = journal.Flaky
		event.Subject = fmt.Sprintf("the gate's step %q", step)
		event.Text = fmt.Sprintf("%s failed and then passed on tree %s", event.Subject, git.Short(result.Tree))
		journal.Append(ws.State, event)
	}
}

func (a *app) installGateHook(ctx context.Context, ws *workspace.Workspace, asJSON bool) error {
	installed, err := prepush.Install(ctx, ws)
	if err != nil {
		return err
	}
	if asJSON {
		return a.printJSON(installed)
	}
	fmt.Fprintf(a.out, "%s runs the gate before each push.\n", text.Line(installed.Hook))
	if installed.Earlier != "" {
		fmt.Fprintf(a.out, "The hook that was there runs first; it is now %s.\n", text.Line(installed.Earlier))
	}
	return nil
}

func (a *app) printGateResult(result gate.Result, asJSON bool) error {
	switch {
	case asJSON:
		if err := a.printJSON(result); err != nil {
			return err
		}
	case !result.Passed:
		fmt.Fprintf(a.out, "%s\n%s\n", result.Failure(), result.Summary())
	case result.Receipt:
		fmt.Fprintf(a.out, "%s Receipt for tree %s.\n", result.Summary(), git.Short(result.Tree))
	default:
		fmt.Fprintf(a.out, "%s\nNo receipt, because %s.\n", result.Summary(), text.Line(result.NoReceipt))
	}
	if !result.Passed {
		return errReported
	}
	return nil
}

func (a *app) printGateSteps(def gate.Definition, asJSON bool) error {
	if asJSON {
		return a.printJSON(def)
	}
	if len(def.Steps) == 0 {
		fmt.Fprintln(a.out, "The gate has no steps: add a [[gate.step]] or gate.workflow to slotkit.toml.")
	}
	terminal := text.TerminalOf(a.out)
	for _, step := range def.Steps {
		if step.NotRun != "" {
			fmt.Fprintln(a.out, terminal.Paint(text.Dim, text.Line(step.Name+": not run ("+step.NotRun+")")))
			continue
		}
		fmt.Fprintf(a.out, "%s (%s)\n", terminal.Paint(text.Bold, text.Line(step.Name)), text.Line(step.Terms()))
		for line := range strings.SplitSeq(strings.TrimSpace(text.Safe(step.Run)), "\n") {
			fmt.Fprintln(a.out, "    "+line)
		}
	}
	for _, note := range def.Notes {
		fmt.Fprintln(a.out, "Note:", text.Line(note))
	}
	return nil
}
