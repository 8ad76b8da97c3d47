package github

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/forge"
)

type update struct {
	Number  int
	Updated time.Time `json:"updated_at"`
	Labels  []label
}

// Activity lists the issues and pull requests that have changed since a time. The time stays out of the query, so that the
// request is conditional.
func (f *Forge) Activity(ctx context.Context, since time.Time) (changed []forge.Activity, err error) {
	for u, err := range each[update](ctx, f, "/issues", "state=all&sort=updated&direction=desc") {
		if err != nil {
			return nil, f.inIssues(err)
		}
		if u.Updated.Before(since) {
			break
		}
		changed = append(changed, forge.Activity{Number: u.Number, At: u.Updated, Labels: names(u.Labels)})
	}
	return changed, nil
}
