package cli

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// initFlags is what init is told besides how to adopt.
type initFlags struct {
	dryRun, asJSON   bool
	labels, asSource bool
	remove, yes      bool
}

func (a *app) initCmd() *cobra.Command {
	options := adopt.Options{Source: a.source}
	var flags initFlags
	kinds := []string{connect.Local, connect.GitHub, connect.Gitea}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set slotkit up in this repository, upgrade it, or take it out",
		Long: "Put slotkit in .slotkit/ as one archive of its source, with a launcher, a config and VS Code tasks, so that a clone needs only Go and Mage.\n" +
			"Run by a newer slotkit, it upgrades the files that nobody has edited, and lists the others. It commits nothing.",
		Args: takes(0, 0),
	}
	cmd.RunE = inWorkspace(func(ctx context.Context, ws *workspace.Workspace, _ []string) error {
		adoptionFlags := []string{"forge", "labels", "headless", "pin", "source", "restore"}
		switch other := slices.IndexFunc(adoptionFlags, cmd.Flags().Changed); {
		case flags.remove && other >= 0:
			return exit.Usagef("--remove takes slotkit out, so --%s has no use: leave one of them out", adoptionFlags[other])
		case flags.remove:
			return a.remove(ctx, ws, flags)
		case flags.yes:
			return exit.Usagef("--yes answers the question of --remove, and init asks no other: leave it out")
		case options.Forge != "" && !slices.Contains(kinds, options.Forge):
			return exit.Usagef("--forge is %q%s: use one of %s", options.Forge, text.DidYouMean(options.Forge, kinds), strings.Join(kinds, ", "))
		case flags.asSource:
			options.Form = adopt.Source
		case cmd.Flags().Changed("source"):
			options.Form = adopt.Archive
		}
		return a.adopt(ctx, ws, options, flags)
	})
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show the changes and make none")
	cmd.Flags().StringVar(&options.Forge, "forge", "", "the `kind` of forge, where origin does not tell: "+strings.Join(kinds, ", "))
	cmd.Flags().BoolVar(&flags.labels, "labels", false, "create slotkit's labels on the forge")
	cmd.Flags().BoolVar(&options.Headless, "headless", false, "add a workflow that runs slots on the forge's runners")
	cmd.Flags().StringVar(&options.Pin, "pin", "", "pin this `version` of the module in place of the source; "+adopt.NoPin+" goes back")
	cmd.Flags().BoolVar(&flags.asSource, "source", false, "embed the source as files that you can edit; --source=false goes back to one archive")
	cmd.Flags().BoolVar(&options.Restore, "restore", false, "write again the files, tasks and lines of slotkit's that were deleted")
	cmd.Flags().BoolVar(&flags.remove, "remove", false, "take out what init wrote and nobody edited, and ask whether to delete the worktrees, refs and labels")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "with --remove, delete the worktrees, refs and labels without asking")
	_ = cmd.RegisterFlagCompletionFunc("forge", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	jsonFlag(cmd, &flags.asJSON)
	return cmd
}

func (a *app) adopt(ctx context.Context, ws *workspace.Workspace, options adopt.Options, flags initFlags) error {
	plan, err := adopt.Prepare(ctx, ws, options)
	if err == nil && !flags.dryRun {
		err = plan.Apply()
	}
	if err != nil {
		return err
	}
	if flags.asJSON {
		err = a.printJSON(plan)
	} else {
		a.printAdoption(plan, flags.dryRun, flags.labels)
	}
	if err == nil && flags.labels {
		err = a.createLabels(ctx, ws, flags.dryRun)
	}
	return err
}

// labelCreator is a forge on which a label must exist before it is used.
type labelCreator interface {
	CreateLabels(ctx context.Context, names []string) error
}

func (a *app) createLabels(ctx context.Context, ws *workspace.Workspace, dryRun bool) error {
	q, err := card.Open(ctx, ws)
	if err != nil {
		return fmt.Errorf("no label was created: %w", err)
	}
	creator, ok := q.Forge.(labelCreator)
	names := strings.Join(q.Labels(), ", ")
	switch {
	case !ok:
		fmt.Fprintln(a.log, "The local forge needs no labels to be created.")
	case dryRun:
		fmt.Fprintln(a.log, "Would create those of these labels that are missing:", text.Line(names))
	default:
		if err := creator.CreateLabels(ctx, q.Labels()); err != nil {
			return fmt.Errorf("create the labels: %w", err)
		}
		fmt.Fprintln(a.log, "The forge now has the labels", text.Line(names))
	}
	return nil
}

func (a *app) printAdoption(plan *adopt.Plan, dryRun, labels bool) {
	fmt.Fprintf(a.out, "slotkit %s\n\n", plan.Version)
	a.printChoices(plan.Choices)
	fmt.Fprintln(a.out)
	changed, kept := a.printChanges(plan.Changes)
	switch {
	case !changed:
		fmt.Fprintln(a.out, "Nothing to change.")
	case dryRun:
		fmt.Fprintln(a.out, "\nThis was a dry run: nothing was changed.")
	}
	if kept {
		fmt.Fprintf(a.out, "What is kept differs from slotkit's version. To take that version instead, delete yours and run `%s init --restore`.\n", invoked.Name())
	}
	for _, note := range slices.Concat(plan.Choices.Unfit, plan.Notes) {
		fmt.Fprintln(a.out, "Note:", text.Line(note))
	}
	if changed && !dryRun {
		a.printNextSteps(plan, labels)
	}
}

// printChanges lists the changes, with one line for each kind of change to the toolkit's own files.
func (a *app) printChanges(changes []adopt.Change) (changed, kept bool) {
	counts := map[adopt.Action]int{}
	var rest []adopt.Change
	for _, change := range changes {
		kept = kept || change.Action == adopt.Keep
		changed = changed || change.Action != adopt.Keep
		if adopt.Vendored(change.Path) && change.Action != adopt.Keep && change.Detail == "" {
			counts[change.Action]++
		} else {
			rest = append(rest, change)
		}
	}
	for _, action := range []adopt.Action{adopt.Create, adopt.Update, adopt.Remove} {
		if counts[action] > 0 {
			fmt.Fprintf(a.out, "%-7s %s in %s/\n", action, text.Count(counts[action], "file"), adopt.Dir)
		}
	}
	for _, change := range rest {
		fmt.Fprintf(a.out, "%-7s %s\n", change.Action, text.Line(strings.TrimSuffix(change.Path+": "+change.Detail, ": ")))
	}
	return changed, kept
}

func (a *app) printNextSteps(plan *adopt.Plan, labels bool) {
	fmt.Fprintln(a.out, "\nNext, at the repository's root:")
	step := func(command, why string) { fmt.Fprintf(a.out, "  %-34s # %s\n", command, text.Line(why)) }
	if plan.Pin != "" {
		step("go -C "+adopt.Dir+" mod tidy", "fetches that version and records its checksums")
	}
	if len(plan.Choices.Steps) == 0 {
		step("$EDITOR slotkit.toml", "add a [[gate.step]], or cards will land unchecked")
	}
	onBase := "slots work from " + plan.Choices.Base + ", so these files must be on it"
	step("git add -A && git commit", onBase)
	if plan.Choices.Remote {
		step("git push", "or merge them by a pull request")
	}
	if !plan.First {
		return
	}
	if _, err := exec.LookPath(invoked.Mage); err != nil && plan.TasksRun() == invoked.Mage {
		step(adopt.InstallMage, "for VS Code's tasks: Mage is not on your PATH yet")
	}
	if plan.Choices.Forge.Kind != connect.Local && !labels {
		step(invoked.Name()+" init --labels", "creates the labels that cards use")
	}
	step(invoked.Name()+" doctor", "checks all that a slot needs")
	if len(plan.Choices.Steps) > 0 {
		step(invoked.Name()+" gate", "shows that the gate passes on this machine")
	}
	step(invoked.Name()+` card add "TITLE"`, "files the first card")
	step(invoked.Name()+" slot", "works on it; VS Code opens three slots with the folder")
}
