package landing

import (
	"context"

	"github.com/slotkit/slotkit/internal/git"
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
	built, failure, err := c.judgeCommit(ctx, fork)
	if err == nil && failure == "" && blames {
		_, err = c.doubt(built, nil, 1)
	}
	if err != nil || failure == "" {
		return Verdict{}, err
	}
	now, failureNow, err := c.judgeCommit(ctx, tip)
	if err != nil || failureNow == "" {
		return Verdict{Branch: now.name, Commit: git.Short(tip), RedTree: built.tree, Mended: true, Failure: failure}, err
	}
	if now.health.RedTree() != now.tree {
		_, err = c.markRed(ctx, now, nil, failureNow, redInSessionFor)
	}
	return Verdict{Branch: now.name, Commit: git.Short(tip), RedTree: now.tree, Failure: failureNow}, err
}

// judgeCommit returns how a commit of the base fails the gate, or "".
func (c Checker) judgeCommit(ctx context.Context, commit string) (_ base, failure string, _ error) {
	b, err := c.readBase(ctx, commit)
	if err != nil {
		return b, "", err
	}
	if red := b.health.Red; red != nil && red.Tree == b.tree && len(red.Checks) == 0 {
		return b, red.Failure, nil
	}
	known := b
	known.health.Red = nil // CI's verdict is not the gate's
	for {
		history, err := c.historyFile().Read()
		switch e := known.evidence(history, b.gateKey()); {
		case err != nil, e.Passed:
			return b, "", err
		case e.Failures > c.Queue.Config.Land.Retries:
			return b, history.Last(b.gateKey()).Log, nil
		}
		if _, err := c.check(ctx, b.gateJob(history)); err != nil {
			return b, "", err
		}
	}
}
