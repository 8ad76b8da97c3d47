package gitea

import (
	"context"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
)

// Activity lists the issues and pull requests that have changed since a time. A review or a comment is a change.
func (f *Forge) Activity(ctx context.Context, since time.Time) (changed []forge.Activity, err error) {
	issues, err := list[*sdk.Issue, int64]{
		page: func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
			return f.api(ctx).ListRepoIssues(f.owner, f.repo, sdk.ListIssueOption{ListOptions: page, State: sdk.StateAll, Since: since.UTC()})
		},
		key: func(i *sdk.Issue) int64 { return i.Index },
	}.all(f)
	for _, i := range issues {
		changed = append(changed, forge.Activity{Number: int(i.Index), At: i.Updated, Labels: labelNames(i.Labels)})
	}
	return changed, f.inRepository("issues", err)
}
