package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/internal/transport"
)

var errNoComment = fmt.Errorf("comment: %w", forge.ErrNotFound)

func (f *Forge) comments(ctx context.Context, number int) ([]*sdk.Comment, error) {
	comments, err := list[*sdk.Comment, int64]{
		page: func(page sdk.ListOptions) ([]*sdk.Comment, *sdk.Response, error) {
			return f.api(ctx).ListIssueComments(f.owner, f.repo, int64(number), sdk.ListIssueCommentOptions{ListOptions: page})
		},
		key: func(c *sdk.Comment) int64 { return c.ID },
	}.all(f)
	if err != nil { // for a missing issue Gitea answers 500 here
		_, resp, lookup := f.api(ctx).GetIssue(f.owner, f.repo, int64(number))
		lookup = f.checkItem("card or pull request", number, resp, lookup)
		if errors.Is(lookup, forge.ErrNotFound) {
			return nil, f.confirmIssueGone(ctx, lookup)
		}
	}
	slices.SortFunc(comments, func(a, b *sdk.Comment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, err
}

// Comments lists the comments on a card or pull request, oldest first.
func (f *Forge) Comments(ctx context.Context, number int) (out []forge.Comment, err error) {
	comments, err := f.comments(ctx, number)
	for _, c := range comments {
		out = append(out, forge.Comment{Author: author(c.Poster, c.OriginalAuthor), Body: c.Body, Created: c.Created})
	}
	return out, err
}

// PutComment rewrites this account's comment that starts with marker, or adds it.
func (f *Forge) PutComment(ctx context.Context, number int, marker, body string) error {
	self, err := f.login(ctx)
	if err != nil {
		return err
	}
	find := func() (*sdk.Comment, error) {
		comments, err := f.comments(ctx, number)
		for _, c := range comments {
			if author(c.Poster, c.OriginalAuthor) == self && strings.HasPrefix(c.Body, marker) {
				return c, nil
			}
		}
		return nil, cmp.Or(err, errNoComment)
	}
	own, err := find()
	switch {
	case errors.Is(err, errNoComment):
		_, err = transport.Once(ctx, f.transport, func() (*sdk.Comment, error) {
			comment, resp, err := f.api(ctx).CreateIssueComment(f.owner, f.repo, int64(number), sdk.CreateIssueCommentOption{Body: body})
			return comment, f.check(resp, err)
		}, find)
	case err == nil && own.Body != body:
		_, resp, err := f.api(transport.Repeatable(ctx)).EditIssueComment(f.owner, f.repo, own.ID, sdk.EditIssueCommentOption{Body: body})
		return f.check(resp, err)
	}
	return err
}
