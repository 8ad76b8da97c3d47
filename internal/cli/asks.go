package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// inInbox builds the RunE of a command that works on the asks. Such a command needs no forge and no token.
func inInbox(run func(ctx context.Context, q *card.Queue, args []string) error) func(*cobra.Command, []string) error {
	return inWorkspace(func(ctx context.Context, ws *workspace.Workspace, args []string) error {
		q, err := card.OpenClaims(ctx, ws)
		if err != nil {
			return err
		}
		return run(ctx, q, args)
	})
}

func (a *app) asks() *cobra.Command {
	var asJSON, source, rules bool
	var about, unwanted string
	cmd := &cobra.Command{
		Use:   "asks [ID]",
		Short: "List all that waits for you, or show one ask in full",
		Example: examples(
			"asks",
			"asks k7f2qab             the full command, diff or plan",
			"asks k7f2qab --source",
			`asks k7f2qab --about "Why is this needed?"`,
		),
		Args: takes(0, 1),
	}
	cmd.RunE = inInbox(func(ctx context.Context, q *card.Queue, args []string) error {
		side := cmd.Flags().Changed("about")
		switch {
		case source && side, len(args) == 0 && (source || side):
			return exit.Usagef("give an ask's id, and either --source or --about: see `%s asks --help`", invoked.Name())
		case len(args) > 0 && (rules || unwanted != ""):
			return exit.Usagef("--rules and --remove-rule take no ask's id: see `%s asks --help`", invoked.Name())
		case unwanted != "":
			return a.removeRule(q, unwanted)
		case rules:
			return a.listRules(q, asJSON)
		case len(args) == 0:
			return a.listAsks(ctx, q, asJSON)
		case source:
			return a.showSource(ctx, q, args[0], asJSON)
		case side:
			return a.askAbout(ctx, q, args[0], about, asJSON)
		}
		return a.showAsk(ctx, q, args[0], asJSON)
	})
	cmd.Flags().BoolVar(&source, "source", false, "show the transcript around the ask")
	cmd.Flags().StringVar(&about, "about", "", "put this `question` to a read-only copy of the asking session")
	cmd.Flags().BoolVar(&rules, "rules", false, "list the rules that answering \"always\" has kept")
	cmd.Flags().StringVar(&unwanted, "remove-rule", "", "remove one such `rule`, by its number or its text")
	jsonFlag(cmd, &asJSON)
	return cmd
}

// fetchTimeout is how long the list of asks waits for those of other clones.
const fetchTimeout = 10 * time.Second

func (a *app) fetchAsks(ctx context.Context, q *card.Queue) (fetched bool) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	err := q.Shared.Sync(ctx)
	if err != nil {
		fmt.Fprintln(a.log, "The asks of cards may be out of date:", git.Brief(err))
	}
	inbox.RecheckTroubles(ctx, q)
	return err == nil
}

func (a *app) listAsks(ctx context.Context, q *card.Queue, asJSON bool) error {
	fetched := a.fetchAsks(ctx, q)
	asks, readErr := inbox.List(ctx, q)
	claims, _ := q.Claims(ctx) // List has the error
	unknown := inbox.UnreadClaims(claims)
	if !fetched {
		unknown = "the claims could not be fetched"
	}
	if unknown != "" {
		fmt.Fprintf(a.log, "More may need you than is listed: %s.\n", unknown)
	}
	if failure := inbox.NotifyFailure(q.State); failure != "" {
		fmt.Fprintln(a.log, "The last notification failed:", text.Line(failure))
	}
	if asJSON {
		if err := a.printJSON(asks); err != nil {
			return err
		}
		return readErr
	}
	term := text.TerminalOf(a.out)
	for _, ask := range asks {
		fmt.Fprintf(a.out, "%s\n  %s\n", askHeading(term, ask), text.Terminal{Columns: max(0, term.Columns-2)}.Fit(ask.Summary))
		if len(ask.Questions) > 1 {
			a.printQuestions(ask, false)
		} else if len(ask.Choices) > 0 {
			fmt.Fprintf(a.out, "  %s\n", inbox.Numbered(ask.Choices))
		}
		if len(ask.Rules) > 0 {
			fmt.Fprintf(a.out, "  always keeps %s\n", text.Line(strings.Join(ask.Rules, " and ")))
		}
	}
	if len(asks) > 0 {
		fmt.Fprintf(a.log, "\n`%s asks ID` shows one in full.\n`%[1]s answer ID NUMBER|TEXT` answers it.\n", invoked.Name())
	} else if readErr == nil && unknown == "" {
		fmt.Fprintln(a.log, "Nothing needs you.")
	}
	return readErr
}

// maxHeadingTitle is how many columns of a card's title an ask's heading shows.
const maxHeadingTitle = 40

func askHeading(term text.Terminal, ask inbox.Ask) string {
	heading := fmt.Sprintf("%s  %s  %s  %s", term.Paint(text.Bold, ask.ID), ask.Who(), term.Paint(text.Yellow, string(ask.Kind)),
		term.Paint(text.Dim, text.Span(time.Since(ask.Since))))
	if ask.Title == "" {
		return heading
	}
	return heading + "  " + text.Fit(ask.Title, maxHeadingTitle)
}

func (a *app) printQuestions(ask inbox.Ask, described bool) {
	for _, q := range ask.Questions {
		several := ""
		if q.Several {
			several = " (several: 1,2)"
		}
		fmt.Fprintf(a.out, "  %s%s\n", text.Line(q.Text), several)
		if !described {
			fmt.Fprintf(a.out, "    %s\n", inbox.Numbered(q.Labels()))
			continue
		}
		for i, o := range q.Options {
			fmt.Fprintf(a.out, "    [%d] %s\n", i+1, text.Line(strings.TrimSuffix(o.Label+": "+o.Description, ": ")))
		}
	}
}

func (a *app) showAsk(ctx context.Context, q *card.Queue, id string, asJSON bool) error {
	ask, err := inbox.Find(ctx, q, id)
	if err == nil && ask.Slot == 0 { // a card's, which another clone may have answered
		a.fetchAsks(ctx, q)
		ask, err = inbox.Find(ctx, q, id)
	}
	if errors.Is(err, inbox.ErrGone) {
		return whatBecameOf(q, id, err)
	} else if err != nil {
		return err
	} else if asJSON {
		return a.printJSON(ask)
	}
	fmt.Fprintf(a.out, "%s\n%s\n", askHeading(text.TerminalOf(a.out), ask), ask.Link)
	for _, page := range []string{ask.URL, ask.PRURL, ask.CheckURL} {
		if page != "" {
			fmt.Fprintln(a.out, text.Line(page))
		}
	}
	if detail := strings.TrimSpace(text.Safe(ask.Detail)); ask.Kind != inbox.Question && !strings.HasSuffix(detail, ask.Summary) {
		fmt.Fprintf(a.out, "%s\n", ask.Summary)
	}
	fmt.Fprintln(a.out)
	if ask.Detail != "" {
		fmt.Fprintf(a.out, "%s\n\n", indented(ask.Detail))
	}
	a.printQuestions(ask, true)
	if ask.Kind != inbox.Question && len(ask.Choices) > 0 {
		fmt.Fprintln(a.out, inbox.Numbered(ask.Choices))
	}
	if len(ask.Rules) > 0 {
		fmt.Fprintf(a.out, "Allow %s from now on: %s answer %s always\n", text.Line(strings.Join(ask.Rules, " and ")), invoked.Name(), ask.ID)
	}
	if ask.TextHint != "" {
		fmt.Fprintf(a.out, "%s: %s answer %s TEXT\n", ask.TextHint, invoked.Name(), ask.ID)
	}
	return nil
}

// whatBecameOf explains a closed ask by the fate of its answer, where that is known, and otherwise by closed.
func whatBecameOf(q *card.Queue, id string, closed error) error {
	switch c, err := inbox.FollowUp(q, id); {
	case err == nil:
		return exit.Describe(inbox.ErrGone, "ask %s is no longer open. %s", c.Ask.ID, confirmationLine(c))
	case errors.Is(err, inbox.ErrGone):
		return err
	}
	return closed
}

// indented quotes an agent's text, so that it cannot be mistaken for slotkit's own output.
func indented(s string) string {
	return "  │ " + strings.ReplaceAll(text.Safe(strings.TrimRight(s, "\n")), "\n", "\n  │ ")
}

func (a *app) showSource(ctx context.Context, q *card.Queue, id string, asJSON bool) error {
	turns, err := inbox.Source(ctx, q, id)
	if err != nil {
		return err
	} else if asJSON {
		return a.printJSON(turns)
	}
	for _, turn := range turns {
		fmt.Fprintf(a.out, "%s\n%s\n", text.TerminalOf(a.out).Paint(text.Bold, turn.Role), indented(turn.Text))
	}
	return nil
}

func (a *app) askAbout(ctx context.Context, q *card.Queue, id, question string, asJSON bool) error {
	reply, err := inbox.SideQuestion(ctx, q, id, question)
	if err != nil {
		return err
	} else if asJSON {
		return a.printJSON(struct {
			Reply string `json:"reply"`
		}{reply})
	}
	fmt.Fprintln(a.out, reply)
	return nil
}
