package gitea

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/slotkit/slotkit/forge"
)

// Status reads a pull request with its checks, its reviews and what its base requires.
func (f *Forge) Status(ctx context.Context, number int) (s forge.Status, err error) {
	pull, err := f.readPull(ctx, number)
	if err != nil {
		return s, err
	}
	s.Pull = toPull(pull)
	s.HasComments = pull.Comments > 0
	if s.State == forge.PullMerged {
		heads, err := f.mergedHeads(ctx, fmt.Sprint(number, "/head"))
		if err != nil {
			return s, err
		}
		s.Head = cmp.Or(heads[number], s.Head)
	}
	if s.Checks, err = f.CommitChecks(ctx, s.Head); err != nil {
		return s, err
	}
	var approvals int64
	if s.Reviews, approvals, err = f.reviews(ctx, number); err != nil || s.State != forge.PullOpen {
		return s, err
	}
	// Only administrators can read the protection itself, but the branch shows this much of it to anyone.
	base, resp, err := f.api(ctx).GetRepoBranch(f.owner, f.repo, s.Base)
	if err := f.check(resp, err); err != nil {
		return s, err
	}
	s.AwaitsReview = approvals < base.RequiredApprovals
	if base.EnableStatusCheck {
		s.Checks = withRequired(s.Checks, base.StatusCheckContexts)
	}
	return s, nil
}

// CommitChecks returns the latest status of each name, by name. Gitea's combined status judges one page only, and its pages
// change places unnoticed. The full list only grows, and the SDK cannot ask for it in a stable order.
func (f *Forge) CommitChecks(ctx context.Context, commit string) (checks []forge.Check, err error) {
	if commit == "" {
		return nil, nil
	}
	statuses, err := list[*sdk.Status, int64]{
		page: func(page sdk.ListOptions) (statuses []*sdk.Status, resp *sdk.Response, err error) {
			path := fmt.Sprintf("/statuses/%s?sort=leastindex&page=%d&limit=%d", url.PathEscape(commit), page.Page, page.PageSize)
			resp, err = f.raw(ctx, http.MethodGet, path, nil, &statuses)
			return statuses, resp, err
		},
		key: func(s *sdk.Status) int64 { return s.ID },
	}.all(f)
	latest := map[string]forge.Check{}
	for _, s := range statuses {
		if s.ID >= latest[s.Context].ID {
			latest[s.Context] = forge.Check{Name: s.Context, State: checkState(s.State), Summary: s.Description, URL: f.absolute(s.TargetURL), ID: s.ID}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		checks = append(checks, latest[name])
	}
	return checks, err
}

func checkState(s sdk.StatusState) forge.CheckState {
	switch s {
	case sdk.StatusSuccess, sdk.StatusWarning, "skipped": // as Gitea's branch protection counts them
		return forge.CheckPassed
	case sdk.StatusFailure, sdk.StatusError:
		return forge.CheckFailed
	default:
		return forge.CheckPending
	}
}

// absolute completes the links of Gitea Actions, which name no host.
func (f *Forge) absolute(link string) string {
	site, err := url.Parse(f.site)
	if err != nil || !strings.HasPrefix(link, "/") {
		return link
	}
	return site.Scheme + "://" + site.Host + link
}

// requiredPatterns completes a protection's list. With no pattern at all, Gitea requires some check, and every one to pass.
func requiredPatterns(listed []string) []string {
	if len(listed) == 0 {
		return []string{"*"}
	}
	return listed
}

// withRequired marks the checks that a required pattern matches, and adds a pending one for each pattern that matches none.
func withRequired(checks []forge.Check, patterns []string) []forge.Check {
	// In Gitea's patterns a star matches a slash too.
	flat := strings.NewReplacer("/", "\x00").Replace
	var absent []forge.Check
	for _, pattern := range requiredPatterns(patterns) {
		reported := false
		for i, c := range checks {
			if c.Name == pattern || doublestar.MatchUnvalidated(flat(pattern), flat(c.Name)) {
				checks[i].Required = true
				reported = true
			}
		}
		if !reported {
			absent = append(absent, forge.Check{Name: pattern, State: forge.CheckPending, Summary: "required, and has not reported", Required: true})
		}
	}
	return append(checks, absent...)
}
