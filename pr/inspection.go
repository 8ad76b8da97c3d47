package pr

import (
	"context"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/weakened"
)

// inspection is what slotkit sees in a card's commits without judging them. The reviewer and the body both get it.
type inspection struct {
	fork      string // the commit at which the branch left the base
	diff      change.Diff
	protected change.Diff
	weakened  weakened.Report
}

func inspect(ctx context.Context, q *card.Queue, c card.Claim, base, head string) (seen inspection, err error) {
	if err := q.CheckOwnCommits(ctx, c, base, head); err != nil {
		return seen, err
	}
	if seen.fork, err = change.Fork(ctx, q.Repo, base, head); err != nil {
		return seen, err
	}
	if seen.diff, err = change.Of(ctx, q.Repo, base, head); err != nil {
		return seen, err
	}
	if seen.protected, err = q.ProtectedChanges(ctx, c, base, head); err != nil {
		return seen, err
	}
	seen.weakened, err = weakened.Find(ctx, q.Repo, seen.fork, head, q.Config.Plan.Tests)
	return seen, err
}
