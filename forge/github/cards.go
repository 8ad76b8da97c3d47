package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/issuetext"
	"github.com/slotkit/slotkit/internal/text"
)

const newestFirst = "state=all&sort=created&direction=desc"

type user struct{ Login string }

type label struct {
	Name string `json:"name"`
}

func names(labels []label) (all []string) {
	for _, l := range labels {
		all = append(all, l.Name)
	}
	return all
}

type issue struct {
	ID           int64
	Number       int
	Title        string
	Body         string
	State        string
	User         user
	Assignees    []user
	Labels       []label
	URL          string    `json:"html_url"`
	Repository   string    `json:"repository_url"`
	Created      time.Time `json:"created_at"`
	Pull         *struct{} `json:"pull_request"`
	Dependencies struct {  // absent where the server has no dependencies
		Open int `json:"blocked_by"`
		All  int `json:"total_blocked_by"`
	} `json:"issue_dependencies_summary"`
	SubIssues struct { // likewise
		Total     int
		Completed int
	} `json:"sub_issues_summary"`
}

func (i issue) card() forge.Card {
	var assignees []string
	for _, assignee := range i.Assignees {
		assignees = append(assignees, assignee.Login)
	}
	return forge.Card{Number: i.Number, Title: i.Title, Body: text.LF(i.Body), Labels: names(i.Labels), Closed: i.State == "closed",
		Author: i.User.Login, URL: i.URL, Created: i.Created, Assignees: assignees, OpenSubIssues: i.SubIssues.Total - i.SubIssues.Completed}
}

func issuePath(number int) string { return fmt.Sprintf("/issues/%d", number) }

// Cards implements forge.Forge.
func (f *Forge) Cards(ctx context.Context, q forge.Query) ([]forge.Card, error) {
	query := url.Values{"state": {"open"}, "sort": {"created"}, "direction": {"asc"}}
	if q.Closed {
		query.Set("state", "all")
	}
	if q.Label != "" && !strings.Contains(q.Label, ",") { // GitHub would read a comma as two labels
		query.Set("labels", q.Label)
	}
	var cards []forge.Card
	for i, err := range each[issue](ctx, f, "/issues", query.Encode()) {
		if err != nil {
			return nil, f.inIssues(err)
		}
		if card := i.card(); i.Pull == nil && (q.Label == "" || card.HasLabel(q.Label)) {
			card.OpenLinks = i.Dependencies.Open > 0
			card.Partial = card.OpenLinks
			cards = append(cards, card)
		}
	}
	slices.SortStableFunc(cards, func(a, b forge.Card) int { return a.Number - b.Number })
	// An issue that is reopened meanwhile pushes another onto a second page.
	return slices.CompactFunc(cards, func(a, b forge.Card) bool { return a.Number == b.Number }), nil
}

func (f *Forge) issue(ctx context.Context, number int) (issue, error) {
	i, err := get[issue](ctx, f, issuePath(number))
	if err != nil {
		return i, f.aboutItem(ctx, number, err)
	}
	transferred, err := f.wasTransferred(ctx, number, i)
	if err == nil && (transferred || i.Pull != nil) {
		err = notFound(number)
	}
	return i, err
}

func (f *Forge) blockers(ctx context.Context, i issue) ([]issue, error) {
	if i.Dependencies.All == 0 {
		return nil, nil
	}
	return list[issue](ctx, f, issuePath(i.Number)+"/dependencies/blocked_by", "")
}

// Card implements forge.Forge.
func (f *Forge) Card(ctx context.Context, number int) (forge.Card, error) {
	i, err := f.issue(ctx, number)
	if err != nil {
		return forge.Card{}, err
	}
	blockers, err := f.blockers(ctx, i)
	if err != nil {
		return forge.Card{}, err
	}
	card := i.card()
	for _, b := range blockers {
		if b.Repository == i.Repository {
			card.Links = append(card.Links, b.Number)
		} else if b.State != "closed" {
			_, name, _ := strings.Cut(b.Repository, "/repos/")
			card.Foreign = append(card.Foreign, fmt.Sprintf("%s#%d", name, b.Number))
		}
	}
	slices.Sort(card.Links)
	return card, nil
}

// AddCard implements forge.Forge. GitHub creates the labels that are missing.
func (f *Forge) AddCard(ctx context.Context, c forge.NewCard) (forge.Card, error) {
	before, err := f.newestIssues(ctx)
	if err != nil {
		return forge.Card{}, err
	}
	body := forge.WithBlockers(c.Body, c.BlockedBy, nil)
	made, err := create(ctx, f, "/issues", struct {
		Title  string   `json:"title"`
		Body   string   `json:"body"`
		Labels []string `json:"labels,omitempty"`
	}{c.Title, body, c.Labels}, func() (issue, error) {
		for i, err := range each[issue](ctx, f, "/issues", newestFirst) {
			if err == nil && len(before) > 0 && i.Number <= before[0].Number {
				break
			}
			if err != nil || i.Pull == nil && sameText(i.Title, c.Title) && sameText(i.Body, body) {
				return i, err
			}
		}
		return issue{}, forge.ErrNotFound
	})
	if err != nil {
		return forge.Card{}, err
	}
	if len(c.Labels) > 0 && len(made.Labels) == 0 {
		return made.card(), fmt.Errorf("GitHub filed #%d but dropped its labels, as it does without write access: "+
			"ask a maintainer to run `%s card ready %[1]d`", made.Number, invoked.Name())
	}
	return made.card(), nil
}

func sameText(a, b string) bool {
	return strings.TrimSpace(text.LF(a)) == strings.TrimSpace(text.LF(b))
}

// EditCard implements forge.Forge. Labels are added last, so that a card is never ready before it is blocked.
func (f *Forge) EditCard(ctx context.Context, number int, e forge.Edit) error {
	i, err := f.issue(ctx, number)
	if err != nil {
		return err
	}
	if change := changeFor(i, e); change != (issueChange{}) {
		if err := f.set(ctx, http.MethodPatch, issuePath(number), change); err != nil {
			return err
		}
	}
	var remove []string
	for _, l := range i.Labels {
		if (forge.Card{Labels: e.RemoveLabels}).HasLabel(l.Name) {
			remove = append(remove, "/labels/"+url.PathEscape(l.Name))
		}
	}
	if len(e.Unblock) > 0 {
		blockers, err := f.blockers(ctx, i)
		if err != nil {
			return err
		}
		for _, b := range blockers {
			if b.Repository == i.Repository && slices.Contains(e.Unblock, b.Number) {
				remove = append(remove, fmt.Sprintf("/dependencies/blocked_by/%d", b.ID))
			}
		}
	}
	for _, path := range remove {
		if err := f.remove(ctx, issuePath(number)+path); err != nil {
			return err
		}
	}
	return f.addLabels(ctx, number, e.AddLabels)
}

// remove deletes what may be gone already, as it is for a retry.
func (f *Forge) remove(ctx context.Context, path string) error {
	if err := f.set(ctx, http.MethodDelete, path, nil); !refusedWith(err, http.StatusNotFound) {
		return err
	}
	return nil
}

type issueChange struct {
	Title *string `json:"title,omitempty"`
	Body  *string `json:"body,omitempty"`
	State string  `json:"state,omitempty"`
}

func changeFor(i issue, e forge.Edit) issueChange {
	change := issueChange{Title: e.Title, Body: e.Body}
	body := i.Body
	if e.Body != nil {
		body = *e.Body
	}
	written := issuetext.Body{Text: body, URL: i.URL, Number: i.Number}
	if edited := written.Edit(e.Block, e.Unblock); edited != body {
		change.Body = &edited
	}
	if e.Closed != nil {
		change.State = "open"
		if *e.Closed {
			change.State = "closed"
		}
	}
	return change
}
