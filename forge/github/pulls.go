package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/transport"
	"github.com/slotkit/slotkit/internal/text"
)

// GitHub allows an issue 100 labels.
const pullFields = `
fragment pull on PullRequest {
	id number title body state isDraft url baseRefName headRefName headRefOid mergedAt updatedAt
	isCrossRepository headRepositoryOwner { login }
	mergeCommit { oid }
	labels(first: 100) { nodes { name } }
}`

const findQuery = `query FindPull($owner: String!, $repo: String!, $branch: String!, $after: String) {
	repository(owner: $owner, name: $repo) {
		id
		pullRequests(headRefName: $branch, states: OPEN, first: 100, after: $after) { nodes { ...pull } ` + more + ` }
	}
}` + pullFields

const mergedQuery = `query Merged($owner: String!, $repo: String!, $base: String, $after: String) {
	repository(owner: $owner, name: $repo) {
		pullRequests(baseRefName: $base, states: MERGED, orderBy: {field: UPDATED_AT, direction: DESC}, first: 100, after: $after) {
			nodes { ...pull } ` + more + `
		}
	}
}` + pullFields

const openMutation = `mutation OpenPull($id: ID!, $branch: String!, $base: String!, $title: String!, $body: String) {
	createPullRequest(input: {repositoryId: $id, headRefName: $branch, baseRefName: $base, title: $title, body: $body}) {
		pullRequest { ...pull }
	}
}` + pullFields

const idQuery = `query PullID($owner: String!, $repo: String!, $number: Int!) {
	repository(owner: $owner, name: $repo) { pullRequest(number: $number) { id } }
}`

const bodyMutation = `mutation SetPullBody($id: ID!, $body: String!) {
	updatePullRequest(input: {pullRequestId: $id, body: $body}) { clientMutationId }
}`

type pull struct {
	ID                  string
	Number              int
	Title               string
	Body                string
	State               string
	IsDraft             bool
	URL                 string
	BaseRefName         string
	HeadRefName         string
	HeadRefOid          string
	MergedAt            time.Time
	UpdatedAt           time.Time
	IsCrossRepository   bool
	HeadRepositoryOwner user
	MergeCommit         struct{ Oid string }
	Labels              connection[label]
}

func (p pull) pull() forge.Pull {
	branch := p.HeadRefName
	if p.IsCrossRepository { // anyone can give a fork's branch the name of a card's
		branch = p.HeadRepositoryOwner.Login + ":" + branch
	}
	return forge.Pull{Number: p.Number, Title: p.Title, Body: text.LF(p.Body), Labels: names(p.Labels.Nodes), Branch: branch, Base: p.BaseRefName,
		Head: p.HeadRefOid, State: forge.PullState(strings.ToLower(p.State)), Draft: p.IsDraft, URL: p.URL, MergeCommit: p.MergeCommit.Oid,
		MergedAt: p.MergedAt}
}

// pulls runs a query for pull requests, and also returns the repository's id if it asks for that. It stops after a page
// whose last one was updated before since.
func (f *Forge) pulls(ctx context.Context, document string, vars variables, since time.Time) (pulls []forge.Pull, repository string, err error) {
	next := func(after string) (connection[pull], error) {
		var reply struct {
			Repository struct {
				ID           string
				PullRequests connection[pull]
			}
		}
		vars.After = after
		err := f.query(ctx, document, vars, &reply)
		page := reply.Repository.PullRequests
		if n := len(page.Nodes); n > 0 && page.Nodes[n-1].UpdatedAt.Before(since) {
			page.PageInfo.HasNextPage = false
		}
		repository = reply.Repository.ID
		return page, err
	}
	first, err := next("")
	if err != nil {
		return nil, "", err
	}
	nodes, err := drain(first, next)
	for _, node := range nodes {
		pulls = append(pulls, node.pull())
	}
	return pulls, repository, err
}

func (f *Forge) findPull(ctx context.Context, branch string) (_ forge.Pull, repository string, _ error) {
	pulls, repository, err := f.pulls(ctx, findQuery, variables{Branch: branch}, time.Time{})
	if err != nil {
		return forge.Pull{}, "", err
	}
	if i := slices.IndexFunc(pulls, func(p forge.Pull) bool { return p.Branch == branch }); i >= 0 {
		return pulls[i], repository, nil
	}
	return forge.Pull{}, repository, fmt.Errorf("an open pull request for %s: %w", branch, forge.ErrNotFound)
}

// FindPull implements forge.Forge.
func (f *Forge) FindPull(ctx context.Context, branch string) (forge.Pull, error) {
	found, _, err := f.findPull(ctx, branch)
	return found, err
}

// OpenPull implements forge.Forge. GitHub takes no labels with a new pull request, so they follow in a second request.
// A call that finds its own title with none of its labels finishes what an interrupted one began.
func (f *Forge) OpenPull(ctx context.Context, p forge.NewPull) (forge.Pull, error) {
	opened, repository, err := f.findPull(ctx, p.Branch)
	if errors.Is(err, forge.ErrNotFound) {
		opened, err = f.createPull(ctx, repository, p)
		err = f.inPulls(err)
	}
	if err != nil || !sameText(opened.Title, p.Title) || slices.ContainsFunc(p.Labels, forge.Card{Labels: opened.Labels}.HasLabel) {
		return opened, err
	}
	if err := f.addLabels(ctx, opened.Number, p.Labels); err != nil {
		return opened, fmt.Errorf("#%d is open but has no labels yet; the same command adds them: %w", opened.Number, f.inPulls(err))
	}
	opened.Labels = append(opened.Labels, p.Labels...)
	return opened, nil
}

func (f *Forge) createPull(ctx context.Context, repository string, p forge.NewPull) (forge.Pull, error) {
	find := func() (forge.Pull, error) { return f.FindPull(ctx, p.Branch) }
	return transport.Once(ctx, f.transport, func() (forge.Pull, error) {
		var reply struct{ CreatePullRequest struct{ PullRequest pull } }
		err := f.graphQL(ctx, openMutation, variables{ID: repository, Branch: p.Branch, Base: p.Base, Title: p.Title, Body: &p.Body}, &reply)
		if err != nil && strings.Contains(err.Error(), "already exists") {
			return find()
		}
		return reply.CreatePullRequest.PullRequest.pull(), err
	}, find)
}

// SetPullBody replaces a pull request's body. It goes through GraphQL, since REST's issue route would also edit a card.
func (f *Forge) SetPullBody(ctx context.Context, number int, body string) error {
	found, err := f.pullQuery(ctx, idQuery, number, "")
	if err != nil {
		return err
	}
	return f.inPulls(f.graphQL(transport.Repeatable(ctx), bodyMutation, variables{ID: found.ID, Body: &body}, nil))
}

// SetPullTitle replaces a pull request's title.
func (f *Forge) SetPullTitle(ctx context.Context, number int, title string) error {
	return f.inPulls(f.set(ctx, http.MethodPatch, issuePath(number), issueChange{Title: &title}))
}

// ClosePull closes a pull request without merging it.
func (f *Forge) ClosePull(ctx context.Context, number int) error {
	return f.inPulls(f.set(ctx, http.MethodPatch, issuePath(number), map[string]string{"state": "closed"}))
}

// Merged implements forge.Forge.
func (f *Forge) Merged(ctx context.Context, q forge.MergedQuery) ([]forge.Pull, error) {
	pulls, _, err := f.pulls(ctx, mergedQuery, variables{Base: q.Base}, q.Since.Truncate(time.Second))
	slices.Reverse(pulls) // times are in whole seconds, and the order of update breaks their ties
	slices.SortStableFunc(pulls, func(a, b forge.Pull) int { return a.MergedAt.Compare(b.MergedAt) })
	return pulls, err
}
