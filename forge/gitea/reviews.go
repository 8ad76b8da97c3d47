package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/transport"
	"github.com/slotkit/slotkit/internal/logging"
)

// submittedReviews lists the reviews, oldest first. Gitea also lists requests for a review, and the own drafts.
func (f *Forge) submittedReviews(ctx context.Context, number int) ([]*sdk.PullReview, error) {
	reviews, err := list[*sdk.PullReview, int64]{
		page: func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
			return f.api(ctx).ListPullReviews(f.owner, f.repo, int64(number), sdk.ListPullReviewsOptions{ListOptions: page})
		},
		key: func(r *sdk.PullReview) int64 { return r.ID },
	}.all(f)
	slices.SortFunc(reviews, func(a, b *sdk.PullReview) int {
		return cmp.Or(a.Submitted.Compare(b.Submitted), cmp.Compare(a.ID, b.ID))
	})
	return slices.DeleteFunc(reviews, func(r *sdk.PullReview) bool { return verdictOf(r) == "" }), err
}

func verdictOf(r *sdk.PullReview) forge.Verdict {
	return map[sdk.ReviewStateType]forge.Verdict{
		sdk.ReviewStateApproved:       forge.Approved,
		sdk.ReviewStateRequestChanges: forge.ChangesRequested,
		sdk.ReviewStateComment:        forge.Commented,
	}[r.State]
}

// reviews also counts the approvals that count for the protection. An outsider can approve too, but not officially.
func (f *Forge) reviews(ctx context.Context, number int) (out []forge.Review, approvals int64, err error) {
	reviews, err := f.submittedReviews(ctx, number)
	for _, r := range slices.DeleteFunc(reviews, func(r *sdk.PullReview) bool { return r.Dismissed }) {
		out = append(out, forge.Review{ID: r.ID, Author: author(r.Reviewer, ""), Verdict: verdictOf(r), Body: r.Body, Submitted: r.Submitted})
		if r.State == sdk.ReviewStateApproved && r.Official {
			approvals++
		}
	}
	return out, approvals, err
}

// inline lists the inline comments of one review. Gitea sends them in one reply.
func (f *Forge) inline(ctx context.Context, pull int, review int64) ([]*sdk.PullReviewComment, error) {
	comments, resp, err := f.api(ctx).ListPullReviewComments(f.owner, f.repo, int64(pull), review)
	if err := f.checkItem("that review of pull request", pull, resp, err); err != nil {
		return nil, f.confirmPullGone(ctx, err)
	}
	slices.SortFunc(comments, func(a, b *sdk.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, nil
}

func toInline(c *sdk.PullReviewComment) forge.Comment {
	return forge.Comment{Author: author(c.Reviewer, ""), Body: c.Body, Path: c.Path, Line: int(cmp.Or(c.LineNum, c.OldLineNum)), Created: c.Created}
}

// ReviewComments lists the inline comments of one review.
func (f *Forge) ReviewComments(ctx context.Context, pull int, review int64) (out []forge.Comment, err error) {
	comments, err := f.inline(ctx, pull, review)
	for _, c := range comments {
		out = append(out, toInline(c))
	}
	return out, err
}

// Threads lists a pull request's threads, at one request for each review that has any. Gitea files a reply under the review
// that began its thread, and marks only the first comment as resolved.
func (f *Forge) Threads(ctx context.Context, pull int) (threads []forge.Thread, err error) {
	reviews, err := f.submittedReviews(ctx, pull)
	if err != nil {
		return nil, err
	}
	index := map[string]int{}
	for _, review := range slices.DeleteFunc(reviews, func(r *sdk.PullReview) bool { return r.CodeCommentsCount == 0 }) {
		comments, err := f.inline(ctx, pull, review.ID)
		if err != nil {
			return nil, err
		}
		for _, c := range comments {
			place := fmt.Sprintln(review.ID, c.LineNum, c.OldLineNum, c.Path)
			if _, known := index[place]; !known {
				index[place] = len(threads)
				threads = append(threads, forge.Thread{Resolved: c.Resolver != nil})
			}
			comment := toInline(c)
			comment.Review = review.ID
			threads[index[place]].Comments = append(threads[index[place]].Comments, comment)
		}
	}
	return threads, nil
}

// RequestReview asks a user, or a team written as ORG/TEAM, to review a pull request. A review that only comments leaves the
// last request standing, and Gitea tells nobody of a second. So that one is withdrawn first.
func (f *Forge) RequestReview(ctx context.Context, pull int, reviewer string) error {
	request := sdk.PullReviewRequestOptions{Reviewers: []string{reviewer}}
	if _, team, isTeam := strings.Cut(reviewer, "/"); isTeam {
		request = sdk.PullReviewRequestOptions{TeamReviewers: []string{team}}
	}
	ctx, path := transport.Repeatable(ctx), fmt.Sprintf("/pulls/%d/requested_reviewers", pull)
	logging.Dropped(f.check(f.raw(ctx, http.MethodDelete, path, request, nil)), "withdraw a request for a review", "pull", pull)
	return f.check(f.raw(ctx, http.MethodPost, path, request, nil))
}
