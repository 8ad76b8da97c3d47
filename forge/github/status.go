package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/text"
)

const reviewFields = `
fragment reviews on PullRequestReviewConnection {
	nodes { fullDatabaseId state body submittedAt author { __typename login } } ` + more + `
}`

const statusQuery = `query Status($owner: String!, $repo: String!, $number: Int!) {
	repository(owner: $owner, name: $repo) {
		autoMergeAllowed
		pullRequest(number: $number) {
			...pull
			reviewDecision mergeStateStatus isMergeQueueEnabled isInMergeQueue
			autoMergeRequest { enabledAt }
			baseRef { ...protection }
			latestOpinionatedReviews(first: 100, writersOnly: true) { nodes { state } }
			reviews(first: 100) { ...reviews }
			comments { totalCount }
			reviewThreads(last: 100) { nodes { isResolved } }
			statusCheckRollup { commit { oid } state contexts(first: 100) { ...checks } }
			commits(last: 1) { nodes { commit { oid checkSuites(first: 100) { ...suites } } } }
		}
	}
}` + pullFields + protectionFields + reviewFields + checkFields + suiteFields

const reviewsQuery = `query Reviews($owner: String!, $repo: String!, $number: Int!, $after: String) {
	repository(owner: $owner, name: $repo) { pullRequest(number: $number) { reviews(first: 100, after: $after) { ...reviews } } }
}` + reviewFields

type review struct {
	ID          int64 `json:"fullDatabaseId,string"`
	State       string
	Body        string
	SubmittedAt time.Time
	Author      actor
}

// standing is a pull request with all that GitHub says of its chances.
type standing struct {
	pull
	ReviewDecision           string
	MergeStateStatus         string
	IsMergeQueueEnabled      bool
	IsInMergeQueue           bool
	AutoMergeRequest         *struct{}
	BaseRef                  protection
	LatestOpinionatedReviews connection[review]
	Reviews                  connection[review]
	Comments                 struct{ TotalCount int }
	ReviewThreads            connection[thread]
	StatusCheckRollup        *rollup
	Commits                  connection[struct{ Commit commitNode }]

	autoMergeAllowed bool
	ci               ci
}

func (f *Forge) pullQuery(ctx context.Context, document string, number int, after string) (standing, error) {
	var reply struct {
		Repository struct {
			AutoMergeAllowed bool
			PullRequest      standing
		}
	}
	err := f.query(ctx, document, variables{Number: &number, After: after}, &reply)
	reply.Repository.PullRequest.autoMergeAllowed = reply.Repository.AutoMergeAllowed
	return reply.Repository.PullRequest, err
}

// standing costs one request, unless there are more than 100 checks or reviews, or the token cannot read check runs.
func (f *Forge) standing(ctx context.Context, number int) (standing, error) {
	s, firstErr := f.pullQuery(ctx, statusQuery, number, "")
	if firstErr != nil && !errors.Is(firstErr, errNoChecksAPI) {
		return s, firstErr
	}
	var err error
	s.Reviews.Nodes, err = drain(s.Reviews, func(after string) (connection[review], error) {
		next, err := f.pullQuery(ctx, reviewsQuery, number, after)
		return next.Reviews, err
	})
	if err != nil || firstErr != nil && s.State != "OPEN" { // that it was merged or closed must show without its checks
		return s, err
	}
	if head, ok := s.headCommit(); ok {
		s.ci, err = f.ciFrom(ctx, head, firstErr)
	} else {
		s.ci, err = f.ciOf(ctx, s.HeadRefOid)
	}
	return s, err
}

// headCommit returns the first pages of the head's checks, unless the reply has those of another commit.
func (s standing) headCommit() (head commitNode, ok bool) {
	for _, node := range s.Commits.Nodes {
		head = node.Commit
	}
	if s.StatusCheckRollup != nil {
		head.StatusCheckRollup = *s.StatusCheckRollup
	}
	return head, head.Oid == s.HeadRefOid && (s.StatusCheckRollup == nil || s.StatusCheckRollup.Commit.Oid == s.HeadRefOid)
}

// Status implements forge.Forge.
func (f *Forge) Status(ctx context.Context, number int) (forge.Status, error) {
	s, err := f.standing(ctx, number)
	if err != nil {
		return forge.Status{}, err
	}
	return s.status(), nil
}

func (s standing) status() forge.Status {
	needs := s.BaseRef.requirements()
	absent := forge.CheckPending
	if s.ci.partial && s.mergeableNow() { // so a required check that the token cannot see has passed
		absent = forge.CheckPassed
	}
	status := forge.Status{
		Pull:          s.pull.pull(),
		Checks:        s.ci.checks(needs.checks, absent),
		Reviews:       submitted(s.Reviews.Nodes),
		HasComments:   s.Comments.TotalCount > 0,
		AwaitsReview:  s.awaitsReview(needs.approvals),
		KeepHead:      needs.approvals > 0 && (needs.freshApprovals || needs.partlyHidden) && !needs.upToDate && s.MergeStateStatus != "BEHIND",
		NeedsUpToDate: needs.upToDate || s.MergeStateStatus == "BEHIND",
		Scheduled:     s.State == "OPEN" && (s.IsInMergeQueue || s.AutoMergeRequest != nil),
	}
	status.Blocked = s.blocked(needs, status)
	switch {
	case s.IsMergeQueueEnabled:
		status.Schedule = forge.MergeQueue
	case s.autoMergeAllowed && len(needs.checks) > 0: // with no check to wait for, GitHub refuses it
		status.Schedule = forge.AutoMerge
	}
	return status
}

// mergeableNow lists the states that gh takes for mergeable.
func (s standing) mergeableNow() bool {
	return slices.Contains([]string{"CLEAN", "HAS_HOOKS", "UNSTABLE"}, s.MergeStateStatus)
}

// blocked names a rule that waits for a person. BLOCKED does not say which rule it means, and BEHIND can hide it, so
// the threads are read. A check that has not ended may be what a rule waits for, required by name or not.
func (s standing) blocked(needs requirements, status forge.Status) string {
	if needs.resolvedThreads && slices.ContainsFunc(s.ReviewThreads.Nodes, func(t thread) bool { return !t.IsResolved }) {
		return "All comments must be resolved, and slotkit does not bypass rules: see " + s.URL
	}
	byACheck := slices.ContainsFunc(status.Checks, func(c forge.Check) bool {
		return c.State == forge.CheckPending || c.Required && c.State == forge.CheckFailed
	})
	if s.MergeStateStatus != "BLOCKED" || s.IsMergeQueueEnabled || status.AwaitsReview || byACheck {
		return ""
	}
	return s.blockedByARule()
}

func (s standing) blockedByARule() string {
	return fmt.Sprintf("a rule of %s blocks the merge, and slotkit does not bypass rules: see %s", s.BaseRefName, s.URL)
}

// awaitsReview counts the approvals itself where there is no decision: GitHub may give none for a ruleset.
func (s standing) awaitsReview(approvals int) bool {
	if s.ReviewDecision == "REVIEW_REQUIRED" || s.ReviewDecision == "APPROVED" {
		return s.ReviewDecision == "REVIEW_REQUIRED"
	}
	for _, r := range s.LatestOpinionatedReviews.Nodes {
		if r.State == "APPROVED" {
			approvals--
		}
	}
	return approvals > 0
}

func submitted(all []review) (reviews []forge.Review) {
	verdicts := map[string]forge.Verdict{"APPROVED": forge.Approved, "CHANGES_REQUESTED": forge.ChangesRequested, "COMMENTED": forge.Commented}
	// GitHub lists reviews as they were begun.
	for _, r := range slices.SortedStableFunc(slices.Values(all), func(a, b review) int { return a.SubmittedAt.Compare(b.SubmittedAt) }) {
		if verdict, ok := verdicts[r.State]; ok {
			reviews = append(reviews, forge.Review{ID: r.ID, Author: r.Author.login(), Verdict: verdict, Body: text.LF(r.Body), Submitted: r.SubmittedAt})
		}
	}
	return reviews
}
