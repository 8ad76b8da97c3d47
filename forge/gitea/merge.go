package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/transport"
	"github.com/slotkit/slotkit/internal/git"
)

// Merge merges exactly m.Head, now.
func (f *Forge) Merge(ctx context.Context, m forge.Merge) error {
	if m.Head == "" { // Gitea would merge whatever the head is
		return errors.New("a merge needs the head that was checked")
	}
	switch p, err := f.pull(ctx, m.Number); {
	case err != nil, p.State == forge.PullMerged:
		return err
	case p.State == forge.PullClosed:
		return &forge.Refusal{NeedsPerson: true, Reason: "the pull request is closed"}
	case m.Base != "" && p.Base != m.Base:
		return &forge.Refusal{NeedsPerson: true, Reason: fmt.Sprintf("the pull request now targets %s, not %s", p.Base, m.Base)}
	case p.Head != m.Head:
		return &forge.Refusal{Reason: fmt.Sprintf("%s has moved since %s was checked", p.Branch, git.Short(m.Head))}
	}
	merged := func() (done struct{}, err error) {
		p, err := f.pull(ctx, m.Number)
		if p.State != forge.PullMerged {
			err = cmp.Or(err, forge.ErrNotFound)
		}
		return done, err
	}
	// The SDK drops Gitea's reason for a refusal.
	_, err := transport.Once(ctx, f.transport, func() (done struct{}, err error) {
		option := sdk.MergePullRequestOption{Style: sdk.MergeStyle(m.Method), HeadCommitId: m.Head, Title: m.Subject, Message: m.Body}
		return done, f.check(f.raw(ctx, http.MethodPost, fmt.Sprintf("/pulls/%d/merge", m.Number), option, nil))
	}, merged)
	declined, ok := errors.AsType[*apiError](err)
	if !ok {
		return err
	}
	if _, err := merged(); err == nil { // by someone else, or by a try whose reply was lost
		return nil
	}
	return refusal(declined)
}

// Unschedule cancels a pull request's auto-merge. It is no error when nothing is scheduled. Gitea answers alike for a
// pull request that does not exist, so that is no error either.
func (f *Forge) Unschedule(ctx context.Context, number int) error {
	err := f.check(f.raw(transport.Repeatable(ctx), http.MethodDelete, fmt.Sprintf("/pulls/%d/merge", number), nil, nil))
	switch statusOf(err) {
	case http.StatusNotFound:
		return nil
	case http.StatusForbidden:
		return &forge.Refusal{NeedsPerson: true, Reason: fmt.Sprintf("this account may not cancel the auto-merge of pull request #%d: "+
			"cancel it at %s/pulls/%[1]d as whoever scheduled it, or as an administrator (%[3]v)", number, f.Info().URL, err)}
	}
	return err
}

// refusal tells by Gitea's words whether waiting can help, since most refusals share the status 405.
func refusal(e *apiError) *forge.Refusal {
	said := strings.ToLower(e.message)
	transientWords := []string{"try again later", "status check", "behind the base", "out of date"}
	transient := slices.ContainsFunc(transientWords, func(words string) bool { return strings.Contains(said, words) })
	// A 409 is a conflict with a base that has moved, unless a hook on the server rejected the result.
	conflict := e.status == http.StatusConflict && !strings.Contains(said, "pushrejected")
	return &forge.Refusal{NeedsPerson: !transient && !conflict, Reason: e.message, Behind: strings.Contains(said, "behind the base")}
}
