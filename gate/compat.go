package gate

import (
	"context"

	"github.com/slotkit/slotkit/internal/git"
)

// Holds reports whether a worktree's files are exactly those of a commit.
//
// Deprecated: Use MatchesCommit.
func Holds(ctx context.Context, repo *git.Repo, commit string) (bool, error) {
	return MatchesCommit(ctx, repo, commit)
}
