package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/cli/adopt"
	"github.com/slotkit/slotkit/internal/cli/adopt/teardown"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// removal is what `init --remove` did, or would do.
type removal struct {
	Changes []adopt.Change `json:"changes"`
	*teardown.Inventory
	TornDown bool `json:"torn_down"` // the inventory is gone too
}

func (a *app) remove(ctx context.Context, ws *workspace.Workspace, flags initFlags) error {
	if err := caller.Identify(ws.State).MayRemove(); err != nil {
		return err
	}
	if teardown.IsOwnWorktree(ws, ws.Repo.Root) {
		return exit.Usagef("this is one of slotkit's worktrees: run that in %s", ws.Main)
	}
	files, err := adopt.PrepareRemoval(ctx, ws)
	if err != nil {
		return err
	}
	done := removal{Changes: files.Changes}
	if done.Inventory, err = teardown.Survey(ctx, ws); err != nil {
		return err
	}
	if !flags.dryRun {
		done.TornDown = flags.yes || !done.NeedsConfirmation() || a.confirmTeardown(ctx, done.Inventory)
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("nothing was removed: %w", err)
		}
		if done.TornDown { // first, since another try after an error needs the config and the launcher
			err = done.Remove(ctx)
		}
		if err == nil {
			err = files.Apply()
		}
	}
	switch {
	case err != nil:
		return err
	case flags.asJSON:
		return a.printJSON(done)
	}
	a.printRemoval(done, flags.dryRun)
	return nil
}

// confirmTeardown takes anything but a yes for a no, the end of the input included.
func (a *app) confirmTeardown(ctx context.Context, inventory *teardown.Inventory) bool {
	fmt.Fprintln(a.log, "Besides its files, slotkit has:")
	printInventory(a.log, " ", inventory)
	fmt.Fprint(a.log, "Delete these too, for good? [y/N] ")
	defer fmt.Fprintln(a.log)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

func printInventory(w io.Writer, verb string, v *teardown.Inventory) {
	row := func(present bool, format string, args ...any) {
		if present {
			fmt.Fprintln(w, verb, text.Line(fmt.Sprintf(format, args...)))
		}
	}
	for _, dir := range v.Worktrees {
		row(true, "the worktree %s, with its ignored files", dir)
	}
	row(len(v.Refs) > 0, "%s in this clone: cards, claims and approvals", text.Count(len(v.Refs), "ref"))
	row(len(v.RemoteRefs) > 0, "%s on the remote, which every clone shares", text.Count(len(v.RemoteRefs), "ref"))
	row(len(v.Labels) > 0, "the labels %s", strings.Join(v.Labels, ", "))
	row(v.Hook != "", "the hook %s", v.Hook)
	row(v.NeedsConfirmation(), "the journal and the state in %s", v.State)
	if v.Export != "" {
		fmt.Fprintf(w, "Some cards are open, so a copy of the cards for `card import` goes to %s\n", text.Line(v.Export))
	}
}

func removesConfig(change adopt.Change) bool {
	return change.Path == config.File && change.Action == adopt.Remove
}

func (a *app) printRemoval(done removal, dryRun bool) {
	changed, _ := a.printChanges(done.Changes)
	if done.TornDown || dryRun {
		printInventory(a.out, "delete ", done.Inventory)
	}
	notes := slices.Clone(done.Left)
	if !done.TornDown && !dryRun {
		self, _ := os.Executable()
		if invoked.Name() == invoked.Binary {
			self = invoked.Binary
		}
		notes = append(notes, fmt.Sprintf("The worktrees, refs and labels stay. To delete them too: `%s init --remove --yes`.", self))
		if len(done.Labels) > 0 && slices.ContainsFunc(done.Changes, removesConfig) {
			notes = append(notes, "For the labels, that command needs "+config.File+", which names the forge: restore it first.")
		}
	}
	for _, note := range notes {
		fmt.Fprintln(a.out, "Note:", text.Line(note))
	}
	switch {
	case dryRun:
		fmt.Fprintln(a.out, "This was a dry run: nothing was removed.")
	case changed:
		fmt.Fprintln(a.out, "Nothing was committed: `git status` shows the change.")
	default:
		fmt.Fprintln(a.out, "This checkout has no files that init wrote.")
	}
}
