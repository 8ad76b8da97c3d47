package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/transport"
)

func toPull(p *sdk.PullRequest) forge.Pull {
	head, base := cmp.Or(p.Head, &sdk.PRBranchInfo{}), cmp.Or(p.Base, &sdk.PRBranchInfo{})
	// Name stays the branch's after the branch is deleted, where Ref becomes refs/pull/N/head.
	out := forge.Pull{Number: int(p.Index), Title: p.Title, Body: p.Body, Labels: labelNames(p.Labels), Branch: head.Name, Base: base.Ref,
		Head: head.Sha, State: forge.PullOpen, Draft: p.Draft, URL: p.HTMLURL}
	if head.RepoID != base.RepoID { // anyone can give a fork's branch the name of a card's
		out.Branch = "fork:" + head.Name
	}
	switch {
	case p.HasMerged:
		out.State = forge.PullMerged
		out.MergeCommit = *cmp.Or(p.MergedCommitID, new(""))
		out.MergedAt = *cmp.Or(p.Merged, &time.Time{})
	case p.State == sdk.StateClosed:
		out.State = forge.PullClosed
	}
	return out
}

func (f *Forge) readPull(ctx context.Context, number int) (*sdk.PullRequest, error) {
	p, resp, err := f.api(ctx).GetPullRequest(f.owner, f.repo, int64(number))
	if err := f.checkItem("pull request", number, resp, err); err != nil {
		return nil, f.confirmPullGone(ctx, err)
	}
	return p, nil
}

func (f *Forge) pull(ctx context.Context, number int) (forge.Pull, error) {
	p, err := f.readPull(ctx, number)
	if err != nil {
		return forge.Pull{}, err
	}
	return toPull(p), nil
}

func (f *Forge) pulls(ctx context.Context, filter sdk.ListPullRequestsOptions, past func(*sdk.PullRequest) bool) (out []forge.Pull, err error) {
	pulls, err := list[*sdk.PullRequest, int64]{
		page: func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
			filter.ListOptions = page
			pulls, resp, err := f.api(ctx).ListRepoPullRequests(f.owner, f.repo, filter)
			// Gitea lists null for a pull request that it cannot load.
			return slices.DeleteFunc(pulls, func(p *sdk.PullRequest) bool { return p == nil }), resp, err
		},
		key:  func(p *sdk.PullRequest) int64 { return p.Index },
		past: past,
	}.all(f)
	for _, p := range pulls {
		out = append(out, toPull(p))
	}
	return out, f.inRepository("pull requests", err)
}

// FindPull returns the open pull request for a branch. It reads the list, since Gitea's look-up by branch needs the
// base and may return a closed one.
func (f *Forge) FindPull(ctx context.Context, branch string) (forge.Pull, error) {
	open, err := f.pulls(ctx, sdk.ListPullRequestsOptions{State: sdk.StateOpen}, func(p *sdk.PullRequest) bool { return toPull(p).Branch == branch })
	if i := slices.IndexFunc(open, func(p forge.Pull) bool { return p.Branch == branch }); i >= 0 {
		return open[i], nil
	}
	return forge.Pull{}, cmp.Or(err, fmt.Errorf("pull request for %s: %w", branch, forge.ErrNotFound))
}

// OpenPull opens a pull request, with its body and labels in the one request, or returns the open one for that branch.
func (f *Forge) OpenPull(ctx context.Context, p forge.NewPull) (forge.Pull, error) {
	find := func() (forge.Pull, error) { return f.FindPull(ctx, p.Branch) }
	if open, err := find(); !errors.Is(err, forge.ErrNotFound) {
		return open, err
	}
	if err := checkText(p.Title, p.Body); err != nil {
		return forge.Pull{}, err
	}
	labels, err := f.labelIDs(ctx, p.Labels)
	if err != nil {
		return forge.Pull{}, err
	}
	return transport.Once(ctx, f.transport, func() (forge.Pull, error) {
		opened, resp, err := f.api(ctx).CreatePullRequest(f.owner, f.repo,
			sdk.CreatePullRequestOption{Head: p.Branch, Base: p.Base, Title: p.Title, Body: p.Body, Labels: labels})
		switch err = f.check(resp, err); {
		case err == nil:
			return toPull(opened), nil
		case statusOf(err) == http.StatusConflict: // someone else was first
			if open, findErr := find(); findErr == nil {
				return open, nil
			}
		case statusOf(err) == http.StatusNotFound:
			return forge.Pull{}, fmt.Errorf("%s has no branch %s or no branch %s: push it first", f.Info().URL, p.Branch, p.Base)
		}
		return forge.Pull{}, err
	}, find)
}

// SetPullBody replaces a pull request's body.
func (f *Forge) SetPullBody(ctx context.Context, number int, body string) error {
	if err := checkText("", body); err != nil {
		return err
	}
	return f.editPull(ctx, number, map[string]string{"body": body})
}

// SetPullTitle replaces a pull request's title.
func (f *Forge) SetPullTitle(ctx context.Context, number int, title string) error {
	return f.editPull(ctx, number, map[string]string{"title": title})
}

// editPull does without the SDK, whose request would also send every other field, empty.
func (f *Forge) editPull(ctx context.Context, number int, change map[string]string) error {
	resp, err := f.raw(transport.Repeatable(ctx), http.MethodPatch, fmt.Sprintf("/pulls/%d", number), change, nil)
	return f.confirmPullGone(ctx, f.checkItem("pull request", number, resp, err))
}

// ClosePull closes a pull request without merging it.
func (f *Forge) ClosePull(ctx context.Context, number int) error {
	resp, err := f.raw(transport.Repeatable(ctx), http.MethodPatch, fmt.Sprintf("/pulls/%d", number), map[string]string{"state": "closed"}, nil)
	return f.checkItem("pull request", number, resp, err)
}

// Merged lists merged pull requests by rising time of merge, which Gitea keeps to the second.
func (f *Forge) Merged(ctx context.Context, q forge.MergedQuery) ([]forge.Pull, error) {
	since := q.Since.Truncate(time.Second)
	// A merge counts as an update, so nothing that was last updated before since was merged after it.
	closed, err := f.pulls(ctx, sdk.ListPullRequestsOptions{State: sdk.StateClosed, Sort: "recentupdate"},
		func(p *sdk.PullRequest) bool { return p.Updated != nil && p.Updated.Before(since) })
	merged := slices.DeleteFunc(closed, func(p forge.Pull) bool {
		return p.State != forge.PullMerged || p.MergedAt.Before(since) || q.Base != "" && p.Base != q.Base
	})
	if len(merged) == 0 {
		return nil, err
	}
	slices.SortFunc(merged, func(a, b forge.Pull) int { return cmp.Or(a.MergedAt.Compare(b.MergedAt), a.Number-b.Number) })
	heads, err := f.mergedHeads(ctx, "")
	for i, p := range merged {
		merged[i].Head = cmp.Or(heads[p.Number], p.Head)
	}
	return merged, err
}

// mergedHeads reads refs/pull/N/head for the numbers that start with prefix. That ref stays at the commit that was
// merged, where a pull request's own head goes on following the branch.
func (f *Forge) mergedHeads(ctx context.Context, prefix string) (map[int]string, error) {
	refs, resp, err := f.api(ctx).GetRepoRefs(f.owner, f.repo, strings.TrimSuffix("pull/"+prefix, "/"))
	if err = f.check(resp, err); statusOf(err) == http.StatusNotFound {
		err = nil
	}
	heads := map[int]string{}
	for _, ref := range refs {
		var number int
		if _, err := fmt.Sscanf(ref.Ref, "refs/pull/%d/head", &number); err == nil && ref.Object != nil {
			heads[number] = ref.Object.SHA
		}
	}
	return heads, err
}
