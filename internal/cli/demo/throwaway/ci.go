package throwaway

import (
	"context"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

// RunCI plays CI until ctx ends: it reports judge's check on each commit that a card's branch points to. While the
// check is pending, judge is asked again.
func (r *Repo) RunCI(ctx context.Context, judge func(branch, commit string) forge.Check) {
	reported := map[string]bool{}
	for ctx.Err() == nil {
		// Listing the pull requests would cost Gitea several git processes for each. What fails is tried again.
		refs, _, _ := r.admin(ctx).GetRepoRefs(r.Owner, r.Name, "heads/"+strings.TrimSuffix(git.CardBranches, "/"))
		for _, ref := range refs {
			if commit := ref.Object.SHA; !reported[commit] {
				check := judge(strings.TrimPrefix(ref.Ref, "refs/heads/"), commit)
				reported[commit] = check.State != forge.CheckPending && r.PostCheck(ctx, commit, check) == nil
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}
