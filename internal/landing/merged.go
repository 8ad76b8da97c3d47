package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
)

var errPullUnfetched = errors.New("cannot fetch its commits, which tell how it was merged")

// BaseBefore returns where the base was before a pull request's merge, or "" if the clone lacks the commits.
func BaseBefore(ctx context.Context, q *card.Queue, pull forge.Pull, claim card.Claim) (string, error) {
	if merge, err := q.Repo.Resolve(ctx, pull.MergeCommit+"^{commit}"); merge == "" || err != nil {
		return "", err
	}
	count, err := countLanded(ctx, q, pull, claim)
	if err != nil {
		return "", err
	}
	return q.Repo.Resolve(ctx, fmt.Sprintf("%s~%d^{commit}", pull.MergeCommit, count))
}

// countLanded returns by how many commits a merge moved the base along its first parents. That is one, except after a rebase,
// whose commits keep their subjects and the times of their authors. land.method does not tell: it may have changed since, and
// a person may have merged in another way.
func countLanded(ctx context.Context, q *card.Queue, pull forge.Pull, claim card.Claim) (int, error) {
	repo := q.Repo
	secondParent, err := repo.Resolve(ctx, pull.MergeCommit+"^2")
	if err != nil || secondParent != "" || !q.Forge.Info().MakesMerges {
		return 1, err
	}
	if err := q.Shared.FetchObjects(ctx, fmt.Sprintf("refs/pull/%d/head", pull.Number), pull.Head); err != nil {
		return 0, fmt.Errorf("pull request #%d: %w: %w", pull.Number, errPullUnfetched, err)
	}
	// After a fast-forward only the fork tells where the branch began. It holds for no other head than the claim's.
	onBase := pull.MergeCommit
	if claim.Head == pull.Head && claim.Fork != "" {
		onBase = claim.Fork
	}
	log := []string{"log", "-z", "--no-show-signature", "--format=%at %s"}
	own, err := repo.Paths(ctx, append(log, "--no-merges", pull.Head, "^"+onBase, "--")...)
	if err != nil {
		return 0, err
	}
	landed, err := repo.Paths(ctx, append(log, "--first-parent", fmt.Sprint("--max-count=", len(own)), pull.MergeCommit, "--")...)
	if other := slices.IndexFunc(landed, func(commit string) bool { return !slices.Contains(own, commit) }); other >= 0 {
		landed = landed[:other]
	}
	return max(1, len(landed)), err
}
