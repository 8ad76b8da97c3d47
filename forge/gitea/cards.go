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
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/issuetext"
)

func toCard(i *sdk.Issue) forge.Card {
	var assignees []string
	for _, user := range i.Assignees {
		assignees = append(assignees, user.UserName)
	}
	return forge.Card{Number: int(i.Index), Title: i.Title, Body: i.Body, Labels: labelNames(i.Labels), Closed: i.State == sdk.StateClosed,
		Author: author(i.Poster, i.OriginalAuthor), URL: i.HTMLURL, Created: i.Created, Assignees: assignees}
}

// issues lists issues, newest first, down to the number after at least.
func (f *Forge) issues(ctx context.Context, filter sdk.ListIssueOption, after int64) ([]*sdk.Issue, error) {
	filter.Type = sdk.IssueTypeIssue
	return list[*sdk.Issue, int64]{
		page: func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
			filter.ListOptions = page
			return f.api(ctx).ListRepoIssues(f.owner, f.repo, filter)
		},
		key:  func(i *sdk.Issue) int64 { return i.Index },
		past: func(i *sdk.Issue) bool { return i.Index <= after },
	}.all(f)
}

// Cards lists cards by rising number, at one request a page. The list says nothing of dependencies, so every card is
// Partial.
func (f *Forge) Cards(ctx context.Context, q forge.Query) ([]forge.Card, error) {
	filter := sdk.ListIssueOption{State: sdk.StateOpen}
	if q.Closed {
		filter.State = sdk.StateAll
	}
	if q.Label != "" && !strings.Contains(q.Label, ",") { // a comma separates names
		filter.Labels = []string{q.Label}
	}
	issues, err := f.issues(ctx, filter, 0)
	var cards []forge.Card
	for _, issue := range issues {
		// Gitea drops the filter for a name that is unknown, in another case, or the organisation's.
		if card := toCard(issue); issue.PullRequest == nil && (q.Label == "" || card.HasLabel(q.Label)) {
			card.Partial = true
			cards = append(cards, card)
		}
	}
	slices.SortFunc(cards, func(a, b forge.Card) int { return a.Number - b.Number })
	return cards, f.inRepository("issues", err)
}

func (f *Forge) issue(ctx context.Context, number int) (*sdk.Issue, error) {
	issue, resp, err := f.api(ctx).GetIssue(f.owner, f.repo, int64(number))
	if err == nil && issue.PullRequest != nil {
		return nil, fmt.Errorf("#%d is a pull request; %w", number, notFound("card", number))
	}
	return issue, f.confirmIssueGone(ctx, f.checkItem("card", number, resp, err))
}

// Card reads one card, with its dependencies.
func (f *Forge) Card(ctx context.Context, number int) (forge.Card, error) {
	issue, err := f.issue(ctx, number)
	if err != nil {
		return forge.Card{}, err
	}
	card := toCard(issue)
	card.Links, card.Foreign, err = f.dependencies(ctx, issue)
	return card, err
}

// AddCard files a card, with its labels and blockers in the one request.
func (f *Forge) AddCard(ctx context.Context, c forge.NewCard) (forge.Card, error) {
	title, body := strings.TrimSpace(c.Title), forge.WithBlockers(c.Body, c.BlockedBy, nil)
	if err := checkText(title, body); err != nil {
		return forge.Card{}, err
	}
	labels, err := f.labelIDs(ctx, c.Labels)
	if err != nil {
		return forge.Card{}, err
	}
	// An older card may have the same text, so only a higher number than this can be the result of a lost reply.
	newest, resp, err := f.api(ctx).ListRepoIssues(f.owner, f.repo,
		sdk.ListIssueOption{ListOptions: sdk.ListOptions{PageSize: 1}, State: sdk.StateAll, Type: sdk.IssueTypeIssue})
	if err := f.check(resp, err); err != nil {
		return forge.Card{}, err
	}
	var before int64
	if len(newest) > 0 {
		before = newest[0].Index
	}
	issue, err := transport.Once(ctx, f.transport, func() (*sdk.Issue, error) {
		issue, resp, err := f.api(ctx).CreateIssue(f.owner, f.repo, sdk.CreateIssueOption{Title: title, Body: body, Labels: labels})
		return issue, f.check(resp, err)
	}, func() (*sdk.Issue, error) { return f.findFiled(ctx, before, title, body) })
	if err != nil {
		return forge.Card{}, err
	}
	if len(labels) > 0 && len(issue.Labels) == 0 {
		return toCard(issue), fmt.Errorf("card #%d was filed, but Gitea dropped its labels, as it does for an account without write access: "+
			"ask a maintainer to run `%s card ready %[1]d`", issue.Index, invoked.Name())
	}
	return toCard(issue), nil
}

func (f *Forge) findFiled(ctx context.Context, after int64, title, body string) (*sdk.Issue, error) {
	self, err := f.login(ctx)
	if err != nil {
		return nil, err
	}
	issues, err := f.issues(ctx, sdk.ListIssueOption{State: sdk.StateAll}, after)
	for _, i := range issues {
		if i.Index > after && i.Title == title && i.Body == body && toCard(i).Author == self {
			return i, nil
		}
	}
	return nil, cmp.Or(err, forge.ErrNotFound)
}

// EditCard changes a card. That takes several requests, so labels go first and come last: the card never looks ready
// with half of an edit.
func (f *Forge) EditCard(ctx context.Context, number int, e forge.Edit) error {
	issue, err := f.issue(ctx, number)
	if err != nil {
		return err
	}
	change, changed := patch(issue, e)
	if err := checkText(change.Title, *cmp.Or(change.Body, new(""))); err != nil {
		return err
	}
	api, remove := f.api(transport.Repeatable(ctx)), forge.Card{Labels: e.RemoveLabels}
	var kept forge.Card
	for _, label := range issue.Labels {
		if !remove.HasLabel(label.Name) {
			kept.Labels = append(kept.Labels, label.Name)
		} else if err := f.check(api.DeleteIssueLabel(f.owner, f.repo, issue.Index, label.ID)); err != nil {
			return err
		}
	}
	if err := f.unlink(ctx, issue, e.Unblock); err != nil {
		return err
	}
	if changed {
		_, resp, err := api.EditIssue(f.owner, f.repo, issue.Index, change)
		if err = f.check(resp, err); statusOf(err) == http.StatusPreconditionFailed {
			return fmt.Errorf("card #%d cannot be closed while it depends on an open issue: close that first, or remove the dependency at %s", number,
				issue.HTMLURL)
		} else if err != nil {
			return err
		}
	}
	ids, err := f.labelIDs(ctx, slices.DeleteFunc(slices.Clone(e.AddLabels), kept.HasLabel))
	if len(ids) == 0 {
		return err
	}
	_, resp, err := api.AddIssueLabels(f.owner, f.repo, issue.Index, sdk.IssueLabelsOption{Labels: ids})
	return f.check(resp, err)
}

// patch returns what e changes of an issue's text and state.
func patch(issue *sdk.Issue, e forge.Edit) (change sdk.EditIssueOption, changed bool) {
	if e.Title != nil && *e.Title != issue.Title {
		change.Title = *e.Title
	}
	written := issuetext.Body{Text: *cmp.Or(e.Body, &issue.Body), URL: issue.HTMLURL, Number: int(issue.Index)}
	if body := written.Edit(e.Block, e.Unblock); body != issue.Body {
		change.Body = &body
	}
	if e.Closed != nil && *e.Closed != (issue.State == sdk.StateClosed) {
		change.State = new(sdk.StateOpen)
		if *e.Closed {
			*change.State = sdk.StateClosed
		}
	}
	return change, change.Title != "" || change.Body != nil || change.State != nil
}
