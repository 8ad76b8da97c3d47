package landing

import (
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/protect"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// greenFor is how long a pass clears the base. Something outside the tree, such as an expired key, can break it since.
	greenFor = time.Hour
	redFor   = 30 * time.Minute
	// redInSessionFor is shorter, since a session's environment may be the cause.
	redInSessionFor = 5 * time.Minute
)

// base is one commit of the base branch.
type base struct {
	name, commit, tree string
	steps              steps
	health             basehealth.Record
	isUnreadable       bool // its config is, so that no card can be judged against it
	// isCurrent is cleared when this pass moves the base.
	isCurrent bool
	checks    *standing.Tally // CI's, once they were needed
}

func (c Checker) readBase(ctx context.Context, commit string) (b base, err error) {
	q := c.Queue
	b.commit = commit
	b.isCurrent = true
	if b.name, err = q.Base(ctx); err != nil {
		return b, err
	}
	if b.tree, err = q.Repo.Resolve(ctx, commit+"^{tree}"); err != nil {
		return b, err
	}
	if b.health, err = basehealth.Read(ctx, q.Shared); err != nil {
		return b, err
	}
	b.steps, err = c.stepsOf(ctx, commit)
	if b.steps.broken != nil {
		_, unread := protect.At(ctx, q.Repo, commit, q.Config)
		b.isUnreadable = unread != nil
	}
	return b, err
}

// evidence sums up the runs on the base alone. On a tree that is known to be red, only newer runs count.
func (b base) evidence(history planner.History, key string) planner.Evidence {
	failedSince, passedSince := b.health.GreenAt, time.Now().Add(-greenFor)
	if red := b.health.Red; red != nil && red.Tree == b.tree {
		failedSince = red.Recheck
		passedSince = red.Checked
	}
	e, last := history.Evidence(key, failedSince), history.Last(key)
	e.Passed = e.Passed && last.At.After(passedSince) && last.Doubts < planner.MaxDoubts
	return e
}

func (b base) gateKey() string { return b.steps.key(b.tree) }

// jobsKey is for the runs of some of CI's jobs, and silenceKey for the probes on which they did not all run.
func (b base) jobsKey(jobs []string) string { return fmt.Sprintf("base %s %q", b.tree, jobs) }

func (b base) silenceKey(jobs []string) string { return "silent " + b.jobsKey(jobs) }

// doubt weakens the base's passes, so that it is checked again before too many cards are blamed.
func (c Checker) doubt(b base, jobs []string, doubts int) (history planner.History, err error) {
	err = c.historyFile().Update(func(h *planner.History) error {
		for _, key := range []string{b.gateKey(), ciKey(b.tree), b.jobsKey(jobs)} {
			h.Doubt(key, doubts)
		}
		history = *h
		return nil
	})
	return history, err
}

// gateJob checks the base alone. Where it is checked again, a cached step would only repeat its old pass.
func (b base) gateJob(history planner.History) gateJob {
	return gateJob{steps: b.steps, commit: b.commit, tree: b.tree, what: "the check of " + b.name, noCache: history.Last(b.gateKey()).Passed}
}

// markRed tells every clone. The same tree is checked again after a while, since the cause may lie outside it.
func (c Checker) markRed(ctx context.Context, b base, jobs []string, failed planner.Run, while time.Duration) (basehealth.Record, error) {
	q := c.Queue
	red := basehealth.Red{Branch: b.name, Commit: b.commit, Tree: b.tree, Host: q.Me.Host, Checks: jobs, Failure: text.HideCredentials(failed.Log),
		NeedsPush: failed.Failed == setupFailure || failed.Failed == configFailure}
	health, err := q.UpdateBaseHealth(ctx, b.name+" is red", func(r *basehealth.Record) { r.MarkRed(red, time.Now().UTC(), while) })
	if err == nil {
		journal.Append(q.State, journal.Event{Kind: journal.Base, Text: fmt.Sprintf("%s is red at %s: %s", b.name, git.Short(b.commit), failed.Log)})
	}
	return health, err
}
