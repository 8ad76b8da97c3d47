package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/caller"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
)

// reviewJSON is the output of `pr review --json`.
type reviewJSON struct {
	Card     int            `json:"card"`
	Verdict  review.Verdict `json:"verdict"`
	Reviewer string         `json:"reviewer"`
	Findings string         `json:"findings"`
	Earlier  bool           `json:"earlier"`
	Tokens   int64          `json:"tokens"`
}

func (a *app) reviewByAgent(ctx context.Context, who caller.Caller, q *card.Queue, named string, asJSON bool) error {
	reviewer, err := reviewerOf(who, q)
	if err != nil {
		return err
	}
	lease, own, err := leaseOn(ctx, who, q, named)
	if err != nil {
		return err
	}
	done, err := reviewer.Review(ctx, lease, own, a.log)
	if _, isOutage := errors.AsType[work.ReviewOutage](err); isOutage {
		return fmt.Errorf("%w\n%s", err, afterReviewOutage(own != nil, reviewer.Name))
	}
	if done.Verdict == "" {
		return err
	}
	if asJSON {
		err = cmp.Or(err, a.printJSON(reviewJSON{lease.Card, done.Verdict, reviewerName(done.Round), done.Findings, done.Earlier, done.Tokens}))
	} else {
		a.printReviewed(lease.Card, done, own)
	}
	if err == nil && done.Verdict != review.Pass {
		return errReported
	}
	return err
}

func reviewerOf(who caller.Caller, q *card.Queue) (work.Reviewer, error) {
	sessionKind := ""
	if who.Role == caller.Agent && who.Session != nil {
		sessionKind = who.Session.Agent
	}
	reviewer, ok := work.ReviewerFor(q, sessionKind)
	switch _, inSession := who.CardSession(); {
	case ok:
		return reviewer, nil
	case inSession:
		return reviewer, exit.Usagef("review.agent is not set, so this session is reviewed by its own subagent: start it, as in the skill's review step")
	}
	return reviewer, exit.Usagef("no agent is set to review: set review.agent in slotkit.toml, or give your own verdict with `%s pr review pass` or `fail`",
		invoked.Name())
}

func afterReviewOutage(inSession bool, reviewer string) string {
	if inSession {
		return "That is no fault of the card, and no round is counted. Do not try again, and do not park the card: end your turn now. " +
			"The slot resumes this session once " + reviewer + " answers. Then run `" + invoked.Name() + " pr review` again."
	}
	return "No round is counted. Run it again later, or give your own verdict with `" + invoked.Name() + " pr review pass` or `fail`."
}

func reviewerName(round review.Round) string {
	return cmp.Or(round.By, round.Agent, "a session's reviewer")
}

func (a *app) printReviewed(number int, done work.Reviewed, own *work.Session) {
	verdict := strings.ToUpper(string(done.Verdict))
	if done.Verdict == review.NoVerdict {
		verdict = "no verdict"
	}
	earlier := ""
	if done.Earlier {
		earlier = ", from an earlier review of this very diff"
	}
	fmt.Fprintln(a.out, text.Line(fmt.Sprintf("Review of card #%d by %s: %s%s.", number, reviewerName(done.Round), verdict, earlier)))
	if done.Verdict != review.Pass {
		fmt.Fprintf(a.out, "\n%s\n\n%s\n", text.Safe(done.Findings), afterFailedReview(done.Verdict, own))
	}
}

func afterFailedReview(verdict review.Verdict, own *work.Session) string {
	name := invoked.Name()
	switch {
	case own != nil && own.Halt.Park:
		return "That was the last round, and the card is parked for a person. Stop now."
	case verdict == review.NoVerdict:
		return "That counts as a failed round. Run `" + name + " pr review` again."
	case own == nil:
		return "Fix the findings, commit, and run `" + name + " pr review` again. If they are wrong, `" + name + " pr review pass` overrules them."
	}
	return "Fix each finding, commit, and run the gate and `" + name + " pr review` again: this diff gets no second review. " +
		"If a finding is wrong, say why with `" + name + " card park --reason`, and a person decides."
}
