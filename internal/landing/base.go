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
	"github.com/slotkit/slotkit/internal/text"
)

// greenFor is how long a pass clears the base. Something outside the tree, such as an expired key, can break it since.
const greenFor = time.Hour

// base is one commit of the base branch.
type base struct {
	name, commit, tree string
	steps              steps
	health             basehealth.Record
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
	return b, err
}

// evidence sums up the runs on the base alone. On a tree that is known to be red, only newer runs count.
func (b base) evidence(history planner.History, key string) planner.Evidence {
	failedSince, passedSince := b.health.GreenAt, time.Now().Add(-greenFor)
	if red := b.health.Red; red != nil && red.Tree == b.tree {
		failedSince = red.Recheck
		passedSince = red.Checked
	}
	e := history.Evidence(key, failedSince)
	e.Passed = e.Passed && history.Last(key).At.After(passedSince)
	return e
}

func (b base) gateKey() string { return b.steps.key(b.tree) }

func (b base) ciKey(jobs []string) string { return fmt.Sprintf("base %s %q", b.tree, jobs) }

// gateJob checks the base alone. Where it is checked again, a cached step would only repeat its old pass.
func (b base) gateJob(history planner.History) gateJob {
	return gateJob{steps: b.steps, commit: b.commit, tree: b.tree, what: "the check of " + b.name, noCache: history.Last(b.gateKey()).Passed}
}

func (c Checker) markRed(ctx context.Context, b base, jobs []string, failure string) (basehealth.Record, error) {
	q := c.Queue
	red := basehealth.Red{Branch: b.name, Commit: b.commit, Tree: b.tree, Host: q.Me.Host, Checks: jobs, Failure: text.HideCredentials(failure)}
	health, err := q.UpdateBaseHealth(ctx, b.name+" is red", func(r *basehealth.Record) { r.MarkRed(red, time.Now().UTC()) })
	if err == nil {
		journal.Append(q.State, journal.Event{Kind: journal.Base, Text: fmt.Sprintf("%s is red at %s: %s", b.name, git.Short(b.commit), failure)})
	}
	return health, err
}
