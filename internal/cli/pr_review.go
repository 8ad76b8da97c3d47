package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/pr"
)

// maxFindingsFile is in bytes.
const maxFindingsFile = 64 << 10

func (a *app) prReview() *cobra.Command {
	var named, findings, findingsFile string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "review [pass|fail]",
		Short: "Have an agent review a card's diff, or record your own review",
		Long: "With no verdict, run the agent that review.agent names on this checkout's HEAD, and record its verdict. It fails unless that is a pass.\n\n" +
			"With one, record a person's verdict, which overrules the reviewer's on that diff and ends with any change to it. No session can do that.\n" +
			"It is on this checkout's HEAD if you work on the card here, and otherwise on the card's branch as it was last pushed.",
		Example: examples("pr review", "pr review pass --card 12", `pr review fail --card 12 --findings "The error is dropped."`),
		Args:    takes(0, 1),
		RunE: inQueue(func(ctx context.Context, who caller.Caller, q *card.Queue, args []string) (err error) {
			if len(args) == 0 && findings+findingsFile != "" {
				return exit.Usagef("findings go with your own verdict: run `%s pr review fail` with them", invoked.Name())
			}
			if len(args) == 0 {
				return a.reviewByAgent(ctx, who, q, named, asJSON)
			}
			if err := who.MayReview(); err != nil {
				return err
			}
			if findings, err = a.textOrFile("findings", findings, findingsFile, maxFindingsFile); err != nil {
				return err
			}
			verdict := review.Verdict(strings.ToLower(args[0]))
			switch {
			case verdict != review.Pass && verdict != review.Fail:
				return exit.Usagef("the verdict is pass or fail, not %q: the card's number goes after --card", args[0])
			case verdict == review.Fail && strings.TrimSpace(findings) == "":
				return exit.Usagef("say with --findings what must be fixed")
			}
			number, err := namedCard(ctx, who, q, strings.Fields(named))
			if err != nil {
				return err
			}
			commit, err := reviewedCommit(ctx, q, number)
			if err != nil {
				return err
			}
			if err := pr.ReviewByHand(ctx, q, number, commit, verdict == review.Pass, findings); err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(reviewJSON{Card: number, Verdict: verdict, Reviewer: q.Me.String(), Findings: findings})
			}
			fmt.Fprintf(a.out, "Recorded %s for card #%d at %s.\n", strings.ToUpper(string(verdict)), number, git.Short(commit))
			if c, err := q.ClaimOf(ctx, number); err == nil && c.State == card.Parked && c.Ask == nil {
				fmt.Fprintf(a.out, "`%s card ready %d` has a session go on with it.\n", invoked.Name(), number)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&named, "card", "", "card `N`; by default that of the current branch")
	cmd.Flags().StringVar(&findings, "findings", "", "what must be fixed, as `text`")
	cmd.Flags().StringVar(&findingsFile, "findings-file", "", "read the findings from this `file`, or - for standard input")
	jsonFlag(cmd, &asJSON)
	return cmd
}

// reviewedCommit returns the commit that a person at this checkout means.
func reviewedCommit(ctx context.Context, q *card.Queue, number int) (string, error) {
	if _, err := q.FetchBase(ctx); err != nil {
		return "", err
	}
	e, err := q.Get(ctx, number)
	if err != nil {
		return "", err
	}
	isMine := e.Claim.State == card.Working && e.Claim.Owner == q.Me
	if isMine || e.Claim.Branch == "" || branchCard(ctx, q.Repo) == number {
		return q.Repo.Resolve(ctx, "HEAD")
	}
	tip, err := q.Shared.Tip(ctx, e.Claim.Branch)
	if err == nil && tip == "" {
		err = fmt.Errorf("nothing of card #%d has been pushed: run this where its work is checked out", number)
	}
	return tip, err
}
