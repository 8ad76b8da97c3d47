package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

func (a *app) answer() *cobra.Command {
	return &cobra.Command{
		Use:   "answer ID allow|always|deny|NUMBER|TEXT",
		Short: "Answer an ask",
		Long: "Answer an ask. The first answer wins, wherever it is given; one that comes too late fails.\n" +
			"Text alone denies a permission or a plan, with that text as the reason. Text after allow is sent along.\n" +
			"An answer to a dialog is \"not confirmed\" until the session shows that it counted.\n" +
			"always allows a permission, and keeps its rule for this clone's sessions: `" + invoked.Name() + " asks --rules` lists those.",
		Example: examples(
			"answer k7f2qab allow",
			`answer k7f2qab deny "Use the staging database"`,
			"answer k7f2qab 2               the second choice",
			`answer k7f2qab 1,3 "Tomorrow"  one argument for each question`,
		),
		Args: takes(2, math.MaxInt),
		RunE: inInbox(func(ctx context.Context, q *card.Queue, args []string) error {
			c, err := inbox.SubmitTyped(ctx, q, args[0], args[1:])
			if err := cmp.Or(err, c.Err()); err != nil {
				return err
			}
			fmt.Fprintln(a.out, confirmationLine(c))
			switch ask, reply := c.Ask, c.Reply; {
			case c.Pending:
				fmt.Fprintf(a.log, "`%s asks %s` says what became of it.\n", invoked.Name(), ask.ID)
			case reply.Choice == "always" && ask.Kind == inbox.Permission:
				for _, rule := range ask.Rules {
					fmt.Fprintf(a.out, "This clone's sessions now have the rule %s\n", text.Line(rule))
				}
				fmt.Fprintf(a.log, "`%s asks --rules` lists the rules, and `%[1]s asks --remove-rule N` removes one.\n", invoked.Name())
			case reply.Choice == inbox.Allow && ask.Kind == inbox.Plan:
				a.stowSpec(ctx, q, ask.Card)
			}
			return nil
		}),
	}
}

func confirmationLine(c inbox.Confirmation) string {
	return cmp.Or(c.Warning(), fmt.Sprintf("Answered %s: %s", c.Ask.Who(), c.Words()))
}

func (a *app) ask() *cobra.Command {
	var choices []string
	var noWait bool
	var file string
	cmd := &cobra.Command{
		Use:   "ask TEXT",
		Short: "Ask the operator to verify or decide something, from a slot's session",
		Long: "Ask the operator to verify or decide something. It prints the ask's link, waits, and prints the answer.\n" +
			"If it stops waiting, the answer comes as a message. If nobody answers within agent.patience, the card is set\n" +
			"aside with the question, and its next session gets the answer.",
		Example: examples(`ask "Does the chart at localhost:4100 look right?"`, `ask "Which name?" --choice export --choice dump`),
		Args:    takesTextUnless(&file),
		RunE: inWorkspace(func(ctx context.Context, ws *workspace.Workspace, args []string) error {
			own := caller.Identify(ws.State).Session
			if own == nil {
				return fmt.Errorf("only a slot's session can raise an ask: `%s asks` lists them, and `%[1]s tell` sends a session a message", invoked.Name())
			}
			if own.Headless && !own.Holds() {
				return errors.New("nobody attends a headless slot, and this session has no card to park with the question")
			}
			request, err := a.typedText(args)
			if file != "" {
				request, err = a.readInput(file, inbox.MaxText)
			}
			if err != nil {
				return err
			}
			raised, err := inbox.Raise(own.Slot, own.Record, ws.Config, request, choices)
			if err != nil {
				return err
			}
			defer raised.Leave()
			fmt.Fprintln(a.out, raised.Link)
			if noWait && !own.Headless {
				fmt.Fprintf(a.log, "The answer to ask %s will come as a message.\n", raised.ID)
				return nil
			}
			reply, err := raised.Wait(ctx)
			if errors.Is(err, inbox.ErrSetAside) {
				return a.parkWithAsk(ctx, own)
			}
			if err == nil {
				fmt.Fprintln(a.out, "The operator answered:", text.Safe(reply.Words()))
			}
			return err
		}),
	}
	cmd.Flags().StringArrayVar(&choices, "choice", nil, "an `answer` to offer, in place of yes and no; repeat it for each")
	cmd.Flags().StringVar(&file, "file", "", "read the text from this `file`")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "return at once; the answer comes as a message")
	return cmd
}

// typedText is a command's words, or for "-" its standard input.
func (a *app) typedText(words []string) (string, error) {
	if len(words) == 1 && words[0] == "-" {
		return a.readInput("-", inbox.MaxText)
	}
	return strings.Join(words, " "), nil
}

// parkWithAsk parks a session's card with the ask that was set aside. Failing that, its slot does when the session ends.
func (a *app) parkWithAsk(ctx context.Context, own *work.Session) error {
	now, err := work.Read(own.Slot)
	if err != nil {
		return err
	}
	q, err := now.Queue(ctx)
	if err == nil {
		err = now.ParkWithAsk(ctx, q)
	}
	lost := errors.Is(err, card.ErrClaimLost)
	switch {
	case lost && !waitsWith(ctx, q, now):
		return err
	case err == nil, lost:
		fmt.Fprintf(a.out, "Card #%d is parked with your ask until a person answers, and its next session gets the answer. "+
			"Stop here: call no more tools.\n", own.Card)
	default:
		logging.Dropped(err, "park a card with its ask", "card", own.Card)
		fmt.Fprintln(a.out, inbox.ErrSetAside)
	}
	return nil
}

// waitsWith reports whether the card has the session's ask, or its answer: an answer may park the card first.
func waitsWith(ctx context.Context, q *card.Queue, s *work.Session) bool {
	c, _ := q.ClaimOf(ctx, s.Card) // the write that failed has reported it
	return c.Awaits(s.Aside.ID) == nil || slices.ContainsFunc(c.Answers, func(a aside.Answer) bool { return a.Ask == s.Aside.ID })
}

func (a *app) tell() *cobra.Command {
	return &cobra.Command{
		Use:   "tell SLOT TEXT",
		Short: "Send a message to a slot's session, and wake it",
		Long: "Send a message to a slot's session, and wake it if it is idle. TEXT may be - for standard input.\n" +
			"From inside another session, the message waits among the asks, unless agent.messages is \"deliver\".",
		Example: examples(`tell 2 "The API changed on main: rebase first"`),
		Args:    takes(2, math.MaxInt),
		RunE: inWorkspace(func(_ context.Context, ws *workspace.Workspace, args []string) error {
			n, err := strconv.Atoi(args[0])
			if err != nil || n < 1 {
				return exit.Usagef("%q is not a slot's number: `%s status` lists them", args[0], invoked.Name())
			}
			message, err := a.typedText(args[1:])
			if err != nil {
				return err
			}
			how, err := inbox.Tell(session.Slot{N: n, State: ws.State}, ws.Config, message)
			if err == nil {
				fmt.Fprintf(a.out, "The message to slot %d %s.\n", n, how)
			}
			return err
		}),
	}
}
