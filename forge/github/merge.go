package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/transport"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
)

const scheduledQuery = `query Scheduled($owner: String!, $repo: String!, $number: Int!) {
	repository(owner: $owner, name: $repo) { pullRequest(number: $number) { id state isInMergeQueue autoMergeRequest { enabledAt } } }
}`

const (
	enqueueMutation = `mutation Enqueue($id: ID!, $head: GitObjectID!) {
	enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}`
	dequeueMutation = `mutation Dequeue($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }`
	enableMutation  = `mutation EnableAutoMerge($id: ID!, $head: GitObjectID!, $method: PullRequestMergeMethod!, $title: String, $body: String) {
	enablePullRequestAutoMerge(input: {pullRequestId: $id, expectedHeadOid: $head, mergeMethod: $method, commitHeadline: $title, commitBody: $body}) {
		clientMutationId
	}
}`
	disableMutation = `mutation DisableAutoMerge($id: ID!) { disablePullRequestAutoMerge(input: {pullRequestId: $id}) { clientMutationId } }`
)

func later(format string, args ...any) error {
	return &forge.Refusal{Reason: fmt.Sprintf(format, args...)}
}

func needsPerson(format string, args ...any) error {
	return &forge.Refusal{NeedsPerson: true, Reason: fmt.Sprintf(format, args...)}
}

// unfit returns why m can be neither merged nor scheduled, or nil.
func (s standing) unfit(m forge.Merge) error {
	switch {
	case s.State != "OPEN":
		return needsPerson("the pull request is closed")
	case m.Base != "" && s.BaseRefName != m.Base:
		return needsPerson("the pull request now targets %s, not %s", s.BaseRefName, m.Base)
	case s.HeadRefOid != m.Head:
		return later("the pull request's head is %s, not %s", git.Short(s.HeadRefOid), git.Short(m.Head))
	case s.IsDraft:
		return needsPerson("the pull request is a draft")
	}
	return nil
}

// unmet returns what the base's protection still asks for, or nil. GitHub would let an administrator's token past it.
func (s standing) unmet() error {
	status := s.status()
	for _, check := range status.Checks {
		if check.State != forge.CheckPassed && check.Required {
			return later("the required check %q has not passed", check.Name)
		}
	}
	if status.AwaitsReview {
		return needsPerson("%s requires an approving review", s.BaseRefName)
	}
	if status.Blocked != "" {
		return needsPerson("%s", status.Blocked)
	}
	return nil
}

// unmergeable returns why the pull request may not be merged directly, or nil. Only GitHub's own yes will do, since a
// token that may bypass the rules does so without asking.
func (s standing) unmergeable() error {
	switch unmet := s.unmet(); {
	case s.IsMergeQueueEnabled:
		return needsPerson("changes to %s must go through its merge queue", s.BaseRefName)
	case unmet != nil:
		return unmet
	case s.MergeStateStatus == "BEHIND":
		return &forge.Refusal{Reason: "the branch is behind " + s.BaseRefName, Behind: true}
	case s.MergeStateStatus == "BLOCKED":
		return needsPerson("%s", s.blockedByARule())
	case s.MergeStateStatus == "DIRTY":
		return later("GitHub finds a conflict with %s", s.BaseRefName)
	case !s.mergeableNow():
		return later("GitHub has not yet worked out whether it can be merged")
	}
	return nil
}

// Merge implements forge.Forge.
func (f *Forge) Merge(ctx context.Context, m forge.Merge) error {
	s, err := f.standing(ctx, m.Number)
	if err != nil || s.State == "MERGED" {
		return err
	}
	if err := cmp.Or(s.unfit(m), s.unmergeable()); err != nil {
		return err
	}
	err = f.set(ctx, http.MethodPut, fmt.Sprintf("/pulls/%d/merge", m.Number), struct {
		Head    string `json:"sha"`
		Method  string `json:"merge_method,omitempty"`
		Subject string `json:"commit_title,omitempty"`
		Body    string `json:"commit_message,omitempty"`
	}{m.Head, m.Method, m.Subject, m.Body})
	return f.outcome(ctx, m.Number, err, func(s forge.Status) bool { return s.State == forge.PullMerged })
}

// Schedule implements forge.Scheduler. GitHub refuses auto-merge for what it could merge now, so that is merged if all
// its checks have passed. Auto-merge stays on when someone with write access pushes.
func (f *Forge) Schedule(ctx context.Context, m forge.Merge) error {
	s, err := f.standing(ctx, m.Number)
	if err != nil || s.State == "MERGED" {
		return err
	}
	status := s.status()
	if err := s.unfit(m); err != nil || status.Scheduled {
		return err
	}
	if s.IsMergeQueueEnabled {
		if err := s.unmet(); err != nil {
			return err
		}
		err = f.graphQL(transport.Repeatable(ctx), enqueueMutation, variables{ID: s.ID, Head: m.Head}, nil)
	} else {
		request := variables{ID: s.ID, Head: m.Head, Method: strings.ToUpper(cmp.Or(m.Method, "merge")), Title: m.Subject}
		if m.Body != "" {
			request.Body = &m.Body
		}
		err = f.graphQL(transport.Repeatable(ctx), enableMutation, request, nil)
		green := !slices.ContainsFunc(status.Checks, func(c forge.Check) bool { return c.State != forge.CheckPassed })
		if green && mentions(err, "clean status", "unstable status", "has_hooks status") {
			return f.Merge(ctx, m)
		}
	}
	return f.outcome(ctx, m.Number, err, func(s forge.Status) bool { return s.Scheduled || s.State == forge.PullMerged })
}

// Unschedule implements forge.Scheduler. It also undoes what another account scheduled. When nothing is scheduled, it
// costs one small query.
func (f *Forge) Unschedule(ctx context.Context, number int) error {
	s, err := f.pullQuery(ctx, scheduledQuery, number, "")
	if err != nil || !s.status().Scheduled {
		return err
	}
	if s.AutoMergeRequest != nil { // first, or it would put the pull request back in the queue
		err = f.graphQL(transport.Repeatable(ctx), disableMutation, variables{ID: s.ID}, nil)
	}
	if s.IsInMergeQueue {
		err = errors.Join(err, f.graphQL(transport.Repeatable(ctx), dequeueMutation, variables{ID: s.ID}, nil))
	}
	return f.outcome(ctx, number, err, func(s forge.Status) bool { return !s.Scheduled })
}

// outcome judges the result of a write. A refusal may answer a retry whose first try went through, so it looks.
func (f *Forge) outcome(ctx context.Context, number int, err error, done func(forge.Status) bool) error {
	r, ok := errors.AsType[*refused](err)
	if !ok {
		return err
	}
	if status, err := f.Status(ctx, number); err != nil || done(status) {
		return err
	}
	// GitHub has one status, 405, for nearly every cause, so the words decide.
	passes := r.status == http.StatusConflict || mentions(r, "was modified", "status check", "not mergeable", "in progress", "out of date",
		"conflict", "expected head", "mergeability", "clean status", "unstable status", "try again")
	refusal := &forge.Refusal{NeedsPerson: !passes, Reason: r.message, NotRebasable: mentions(r, "can't be rebased")}
	refusal.Behind = mentions(r, "out of date")
	if mentions(r, "merges are not allowed", "merge commits are not allowed", "merging is not allowed") {
		refusal.Reason += " (`" + invoked.Name() + " doctor` names a land.method that is)"
	}
	return refusal
}

func mentions(err error, phrases ...string) bool {
	r, ok := errors.AsType[*refused](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(r.message), phrase) })
}
