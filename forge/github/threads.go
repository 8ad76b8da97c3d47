package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/text"
)

// Only GraphQL says whether a thread is resolved.
const threadsQuery = `query Threads($owner: String!, $repo: String!, $number: Int!, $after: String) {
	repository(owner: $owner, name: $repo) {
		pullRequest(number: $number) {
			reviewThreads(first: 100, after: $after) {
				nodes {
					isResolved path line originalLine
					comments(last: 100) { nodes { body createdAt author { __typename login } pullRequestReview { fullDatabaseId state } } }
				}
				` + more + `
			}
		}
	}
}`

type thread struct {
	IsResolved   bool
	Path         string
	Line         int // none once the line has changed
	OriginalLine int
	Comments     connection[threadComment]
}

type threadComment struct {
	Body              string
	CreatedAt         time.Time
	Author            actor
	PullRequestReview review
}

// actor is an author in GraphQL.
type actor struct {
	Type  string `json:"__typename"`
	Login string
}

// login restores the suffix that keeps an app from passing for the user of that name.
func (a actor) login() string {
	if a.Type == "Bot" {
		return a.Login + "[bot]"
	}
	return a.Login
}

// Threads lists a pull request's threads, each with its last 100 comments.
func (f *Forge) Threads(ctx context.Context, pull int) (threads []forge.Thread, err error) {
	page := func(after string) (connection[thread], error) {
		s, err := f.pullQuery(ctx, threadsQuery, pull, after)
		return s.ReviewThreads, err
	}
	first, err := page("")
	if err != nil {
		return nil, err
	}
	all, err := drain(first, page)
	for _, t := range all {
		converted := forge.Thread{Resolved: t.IsResolved}
		for _, c := range t.Comments.Nodes {
			if c.PullRequestReview.State == "PENDING" { // the own account's draft
				continue
			}
			converted.Comments = append(converted.Comments, forge.Comment{Author: c.Author.login(), Body: text.LF(c.Body), Path: t.Path,
				Line: cmp.Or(t.Line, t.OriginalLine), Created: c.CreatedAt, Review: c.PullRequestReview.ID})
		}
		threads = append(threads, converted)
	}
	return threads, err
}

// RequestReview asks a user, or a team written as ORG/TEAM, to review a pull request.
func (f *Forge) RequestReview(ctx context.Context, pull int, reviewer string) error {
	request := map[string][]string{"reviewers": {reviewer}}
	if _, team, isTeam := strings.Cut(reviewer, "/"); isTeam {
		request = map[string][]string{"team_reviewers": {team}}
	}
	return f.set(ctx, http.MethodPost, fmt.Sprintf("/pulls/%d/requested_reviewers", pull), request)
}
