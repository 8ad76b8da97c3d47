// Package pr takes a card's commits to the base: it opens the pull request, follows its checks and lands it.
package pr

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/proof"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/pr/note"
)

// maxTitle is Gitea's limit, in characters. GitHub's is one more.
const maxTitle = 255

// Request is a pull request to open, or to push to.
type Request struct {
	Lease   card.Lease // without a Token, the card is claimed for a person once all else is in order
	Title   string     // default: the card's
	Summary string
	Note    string
	// Rewrite replaces the body of a pull request that is open, and its title if one is given.
	Rewrite bool
	DryRun  bool // check everything and write nothing
	// Prover runs the tests without the change, for plan.prove. Without one, only an earlier run counts.
	Prover *proof.Prover
}

// Opened is the pull request that a Request led to.
type Opened struct {
	Card    int      `json:"card"`
	Number  int      `json:"number"` // 0 in a dry run
	URL     string   `json:"url"`
	Created bool     `json:"created"` // false when it was open already, and only pushed to
	Branch  string   `json:"branch"`
	Head    string   `json:"head"`
	Title   string   `json:"title"`
	Body    string   `json:"body"`
	Labels  []string `json:"labels"`
	// Warnings name the reviewers who could not be requested.
	Warnings []string `json:"warnings,omitempty"`
}

// Open pushes the worktree's HEAD to the card's branch, and opens its pull request unless it has one.
func Open(ctx context.Context, q *card.Queue, r Request) (Opened, error) {
	e, err := gather(ctx, q, r.Lease.Card)
	if err != nil {
		return Opened{}, err
	}
	if r.Lease.Token != "" {
		if err := r.Lease.Check(e.claim); err != nil {
			return Opened{}, err
		}
	}
	pull, err := existing(ctx, q, e, r.DryRun)
	if err != nil {
		return Opened{}, err
	}
	if err := e.prove(ctx, q, r.Prover); err != nil {
		return Opened{}, err
	}
	isNew := pull.Number == 0
	drafted, err := e.draftIfNeeded(ctx, q, r, pull)
	if err != nil {
		return Opened{}, err
	}
	switch {
	case r.DryRun:
		pull = drafted
	case isNew:
		pull, err = publish(ctx, q, r.Lease, e.head, drafted)
	default:
		pull, err = e.update(ctx, q, r, pull, drafted)
	}
	opened := Opened{Card: r.Lease.Card, Number: pull.Number, URL: pull.URL, Created: isNew, Branch: pull.Branch, Head: e.head,
		Title: pull.Title, Body: pull.Body, Labels: append([]string{}, pull.Labels...)}
	if err == nil && !r.DryRun && e.claim.PR != pull.Number { // also when the run that opened it was cut short
		opened.Warnings = requestReviews(ctx, q, pull.Number, q.Config.PR.Reviewers)
	}
	return opened, err
}

// draftIfNeeded returns the pull request as the request would leave it, unless a step is missing.
func (e *evidence) draftIfNeeded(ctx context.Context, q *card.Queue, r Request, open forge.Pull) (forge.Pull, error) {
	if open.Number != 0 && !r.Rewrite {
		return open, e.refusal("a pull request")
	}
	given, err := note.FromFlag(r.Note)
	e.lacks("note", err)
	if err := e.refusal("a pull request"); err != nil {
		return open, err
	}
	r.Title = cmp.Or(strings.TrimSpace(r.Title), open.Title)
	drafted, err := draft(ctx, q, e, r, given)
	if open.Number == 0 {
		return drafted, err
	}
	open.Title = drafted.Title
	open.Body = drafted.Body
	return open, err
}

// update pushes to an open pull request, and brings its text up to date.
func (e *evidence) update(ctx context.Context, q *card.Queue, r Request, pull, drafted forge.Pull) (forge.Pull, error) {
	pull, err := publish(ctx, q, r.Lease, e.head, pull)
	switch {
	case err != nil:
	case r.Rewrite:
		pull, err = rewrite(ctx, q, pull, drafted)
	default:
		pull.Body, err = e.refresh(ctx, q, pull)
	}
	return pull, err
}

// existing returns the card's open pull request, or one with the number 0. It refuses a card whose work has ended.
func existing(ctx context.Context, q *card.Queue, e *evidence, dryRun bool) (forge.Pull, error) {
	if e.card.Closed || e.claim.PR != 0 {
		why, status, err := whyClosed(ctx, q, e, dryRun)
		if why != "" && err == nil {
			err = exit.Describe(card.ErrClaimLost, "card #%d needs no more work: %s. Your commits stay on the local branch", e.claim.Card, why)
		}
		return status.Pull, err
	}
	if e.claim.Head == "" {
		return forge.Pull{}, nil
	}
	pull, err := q.Forge.FindPull(ctx, e.claim.Branch)
	if errors.Is(err, forge.ErrNotFound) {
		return forge.Pull{}, nil
	}
	return pull, err
}

// whyClosed says what has ended the card's work, or "". Unless in a dry run, it also archives or parks the card.
func whyClosed(ctx context.Context, q *card.Queue, e *evidence, dryRun bool) (why string, status forge.Status, err error) {
	if !dryRun {
		return q.FinishIfClosed(ctx, e.claim)
	}
	return q.ReadEnding(ctx, e.card, e.claim)
}

func draft(ctx context.Context, q *card.Queue, e *evidence, r Request, given note.Note) (p forge.Pull, err error) {
	quoted, err := q.Quote(ctx, card.Entry{Card: e.card, Claim: e.claim})
	if err != nil {
		return p, err
	}
	// A squash commit's subject is the title, and could close another card.
	p.Title = markdown.Defuse(cmp.Or(text.Line(strings.Join(strings.Fields(r.Title), " ")), quoted.Title))
	if len([]rune(p.Title)) > maxTitle {
		return p, exit.Usagef("the title has more than %d characters: give a shorter --title", maxTitle)
	}
	if p.Base, err = q.Base(ctx); err != nil {
		return p, err
	}
	reverts, err := revertedByHand(ctx, q.Repo, e.base, e.head)
	if err != nil {
		return p, err
	}
	p.Branch = e.claim.Branch
	p.Labels = areaLabels(e.card.Labels)
	p.Body, err = render(q, fields{
		Card:      e.claim.Card,
		Title:     markdown.Escape(p.Title),
		Branch:    p.Branch,
		Summary:   summaryOf(e.claim, reverts, r.Summary),
		Gate:      gateTable(e.gate),
		Rules:     e.ruleTable(),
		Checks:    e.checks(q),
		Changelog: strings.TrimSpace(given.Markdown()),
	}, given)
	return p, err
}

func areaLabels(labels []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return !strings.HasPrefix(strings.ToLower(label), "area:") })
}

// summaryOf returns the holder's words for a body, after what the card or else its commits revert.
func summaryOf(c card.Claim, reverts, words string) string {
	if c.Reverts.Card != 0 {
		reverts = revertLines(c.Reverts) + "\n\n"
	}
	return strings.TrimSpace(reverts + withoutMarks(note.Inert(words)))
}

func publish(ctx context.Context, q *card.Queue, l card.Lease, head string, p forge.Pull) (forge.Pull, error) {
	if l.Token == "" {
		won, err := q.Claim(ctx, l.Card, q.Me)
		if err != nil {
			return p, err
		}
		l.Token = won.Claim.Lease
	}
	c, err := q.Push(ctx, l, head)
	if err == nil && p.Number == 0 {
		p, err = q.Forge.OpenPull(ctx, forge.NewPull{Title: p.Title, Body: p.Body, Labels: p.Labels, Branch: c.Branch, Base: p.Base})
	}
	if err == nil && c.PR != p.Number {
		_, err = q.RecordPull(ctx, l, p.Number)
	}
	return p, err
}
