package throwaway

import (
	"context"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/git"
)

// RunCI simulates CI until ctx ends: it reports judge's check on each commit that a card's branch points to. While the
// check is pending, judge is called again on each poll.
func (r *Repo) RunCI(ctx context.Context, judge func(branch, commit string) forge.Check) {
	reported := map[string]bool{}
	for ctx.Err() == nil {
		// Listing the pull requests would cost Gitea several git processes for each. Errors are retried on the next
		// poll.
		refs, _, _ := r.admin(ctx).GetRepoRefs(r.Owner, r.Name, "heads/"+strings.TrimSuffix(git.CardBranches, "/"))
		for _, ref := range refs {
			if commit := ref.Object.SHA; !reported[commit] {
				check := judge(strings.TrimPrefix(ref.Ref, "refs/heads/"), commit)
				reported[commit] = check.State != forge.CheckPending && r.PostCheck(ctx, commit, check) == nil
			}
		}
		if clock.Sleep(ctx, time.Second) != nil {
			return
		}
	}
}
