package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

// What becomes of a card that fails: its checks run again, and then it goes back with the reason.

const rerunNote = "its failed checks are running again"

func cleanAdvice() string {
	return "These files passed `" + invoked.Agent() + " gate` in the card's worktree, and fail in a clean checkout. " +
		"Look for a file that git ignores and the code needs: `git status --ignored` lists them. Failing that, the step may be flaky."
}

// waitForChecks returns the wait for a commit's checks. A rerun holds up no other card.
func (t *turn) waitForChecks(commit string) wait {
	if last := len(t.claim.Reruns) - 1; last >= 0 && t.claim.Reruns[last].Head == commit {
		return wait{forRerun, fmt.Sprint(commit, " ", last+1)}
	}
	return wait{forChecks, commit}
}

// rerun has the card's failed checks run again.
func (t *turn) rerun(ctx context.Context) (err error) {
	s := t.seen
	failed := cmp.Or(standing.Names(t.failedChecks()), "the merge queue's checks")
	head := s.tip
	if s.failsCI() {
		head, err = t.rerunOwnChecks(ctx)
	} else {
		err = t.enqueueAgain(ctx)
	}
	if err != nil || t.settled {
		return err
	}
	recorded, err := t.Queue.RecordRerun(ctx, t.claim, s.Checks.RunID(s.tip), head)
	if err != nil {
		return err
	}
	t.claim = recorded
	t.journal(journal.Gate, failed+" failed, and is run again")
	return t.await(ctx, t.waitForChecks(head), standing.Pending{Note: rerunNote, Checks: standing.Names(s.Checks.Failed)})
}

// rerunOwnChecks returns the commit that is checked. Where the forge cannot run a check again, a new commit of the same
// files does. One that is behind gets the base too, which may have been at fault.
func (t *turn) rerunOwnChecks(ctx context.Context) (head string, err error) {
	s := t.seen
	if f, ok := t.Queue.Forge.(rerunner); ok && (s.isCurrent || s.status.KeepHead && !t.countsSince().After(t.claim.Since)) {
		err := f.Rerun(ctx, t.PR, s.Checks.Failed)
		if err == nil || errors.Is(err, context.Canceled) {
			return s.tip, err
		}
		logging.Dropped(err, "run failed checks again", "card", t.Card)
	}
	if head, err = t.mergeOfBase(ctx); err == nil {
		_, err = t.moveBranch(ctx, head)
	}
	return head, err
}

// blame sends back a card that keeps failing on a base that does not.
func (t *turn) blame(ctx context.Context, judge planner.Judge) (err error) {
	if t.history, err = t.doubt(t.base, t.suspectJobs(), 1); err != nil {
		return err
	}
	s := t.seen
	switch {
	case judge == planner.Gate:
		reason := fmt.Sprintf("The gate fails on its merge with %s.\n\n%s", t.base.name, t.history.Last(t.base.steps.key(s.Tree)).Log)
		advice := t.gateAdvice(ctx)
		if advice == "" && s.isCurrent {
			advice = cleanAdvice()
		}
		return t.returnCard(ctx, withAdvice(reason, advice))
	case s.failsCI():
		return t.returnCard(ctx, t.faults(ctx))
	}
	ejected := fmt.Sprintf("The merge queue ejected it (%s), after merging it with %s and the pull requests ahead of it.",
		cmp.Or(text.Line(s.ejection.Reason), "no reason given"), t.base.name)
	reason := strings.Join(append([]string{ejected}, standing.DescribeFailed(ctx, t.Queue, s.ejected.Failed)...), "\n\n")
	return t.returnCard(ctx, withAdvice(reason, t.gateAdvice(ctx)))
}

// withAdvice puts advice second: a reason's first line is its summary, and a long reason loses its end.
func withAdvice(reason, advice string) string {
	if advice == "" {
		return reason
	}
	summary, details, _ := strings.Cut(reason, "\n\n")
	return strings.TrimSpace(summary + "\n\n" + advice + "\n\n" + details)
}

// gateAdvice says how to run the base's gate, if that differs from the branch's. Without it, the next session would run
// `mage gate`, get a cached pass and hand the same commit off again.
func (t *turn) gateAdvice(ctx context.Context) string {
	own, err := gate.Define(ctx, t.Queue.Workspace, t.seen.tip)
	logging.Dropped(err, "read the branch's gate", "card", t.Card) // the card must go back all the same
	if err != nil || t.base.steps.broken != nil || reflect.DeepEqual(own.Steps, t.base.steps.Steps) {
		return ""
	}
	advice := fmt.Sprintf("The gate of %s differs from this branch's, so `%s gate` can pass where that one fails. "+
		"Run `%[2]s gate --base` to run its steps on your files", t.base.name, invoked.Agent())
	if !t.seen.isCurrent {
		advice += fmt.Sprintf(", or merge %s and then run `%s gate`", t.base.name, invoked.Agent())
	}
	return advice + "."
}
