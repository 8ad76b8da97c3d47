package cli

import (
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/cardview"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/text"
)

// logEntry is one event as `card log --json` prints it.
type logEntry struct {
	At      time.Time    `json:"at"`
	Kind    journal.Kind `json:"kind"`
	Text    string       `json:"text"`
	Slot    int          `json:"slot,omitempty"`
	Session string       `json:"session,omitempty"`
	Cost    float64      `json:"cost_usd,omitempty"`
	Tokens  int64        `json:"tokens,omitempty"`
	Agent   string       `json:"agent,omitempty"`
}

func (a *app) cardLog() *cobra.Command {
	var asJSON, transcript bool
	cmd := &cobra.Command{
		Use:   "log [N]",
		Short: "Print what happened to a card, in order",
		Long: "Print a card's events from this clone's journal. What other clones did is filled in from the card's claim:\n" +
			"who held it and when, how each tenure ended, and what it cost.",
		Args: takes(0, 1),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) error {
			number, err := namedCard(ctx, who, q, args)
			if err != nil {
				return err
			}
			if refusal := who.MayReport(); transcript && refusal != nil {
				return refusal
			}
			events, err := q.Log(ctx, number)
			switch {
			case err != nil:
				return err
			case transcript:
				return a.printTranscripts(q, number, events, asJSON)
			case asJSON:
				entries := make([]logEntry, len(events))
				for i, e := range events {
					entries[i] = logEntry{e.At, e.Kind, e.Text, e.Slot, e.Session, e.Cost, e.Tokens, e.Agent}
				}
				return a.printJSON(entries)
			case len(events) == 0:
				fmt.Fprintf(a.log, "Nothing has happened to card #%d yet.\n", number)
			}
			return a.printEvents(events)
		}),
	}
	cmd.Flags().BoolVar(&transcript, "transcript", false, "print the conversations of the card's sessions in this clone instead")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) printEvents(events []journal.Event) error {
	out := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	agents := cardview.Agents(events)
	for i, e := range events {
		slot := ""
		if e.Slot != 0 {
			slot = fmt.Sprint("slot ", e.Slot)
		}
		if agents[i] != "" {
			slot += " (" + text.Line(agents[i]) + ")"
		}
		fmt.Fprintf(out, "%s\v%s\v%s\v%s\n", e.At.Local().Format(time.DateTime), slot, text.Line(string(e.Kind)), text.Line(e.Text))
	}
	return out.Flush()
}
