package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/usagelimit"
)

const (
	// probeTimeout bounds a run that only shows whether the reviewer answers.
	probeTimeout = 2 * time.Minute
	// maxGuess is the longest that a usage limit is taken to last, where the agent has not said when it ends.
	maxGuess = 10 * time.Minute
)

// Reviewer is the agent that `mage pr review` runs.
type Reviewer struct {
	driver.Profile
	queue    *card.Queue
	driver   driver.Driver
	examiner driver.Examiner
}

// ReviewerFor returns the reviewer for a session of a kind of agent, or for a person where that is "". ok is false
// where no agent reviews by command.
func ReviewerFor(q *card.Queue, sessionKind string) (r Reviewer, ok bool) {
	d := drivers.Of(cmp.Or(q.Config.Review.Agent, sessionKind))
	examiner, examines := d.(driver.Examiner)
	return Reviewer{Profile: d.Profile(), queue: q, driver: d, examiner: examiner}, examines && drivers.ReviewsByCommand(d, q.Config)
}

// ReviewOutage is the error of a reviewer that gave no answer. That says nothing of the card.
type ReviewOutage struct {
	Reviewer driver.Profile
	driver.Failure
	Resets bool // it is a usage limit whose end the reviewer has named
}

func (e ReviewOutage) Error() string {
	if e.Cause == driver.AccountProblem {
		return fmt.Sprintf("%s cannot use its account to review: %s (%s)", e.Reviewer.Name, e.Reviewer.AccountFix, e.Message)
	}
	return fmt.Sprintf("%s could not review: %s", e.Reviewer.Name, e.Message)
}

func (r Reviewer) setup() driver.Setup { return drivers.Setup(r.driver, r.queue.Workspace, "") }

// Check returns what a person must fix before the reviewer can run. It calls no model.
func (r Reviewer) Check(ctx context.Context) error { return r.examiner.CanExamine(ctx, r.setup()) }

// Probe returns a ReviewOutage unless the reviewer answers the smallest task. Its tokens are the session's card's.
func (r Reviewer) Probe(ctx context.Context, own *Session) error {
	opinion, err := r.ask(ctx, review.ProbePrompt, min(probeTimeout, r.queue.Config.Review.Timeout.Duration))
	own.BookOpinion("review", opinion)
	return err
}

// ask returns the reviewer's answer, a ReviewOutage, or the error of ctx.
func (r Reviewer) ask(ctx context.Context, prompt string, timeout time.Duration) (driver.Opinion, error) {
	started := time.Now()
	if limit, holds := usagelimit.At(r.Kind, started); holds {
		message := fmt.Sprintf("its usage limit holds until %s (%s)", limit.Until.Local().Format("Mon 15:04"), limit.Why)
		failure := driver.Failure{Cause: driver.RateLimited, Message: message}
		return driver.Opinion{}, ReviewOutage{Reviewer: r.Profile, Failure: failure, Resets: !limit.Guessed}
	}
	if err := r.Check(ctx); err != nil {
		return driver.Opinion{}, cmp.Or(ctx.Err(), r.outage(err))
	}
	bounded, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it gave no answer in %s (review.timeout)", text.Exact(timeout)))
	defer cancel()
	opinion, err := r.examiner.Examine(bounded, r.setup(), r.queue.Repo.Root, prompt, []byte(review.Schema))
	if err != nil {
		return opinion, cmp.Or(ctx.Err(), r.outage(err))
	}
	trouble.AccountWorks(r.queue.State, r.Kind, started)
	return opinion, nil
}

// outage also records a usage limit, which holds for every other use of that agent on the machine.
func (r Reviewer) outage(err error) error {
	outage := ReviewOutage{Reviewer: r.Profile, Failure: driver.FailureOf(err)}
	if errors.Is(err, exit.ErrNoAuth) {
		outage.Cause = driver.AccountProblem
	}
	if outage.Cause != driver.RateLimited {
		return outage
	}
	limit := drivers.UsageLimit(r.driver, outage.Message, time.Now().Add(min(card.Backoff(r.queue.Config.Cards, 1), maxGuess)))
	outage.Resets = !limit.Guessed
	logging.Dropped(usagelimit.Record(r.Kind, limit), "record the reviewer's usage limit", "agent", r.Kind)
	return outage
}
