package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// cardFields are the flags that add and edit share.
type cardFields struct {
	cmd               *cobra.Command
	body, bodyFile    string
	labels, blockedBy []string
	priority          int
}

func (f *cardFields) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.body, "body", "", "the card's `text`, in Markdown")
	cmd.Flags().StringVar(&f.bodyFile, "body-file", "", "read the text from a `file`; - is standard input")
	cmd.Flags().StringSliceVar(&f.labels, "label", nil, "add a `label` (repeatable)")
	cmd.Flags().IntVar(&f.priority, "priority", 0, "`0-3`, where 0 is the most urgent; a card without one has 2")
	cmd.Flags().StringSliceVar(&f.blockedBy, "blocked-by", nil, "wait until card `N` is done (repeatable)")
}

// given returns a flag's value, or nil when it was left out.
func given[T any](cmd *cobra.Command, flag string, value T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}

// cardBody returns nil when no text was given.
func (a *app) cardBody(f *cardFields) (*string, error) {
	body := given(f.cmd, "body", f.body)
	if f.bodyFile == "" {
		return body, nil
	}
	if body != nil {
		return nil, usageError(f.cmd, errors.New("give --body or --body-file, not both"))
	}
	content, err := a.readInput(f.bodyFile, 1<<20)
	return &content, err
}

func (a *app) cardAdd() *cobra.Command {
	var fields cardFields
	var draft bool
	cmd := &cobra.Command{
		Use:   "add TITLE",
		Short: "File a card and print its number",
		Long:  "File a card and print its number. One that a session files is a draft, linked to the session's own card.",
		Args:  takes(1, 1),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) (err error) {
			c := forge.NewCard{Title: args[0], Labels: fields.labels}
			if c.BlockedBy, err = parseNumbers(q, fields.blockedBy); err != nil {
				return err
			}
			if body, err := a.cardBody(&fields); err != nil {
				return err
			} else if body != nil {
				c.Body = *body
			}
			held, deferred := who.CardSession()
			if deferred && q.ExemptsFromPlan(c.Labels) {
				return fmt.Errorf("only a person lets a card go without a plan: leave out the label %s", q.Config.Plan.ExemptLabel)
			}
			if deferred {
				c.Body = strings.TrimSpace(fmt.Sprintf("%s\n\nDeferred from #%d.", strings.TrimSpace(c.Body), held.Card))
			}
			filed, err := q.Add(ctx, c, given(fields.cmd, "priority", fields.priority), draft || deferred)
			if err != nil {
				return err
			}
			fmt.Fprintln(a.out, filed.Number)
			if deferred {
				fmt.Fprintf(a.log, "Filed as a draft for a person to look at. Continue with card #%d.\n", held.Card)
			}
			return nil
		}),
	}
	fields.register(cmd)
	cmd.Flags().BoolVar(&draft, "draft", false, "keep it out of the queue for now")
	return cmd
}

func (a *app) cardEdit() *cobra.Command {
	var fields cardFields
	var title string
	var removeLabels, unblock []string
	cmd := &cobra.Command{
		Use:   "edit N",
		Short: "Change a card's text, labels, priority or blockers",
		Args:  takes(1, 1),
		RunE: steering(func(ctx context.Context, q *card.Queue, number int) (err error) {
			if fields.cmd.Flags().NFlag() == 0 {
				return usageError(fields.cmd, errors.New("say what to change, with a flag such as --title"))
			}
			edit := forge.Edit{Title: given(fields.cmd, "title", title), AddLabels: fields.labels, RemoveLabels: removeLabels}
			if edit.Body, err = a.cardBody(&fields); err != nil {
				return err
			}
			if edit.Block, err = parseNumbers(q, fields.blockedBy); err != nil {
				return err
			}
			if edit.Unblock, err = parseNumbers(q, unblock); err != nil {
				return err
			}
			if err := q.Edit(ctx, number, edit, given(fields.cmd, "priority", fields.priority)); err != nil {
				return err
			}
			return a.printEdited(ctx, q, number, edit)
		}),
	}
	fields.register(cmd)
	cmd.Flags().StringVar(&title, "title", "", "the new `title`")
	cmd.Flags().StringSliceVar(&removeLabels, "remove-label", nil, "remove a `label` (repeatable)")
	cmd.Flags().StringSliceVar(&unblock, "unblock", nil, "no longer wait for card `N` (repeatable)")
	return cmd
}

func (a *app) cardImport() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "File the cards of a JSON Lines file, or the issues that gh lists",
		Long: "File the cards of a JSON Lines file, or of standard input for -. Each line is one card, with the keys that\n" +
			"`" + invoked.Name() + " card export` writes; only title is needed. One wrong line stops the whole file. A card that exists is skipped.\n" +
			"It also reads what gh prints:\n\n" +
			"  gh issue list --limit 1000 --json number,title,body,labels,state,url | " + invoked.Name() + " card import -",
		Args: takes(1, 1),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
			if err := who.MaySteer(); err != nil {
				return err
			}
			name := args[0]
			source, err := a.readInput(name, card.MaxImport)
			if err != nil {
				return err
			}
			if name == "-" {
				name = "standard input"
			}
			done, err := q.Import(ctx, name, source)
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(done)
			}
			fmt.Fprintf(a.out, "Imported %s.\n", text.Count(done.Added, "card"))
			var notes card.ImportNotes
			if done.Notes != nil {
				notes = *done.Notes
			}
			if same := done.Present - len(notes.Edited); same > 0 {
				fmt.Fprintf(a.out, "Skipped %s with the title and body of an existing one.\n", text.Count(same, "card"))
			}
			a.printImportNotes(notes)
			if done.Unread > 0 {
				fmt.Fprintf(a.out, "Held %s with a blocker that names no card: `%s card list` quotes each line.\n",
					text.Count(done.Unread, "card"), invoked.Name())
			}
			if done.LeftOut != nil {
				a.printOmissions(*done.LeftOut)
			}
			return nil
		}),
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

// printImportNotes, like printOmissions, writes a card as "#4" and a number of the file as "issue 4".
func (a *app) printImportNotes(n card.ImportNotes) {
	if len(n.Edited) > 0 {
		fmt.Fprintf(a.out, "Kept as they are, although the file has another body under the same number and title: %s. "+
			"`%s card edit N --body-file FILE` replaces one.\n", forge.Numbers(n.Edited, ", "), invoked.Name())
	}
	if len(n.Numbers) > 0 {
		fmt.Fprintln(a.out, "The cards have new numbers, and their blockers follow them.")
	}
	for _, old := range slices.Sorted(maps.Keys(n.Numbers)) {
		fmt.Fprintf(a.out, "  issue %d is card #%d\n", old, n.Numbers[old])
	}
	for _, number := range slices.Sorted(maps.Keys(n.SameTitle)) {
		fmt.Fprintf(a.out, "Card #%d has the title of #%d. If it is a duplicate, run `%s card close %[1]d`.\n", number, n.SameTitle[number], invoked.Name())
	}
	for _, number := range slices.Sorted(maps.Keys(n.Assumed)) {
		fmt.Fprintf(a.out, "Card #%d waits for the existing %s, which the file lacks. If that is other work, run `%s card edit %[1]d --unblock M`.\n",
			number, forge.Numbers(n.Assumed[number], ", "), invoked.Name())
	}
	if n.ByPosition {
		fmt.Fprintln(a.out, "The array has no numbers, so #N in a body was read as its Nth card. "+
			"If it comes from gh, those blockers are wrong: add number to --json.")
	}
	for _, cycle := range n.Cycles {
		fmt.Fprintf(a.out, "A task list makes a dependency cycle: %s. `%s card edit N --unblock M` breaks it.\n",
			forge.Numbers(cycle, " -> "), invoked.Name())
	}
}

func (a *app) printOmissions(o card.Omissions) {
	if len(o.Keys) > 0 {
		fmt.Fprintf(a.out, "Left out: %s.\n", strings.Join(o.Keys, ", "))
	}
	if len(o.Assigned) > 0 {
		fmt.Fprintf(a.out, "No longer assigned, so a slot may take them: %s. `%s card park N` holds one back.\n",
			forge.Numbers(o.Assigned, ", "), invoked.Name())
	}
	for _, number := range slices.Sorted(maps.Keys(o.Blockers)) {
		issues := strings.ReplaceAll(forge.Numbers(o.Blockers[number], ", "), "#", "issue ")
		fmt.Fprintf(a.out, "Card #%d does not wait for %s, which the file lacks.\n", number, issues)
	}
	if len(o.Blockers) > 0 {
		fmt.Fprintf(a.out, "Those count as closed, and are struck through. For one that is open, file it and run `%s card edit N --blocked-by M`.\n",
			invoked.Name())
	}
}
