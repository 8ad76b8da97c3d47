package work

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
)

// LandingChecker runs the gate in the lander's worktree, with the ports after the last slot's.
func LandingChecker(q *card.Queue) landing.Checker { return checkerIn(q, "land", session.Max+1) }

// BaseChecker runs the gate outside of landing. It has a worktree of its own, since a pass can keep the lander's for hours.
func BaseChecker(q *card.Queue) landing.Checker { return checkerIn(q, "base", session.Max+2) }

func checkerIn(q *card.Queue, name string, ports int) landing.Checker {
	tree := worktree.At(q.Workspace, name)
	tree.Env = Ports(q.Workspace, ports)
	checkout := func(ctx context.Context, commit string, log io.Writer) (*git.Repo, error) {
		if err := tree.ResetPristine(ctx, commit, log); err != nil {
			return nil, err
		}
		return q.Repo.At(ctx, tree.Dir)
	}
	return landing.Checker{Queue: q, Env: tree.Env, Checkout: checkout}
}

// JudgeBase finds out whether the base fails without the card's change, and records that for the session's outcome. q needs
// no forge.
func (s *Session) JudgeBase(ctx context.Context, q *card.Queue, givesUp bool) (landing.Verdict, error) {
	verdict, err := BaseChecker(q).JudgeBase(ctx, "refs/heads/"+s.Branch, givesUp)
	if err == nil {
		s.TryIfNeeded(lifecycle.BaseJudged{RedTree: verdict.RedTree})
	}
	return verdict, err
}

// RemovedCommits tells the session to take out of its branch what a force-push has removed from the base, as last fetched.
// It is "" if there is nothing, or that cannot be told: `mage pr` checks again.
func (s *Session) RemovedCommits(ctx context.Context, q *card.Queue) string {
	c, claimErr := q.ClaimOf(ctx, s.Card)
	base, baseErr := q.BaseTip(ctx)
	removed, err := q.FindRemoved(ctx, c, base, "refs/heads/"+s.Branch)
	if err := errors.Join(claimErr, baseErr, err); err != nil || removed.Count == 0 {
		logging.Dropped(err, "look for commits that the base has lost", "card", s.Card)
		return ""
	}
	return fmt.Sprintf("The branch holds %s that a force-push removed from the base. Run %s first, on a clean worktree. A merge would keep them.",
		text.Count(removed.Count, "commit"), card.RebaseAdvice(base, removed))
}
