package pr

import (
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/review"
)

// Verdict reads a reviewer's last message. Only its last line counts, since a finding may quote the other verdict.
func Verdict(message string) (passed, given bool) {
	verdict := review.VerdictIn(message)
	return verdict == review.Pass, verdict != review.NoVerdict
}

// ReviewByHand records a person's verdict on what a commit adds to the base.
func ReviewByHand(ctx context.Context, q *card.Queue, number int, commit string, passed bool, findings string) error {
	base, err := q.FetchBase(ctx)
	if err != nil {
		return err
	}
	diff, err := change.Of(ctx, q.Repo, base, commit)
	if err != nil {
		return err
	}
	if len(diff) == 0 {
		return fmt.Errorf("there is nothing to review: check out the branch of card #%d, with its work committed", number)
	}
	return q.ReviewByHand(ctx, number, review.Round{Diff: diff.ID(), Verdict: review.VerdictOf(passed), Findings: findings})
}

// mayReviewAgain refuses a diff whose verdict no reviewer can change.
func mayReviewAgain(decisive review.Round) error {
	refusal := review.DecidedError{Round: decisive}
	switch {
	case decisive.Verdict == review.Fail:
		refusal.Advice = "this very diff has failed its review, and that stands: fix the findings and commit. " +
			"If they are wrong, say why with `" + invoked.Name() + " card park --reason`, and a person decides." + findingsOf(decisive)
	case decisive.By != "":
		refusal.Advice = fmt.Sprintf("%s has passed this diff by hand: go on to `%s pr`", decisive.By, invoked.Name())
	default:
		return nil
	}
	return refusal
}

func findingsOf(round review.Round) string {
	if round.Findings == "" {
		return ""
	}
	return "\nThe findings:\n" + round.Findings
}

func (e *evidence) reviewed(q *card.Queue) error {
	remedy := "have it reviewed, as in the skill's review step" // which differs by the session's agent
	switch {
	case q.Config.Review.Agent != "":
		remedy = "run `" + invoked.Name() + " pr review`"
	case e.claim.Owner.Slot == 0:
		remedy = "have a person read the diff and run `" + invoked.Name() + " pr review pass`"
	}
	rounds := e.claim.Reviews()
	switch decisive := rounds.On(e.diff.ID()); {
	case decisive.Verdict == review.Pass, !q.Config.Review.Required && decisive.By == "":
		return nil
	case decisive.Verdict == review.Fail:
		return errors.New("this diff failed it: fix the findings, commit, and " + remedy + findingsOf(decisive))
	case len(rounds) == 0:
		return errors.New("there has been none: " + remedy)
	case rounds[len(rounds)-1].Diff == e.diff.ID():
		return errors.New("the last one gave no verdict that counts: " + remedy)
	}
	return errors.New("the diff has changed since the last one: " + remedy)
}
