// Package delegate gives a session's task to another agent, and accounts for it.
package delegate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/usagelimit"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

// The limits of a task.
const (
	MaxTask        = 64 << 10
	DefaultTimeout = 15 * time.Minute
	MaxTimeout     = 50 * time.Minute // under the hour after which a session's shell gives up

	maxAnswer = 24 << 10 // under what a session's shell shows whole
	// limitRetry is how long a usage limit is taken to last, where the agent does not say.
	limitRetry = time.Minute
)

// Task is what a session asks for.
type Task struct {
	Text    string
	Write   bool
	Timeout time.Duration
}

// Run has the agent do a task in the session's worktree, and returns its answer, safe for a terminal. Its errors wrap
// no other, so that none is taken for trouble with the forge.
func Run(ctx context.Context, ws *workspace.Workspace, own *work.Session, agent drivers.Delegate, task Task) (string, error) {
	profile := agent.Profile()
	if err := task.check(ws.Config.Agent, own.Planning); err != nil {
		return "", err
	}
	if limit, holds := usagelimit.At(profile.Kind, time.Now()); holds {
		own.Journal(journal.Delegate, fmt.Sprintf("%s was at its usage limit, and did not get %s", profile.Name, task.summary()))
		return "", fmt.Errorf("%s is at its usage limit until %s: do the task yourself", profile.Name, limit.Until.Local().Format(time.DateTime))
	}
	own.Journal(journal.Delegate, fmt.Sprintf("%s was given %s", profile.Name, task.summary()))
	began := time.Now()
	bounded, cancel := context.WithTimeout(ctx, task.Timeout)
	defer cancel()
	opinion, err := agent.Delegate(bounded, assignment(ctx, ws, own, agent, task))
	tidy(ws, own)
	own.BookOpinion("delegate", opinion)

	outcome := "answered"
	if err != nil {
		outcome = describeFailure(profile, err, bounded.Err())
		recordLimit(agent, err)
	}
	spent := text.Span(time.Since(began))
	if opinion.Tokens > 0 {
		spent += ", " + text.Count(int(opinion.Tokens), "token")
	}
	own.Journal(journal.Delegate, fmt.Sprintf("%s %s (%s)", profile.Name, outcome, spent))
	if err != nil {
		return "", exit.Errorf(exitCode(err), "%s %s. %s", profile.Name, strings.TrimSuffix(outcome, "."), task.afterFailure())
	}
	return shown(opinion.Text), nil
}

func (t Task) check(agent config.Agent, planning bool) error {
	switch {
	case !agent.Delegate:
		return fmt.Errorf("agent.delegate is off in %s: do the task yourself", config.File)
	case strings.TrimSpace(t.Text) == "":
		return exit.Usagef("the task is empty: say what is to be done")
	case len(t.Text) > MaxTask:
		return exit.Usagef("the task is over the limit of %d KiB: put the details in a file, and name that", MaxTask>>10)
	case t.Timeout <= 0 || t.Timeout > MaxTimeout:
		return exit.Usagef("--timeout must be above zero and at most %s: split a longer task", text.Exact(MaxTimeout))
	case t.Write && planning:
		return errors.New("this session only plans, so its delegate cannot write: leave out --write")
	}
	return nil
}

func (t Task) summary() string {
	mode := "a read-only task"
	if t.Write {
		mode = "a task with --write"
	}
	return mode + ": " + text.Fit(text.Line(t.Text), 200)
}

func (t Task) afterFailure() string {
	if t.Write {
		return "See with `git status` what it has changed, and go on without it"
	}
	return "Go on without it"
}

// describeFailure goes by the context first, since its end can surface as any error.
func describeFailure(agent driver.Profile, err, ended error) string {
	failure := driver.FailureOf(err)
	switch {
	case errors.Is(ended, context.DeadlineExceeded):
		return "was ended by --timeout"
	case ended != nil:
		return "was ended by a signal"
	case failure.Cause == driver.RateLimited:
		return "reached its usage limit: " + failure.Message
	case failure.Cause == driver.AccountProblem:
		return fmt.Sprintf("was refused its account: %s (a person must %s)", failure.Message, agent.AccountFix)
	}
	return "failed: " + failure.Message
}

func exitCode(err error) int {
	if driver.FailureOf(err).Cause == driver.AccountProblem {
		return exit.NoAuth
	}
	return exit.Code(err)
}

// recordLimit tells the agent's own slots of a usage limit that a task has run into.
func recordLimit(agent driver.Driver, err error) {
	failure := driver.FailureOf(err)
	if failure.Cause != driver.RateLimited {
		return
	}
	limit := drivers.UsageLimit(agent, failure.Message, time.Now().Add(limitRetry))
	logging.Dropped(usagelimit.Record(agent.Profile().Kind, limit), "record a delegate's usage limit")
}

// shown returns an answer as the session reads it.
func shown(answer string) string {
	answer = strings.TrimSpace(text.Safe(answer))
	switch {
	case answer == "":
		return "[The delegate ended with no answer.]"
	case len(answer) > maxAnswer:
		return fmt.Sprintf("%s\n[The answer is cut here, at %d KiB.]", strings.ToValidUTF8(answer[:maxAnswer], ""), maxAnswer>>10)
	}
	return answer
}
