package landing

import (
	"context"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/state"
)

// Verdict is whether the base, and not the card, explains a failure of the gate in a session.
type Verdict struct {
	Branch, Commit string // the base as it is now
	// RedTree is the base's tree that fails, or "" if the commit that the card builds on passes.
	RedTree string
	Mended  bool // the base has moved on from it, and passes
	Failure string
}

// JudgeBase checks the base's commit that head builds on, and if that fails, the base as it is now. Each tree is checked
// once, whichever session asks. blames is whether a pass costs the card an attempt.
func (c Checker) JudgeBase(ctx context.Context, head string, blames bool) (Verdict, error) {
	q := c.Queue
	lock, err := state.Await(ctx, q.State.Path("base.lock"))
	if err != nil {
		return Verdict{}, err
	}
	defer lock.Release()
	tip, err := q.FetchBase(ctx)
	if err != nil {
		return Verdict{}, err
	}
	fork, err := q.Repo.Run(ctx, "merge-base", tip, head)
	if err != nil {
		return Verdict{}, err
	}
	built, run, err := c.judgeCommit(ctx, fork)
	if err == nil && run.Passed && blames {
		_, err = c.doubt(built, nil, 1)
	}
	if err != nil || run.Passed {
		return Verdict{}, err
	}
	now, runNow, err := c.judgeCommit(ctx, tip)
	if err != nil || runNow.Passed {
		return Verdict{Branch: now.name, Commit: git.Short(tip), RedTree: built.tree, Mended: true, Failure: run.Log}, err
	}
	if now.health.RedTree() != now.tree {
		_, err = c.markRed(ctx, now, nil, runNow, redInSessionFor)
	}
	return Verdict{Branch: now.name, Commit: git.Short(tip), RedTree: now.tree, Failure: runNow.Log}, err
}

// judgeCommit returns the run of the gate that decides on a commit of the base.
func (c Checker) judgeCommit(ctx context.Context, commit string) (base, planner.Run, error) {
	b, err := c.readBase(ctx, commit)
	if err != nil {
		return b, planner.Run{}, err
	}
	if red := b.health.Red; red != nil && red.Tree == b.tree && len(red.Checks) == 0 {
		return b, planner.Run{Log: red.Failure}, nil
	}
	known := b
	known.health.Red = nil // CI's verdict is not the gate's
	for {
		history, err := c.historyFile().Read()
		if e := known.evidence(history, b.gateKey()); err != nil || e.Passed || e.Failures > c.Queue.Config.Land.Retries {
			return b, history.Last(b.gateKey()), err
		}
		if _, err := c.check(ctx, b.gateJob(history)); err != nil {
			return b, planner.Run{}, err
		}
	}
}
