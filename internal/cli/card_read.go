package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/planning"
	"github.com/slotkit/slotkit/internal/steer"
	"github.com/slotkit/slotkit/internal/text"
)

// listCards returns the cards without the text that a session must not be given.
func listCards(ctx context.Context, who caller.Caller, q *card.Queue, query forge.Query) ([]card.Entry, error) {
	entries, err := q.List(ctx, query)
	if _, ok := who.CardSession(); ok && err == nil {
		err = q.ScreenEntries(ctx, entries)
	}
	if errors.Is(err, card.ErrTrustUnknown) { // the titles of that author's cards say so
		err = nil
	}
	return entries, err
}

// transientDoubt returns an error if a retry may show one of the cards to be ready, so that no script takes the output
// for final.
func transientDoubt(entries ...card.Entry) error {
	for _, e := range entries {
		if card.IsTransient(e.Undecided()) {
			return e.Undecided()
		}
	}
	return nil
}

func (a *app) cardList() *cobra.Command {
	var ready, all, asJSON bool
	var labels labelFilter
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the open cards, in the order in which slots take them",
		Args:  takes(0, 0),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, _ []string) error {
			query := forge.Query{Closed: all}
			if ready {
				query = forge.Query{Label: q.Config.Cards.ReadyLabel}
			}
			entries, err := listCards(ctx, who, q, query)
			if err != nil {
				return err
			}
			entries = slices.DeleteFunc(entries, func(e card.Entry) bool { return !e.HasLabels(labels) })
			doubt := transientDoubt(entries...)
			if ready {
				entries = slices.DeleteFunc(entries, func(e card.Entry) bool { return e.State != card.Ready })
			}
			plans := planning.Statuses(ctx, q, entries)
			switch {
			case asJSON:
				records := make([]card.Record, len(entries))
				for i, e := range entries {
					records[i] = e.Listing()
					records[i].Plan = string(plans[i])
				}
				return cmp.Or(a.printJSON(records), doubt)
			case len(entries) > 0:
				return cmp.Or(a.printCards(entries, plans), doubt)
			case doubt != nil:
				return doubt
			case len(labels) > 0:
				fmt.Fprintf(a.log, "None of these cards is labelled %s: `%s card list` shows them all.\n",
					text.Line(strings.Join(labels, " and ")), invoked.Name())
			case ready:
				fmt.Fprintf(a.log, "No card is ready: `%s card list` shows where each one stands.\n", invoked.Name())
			default:
				fmt.Fprintf(a.log, "No card is open: `%s card add TITLE` files one.\n", invoked.Name())
			}
			return nil
		}),
	}
	cmd.PostRunE = reportDamage
	cmd.Flags().BoolVar(&ready, "ready", false, "only the cards that can be claimed")
	cmd.Flags().BoolVar(&all, "all", false, "closed cards too")
	labels.register(cmd, "only the cards with this `label` (repeatable: all of them)")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) printCards(entries []card.Entry, plans []planning.Status) error {
	var numberWidth, stateWidth int
	for _, e := range entries {
		numberWidth = max(numberWidth, len(strconv.Itoa(e.Number)))
		stateWidth = max(stateWidth, len(e.State))
	}
	styles := map[card.State]text.Style{
		card.Draft: text.Dim, card.Done: text.Dim,
		card.Working: text.Green, card.HandedOff: text.Green,
		card.Blocked: text.Yellow, card.Parked: text.Red,
	}
	terminal, out := text.TerminalOf(a.out), bufio.NewWriter(a.out)
	for i, e := range entries {
		line := fmt.Sprintf("#%-*d  %-*s  P%d  %s", numberWidth, e.Number, stateWidth, e.State, e.Priority, text.Line(e.Title))
		if plans[i] != planning.None && e.State != card.Done {
			line += fmt.Sprintf("  [plan %s]", plans[i])
		}
		if cost := text.Cost(e.Claim.Cost(), e.Claim.Tokens()); cost != "" {
			line += "  " + cost
		}
		if why := steer.Standing(e); why != "" {
			line += "  (" + why + ")"
		}
		// The reason for a draft or a block ends in the command that fixes it, so only other lines are cut.
		if terminal.Live && e.State != card.Draft && e.State != card.Blocked {
			line = terminal.Fit(line)
		}
		if style, ok := styles[e.State]; ok {
			line = terminal.Paint(style, line)
		}
		fmt.Fprintln(out, line)
	}
	return out.Flush()
}

func (a *app) cardShow() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show [N]",
		Short: "Show a card with its ledger and its history",
		Args:  takes(0, 1),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
			number, err := namedCard(ctx, who, q, args)
			if err != nil {
				return err
			}
			e, err := q.Get(ctx, number)
			if err != nil {
				return err
			}
			if _, ok := who.CardSession(); ok {
				screened := []card.Entry{e}
				if err := q.ScreenEntries(ctx, screened); err != nil {
					return err
				}
				e = screened[0]
			} else if err := q.Shown(ctx, e.Card); err != nil {
				return err
			}
			e.Why = cmp.Or(steer.PullTrouble(ctx, q, e), e.Why)
			if asJSON {
				detail := e.Detail()
				detail.Plan = string(planning.Statuses(ctx, q, []card.Entry{e})[0])
				return cmp.Or(a.printJSON(detail), transientDoubt(e))
			}
			a.printCard(e, q)
			return transientDoubt(e)
		}),
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) printCard(e card.Entry, q *card.Queue) {
	c, terminal := e.Claim, text.TerminalOf(a.out)
	fact := func(name, value string) {
		if value != "" {
			fmt.Fprintf(a.out, "%-11s %s\n", name+":", text.Line(value))
		}
	}
	section := func(name string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(a.out, "\n%s\n", terminal.Paint(text.Bold, name))
		}
		for _, line := range lines {
			fmt.Fprintln(a.out, "  "+strings.ReplaceAll(text.Safe(line), "\n", "\n    "))
		}
	}
	fmt.Fprintln(a.out, terminal.Paint(text.Bold, fmt.Sprintf("#%d %s", e.Number, text.Line(e.Title))))
	state := string(e.State)
	if why := steer.Standing(e); why != "" {
		state += " (" + why + ")"
	}
	fact("State", state)
	if c.Ask != nil {
		fact("Ask", c.Ask.ID)
	}
	fact("Priority", strconv.Itoa(e.Priority))
	fact("Labels", strings.Join(e.Labels, ", "))
	fact("Blocked by", forge.Numbers(e.Blockers(), ", "))
	fact("Author", e.Author)
	fact("URL", e.URL)
	fact("Branch", c.Branch)
	if c.PR != 0 {
		fact("PR", fmt.Sprint("#", c.PR))
	}
	earlier := slices.DeleteFunc(slices.Clone(c.History), func(t card.Tenure) bool { return !t.Forgiven })
	counted := slices.DeleteFunc(slices.Clone(c.History), func(t card.Tenure) bool { return t.Forgiven })
	if len(c.History) > 0 {
		fact("Attempts", fmt.Sprintf("%d of %d", c.Attempts, q.Config.Cards.MaxAttempts))
		fact("Spent", usageText(c.Spent(), counted...))
	}
	if c.Forgiven != (card.Usage{}) || slices.ContainsFunc(earlier, func(t card.Tenure) bool { return t.Tokens > 0 }) {
		fact("Earlier", usageText(c.Forgiven, earlier...))
	}
	if estimate := c.Allowance(q.Config.Budget).Estimate; estimate > 0 {
		fact("Estimate", text.Exact(estimate))
	}
	if body := strings.TrimSpace(e.Body); body != "" {
		fmt.Fprintf(a.out, "\n%s\n", text.Safe(body))
	}
	if c.Reason != "" && !strings.HasSuffix(e.Why, c.Reason) {
		section("Reason", []string{c.Reason})
	}
	var ledger, history, extensions []string
	for _, n := range c.Notes {
		ledger = append(ledger, fmt.Sprintf("%s  %s: %s", stamp(n.At), n.By, n.Text))
	}
	namesAgents := slices.ContainsFunc(c.History, func(t card.Tenure) bool { return !drivers.IsDefault(t.Agent) })
	for _, t := range c.History {
		if namesAgents && t.Agent != "" {
			t.By += " (" + t.Agent + ")"
		}
		history = append(history, fmt.Sprintf("%s  %s, %s: %s", stamp(t.Started), t.By, usageText(t.Usage, t), cmp.Or(t.Outcome, "working")))
	}
	for _, x := range c.Extensions {
		extensions = append(extensions, fmt.Sprintf("%s  %s: %s", stamp(x.At), text.Exact(time.Duration(x.Seconds)*time.Second), x.Reason))
	}
	section("Ledger", ledger)
	section("History", history)
	section("Extensions", extensions)
}

func stamp(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// usageText gives the usage of some tenures, with their tokens. It says $0.00 only where that is known to be all.
func usageText(u card.Usage, tenures ...card.Tenure) string {
	var tokens int64
	nothing := "$0.00"
	for _, t := range tenures {
		tokens += t.Tokens
		mayHaveLostTokens := t.Clone == "" && t.Seconds > 0 // an older slotkit drops both
		if mayHaveLostTokens || !drivers.Of(t.Agent).Profile().ReportsDollars {
			nothing = ""
		}
	}
	if cost := cmp.Or(text.Cost(u.Cost, tokens), nothing); cost != "" {
		return text.Span(u.Time()) + ", " + cost
	}
	return text.Span(u.Time())
}

func (a *app) cardExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print every card as JSON Lines",
		Args:  takes(0, 0),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, _ []string) error {
			entries, err := listCards(ctx, who, q, forge.Query{Closed: true})
			if err != nil {
				return err
			}
			slices.SortFunc(entries, func(a, b card.Entry) int { return a.Number - b.Number })
			for _, e := range entries {
				if err := a.printJSON(e.Record()); err != nil {
					return err
				}
			}
			return transientDoubt(entries...)
		}),
	}
	cmd.Flags().Bool("json", true, "changes nothing: the output is always JSON")
	return cmd
}
