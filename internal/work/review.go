package work

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/pr"
)

// Reviewed is the round that `mage pr review` ends with.
type Reviewed struct {
	review.Round
	Earlier bool // it decided the diff before, so no agent ran
	Tokens  int64
}

// Review has the worktree's HEAD reviewed, and records the round. own is nil for a person. A verdict that could be
// recorded nowhere is returned along with the error.
func (r Reviewer) Review(ctx context.Context, lease card.Lease, own *Session, log io.Writer) (Reviewed, error) {
	lock, err := state.Await(ctx, r.queue.State.Path(fmt.Sprintf("reviews/%d.lock", lease.Card)))
	if err != nil {
		return Reviewed{}, err
	}
	defer lock.Release()
	handout, diff, err := r.handout(ctx, lease, own)
	if decided, ok := errors.AsType[review.DecidedError](err); ok {
		return Reviewed{Round: decided.Round, Earlier: true}, nil
	} else if err != nil {
		return Reviewed{}, err
	}
	claim, err := r.queue.ClaimOf(ctx, lease.Card)
	if err != nil {
		return Reviewed{}, err
	}
	if earlier := claim.Reviews().On(diff); earlier.Verdict == review.Pass {
		return Reviewed{Round: earlier, Earlier: true}, nil
	}
	if err := lease.Check(claim); err != nil { // before the review is paid for
		return Reviewed{}, err
	}

	fmt.Fprintf(log, "%s is reviewing card #%d.\n", r.Name, lease.Card)
	opinion, err := r.ask(ctx, review.Prompt(handout), r.queue.Config.Review.Timeout.Duration)
	own.BookOpinion("review", opinion)
	done := Reviewed{Round: review.Round{At: time.Now().UTC(), Diff: diff, Agent: r.Name}, Tokens: opinion.Tokens}
	if done.Verdict, done.Findings, err = judge(opinion.Text, err); err != nil {
		return Reviewed{}, err
	}
	return done, r.record(ctx, lease, own, done.Round)
}

func (r Reviewer) handout(ctx context.Context, lease card.Lease, own *Session) (handout, diff string, err error) {
	if own == nil {
		_, err = r.queue.FetchBase(ctx) // which a slot does for its sessions
	} else {
		own.Reach(lifecycle.StageReview, 0) // this also reads what the lock's last holder has left in the record
		err = own.RecordReviews(ctx, r.queue)
	}
	if err != nil {
		return "", "", err
	}
	return pr.Packet(ctx, r.queue, lease.Card)
}

// judge turns the end of a reviewer's run into a verdict. Where the API refuses this very conversation, no wait would
// help, so that is a round with none.
func judge(answer string, failure error) (verdict review.Verdict, findings string, err error) {
	if outage, ok := errors.AsType[ReviewOutage](failure); ok && outage.Cause == driver.ConversationRefused {
		return review.NoVerdict, review.Unusable(errors.New(outage.Message)), nil
	} else if failure != nil {
		return "", "", failure
	}
	verdict, findings = review.ReadAnswer(answer)
	return verdict, findings, nil
}

// record leaves a session's round in its record while the claim cannot be written.
func (r Reviewer) record(ctx context.Context, lease card.Lease, own *Session, round review.Round) error {
	if own == nil {
		if _, err := r.queue.RecordRound(ctx, lease, round); err != nil {
			return fmt.Errorf("the verdict is not recorded: %w", err)
		}
		line := lifecycle.VerdictLine(round, round.Findings)
		journal.Append(r.queue.State, journal.Event{At: round.At, Kind: journal.Verdict, Text: line, Card: lease.Card, Lease: lease.Token})
		return nil
	}
	claim, writeErr := r.queue.RecordRound(ctx, own.Proof(), round)
	if errors.Is(writeErr, card.ErrClaimLost) {
		return writeErr
	}
	logging.Dropped(writeErr, "write a verdict to the claim", "slot", own.Slot.N, "card", own.Card)
	_, err := own.Apply(lifecycle.ReviewedByCommand{
		Round: round, Failures: claim.Review.Failures, MaxRounds: r.queue.Config.Review.MaxRounds, WriteError: writeErr,
	})
	return err
}
