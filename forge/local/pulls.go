package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

type pull struct {
	Number int      `json:"number"`
	Title  string   `json:"title"`
	Body   string   `json:"body,omitempty"`
	Labels []string `json:"labels,omitempty"`
	Branch string   `json:"branch"`
	Base   string   `json:"base"`
	Merged *merge   `json:"merged,omitempty"`
	// Intended are the merges that were about to move the base. One that the base contains has happened.
	Intended []merge `json:"intended,omitempty"`
}

type merge struct {
	Commit string    `json:"commit"`
	Head   string    `json:"head"`
	At     time.Time `json:"at"`
}

func (p pull) key() int { return p.Number }

// pull returns a pull request to read or to change in place.
func (s *store) pull(ctx context.Context, number int) (*pull, error) {
	p, err := s.pulls.get(ctx, number)
	if p == nil {
		return nil, cmp.Or(err, notFound("pull request", number))
	}
	return p, s.settle(ctx, p)
}

// settle marks p as merged if its base contains one of its intended merges.
func (s *store) settle(ctx context.Context, p *pull) error {
	if len(p.Intended) == 0 {
		return nil
	}
	base, err := s.shared.Tip(ctx, p.Base)
	if err != nil {
		return err
	}
	for _, m := range p.Intended {
		if landed, err := s.shared.Repo.Contains(ctx, base, m.Commit); err != nil {
			return err
		} else if landed {
			s.markMerged(p, m)
			break
		}
	}
	return nil
}

func (s *store) markMerged(p *pull, m merge) {
	p.Merged, p.Intended = &m, nil
	delete(s.Open, p.Branch)
}

// openPull returns the open pull request for a branch, or nil.
func (s *store) openPull(ctx context.Context, branch string) (*pull, error) {
	number, ok := s.Open[branch]
	if !ok {
		return nil, nil
	}
	p, err := s.pull(ctx, number)
	if err != nil || p.Merged != nil {
		return nil, err
	}
	return p, nil
}

func (f *Forge) public(ctx context.Context, p *pull) (out forge.Pull, err error) {
	out = forge.Pull{Number: p.Number, Title: p.Title, Body: p.Body, Labels: p.Labels, Branch: p.Branch, Base: p.Base, State: forge.PullOpen}
	if m := p.Merged; m != nil {
		out.State = forge.PullMerged
		out.Head = m.Head
		out.MergeCommit = m.Commit
		out.MergedAt = m.At
	} else {
		out.Head, err = f.shared.Tip(ctx, p.Branch)
	}
	return out, err
}

// toFetch returns the branches to name in a Sync, which brings every card's branch unasked.
func toFetch(base, branch string) []string {
	if strings.HasPrefix(branch, git.CardBranches) {
		return []string{base}
	}
	return []string{base, branch}
}

// OpenPull opens a pull request, or returns the open one for that branch.
func (f *Forge) OpenPull(ctx context.Context, p forge.NewPull) (forge.Pull, error) {
	if err := checkBody("the pull request", p.Body); err != nil {
		return forge.Pull{}, err
	}
	var opened *pull
	err := f.write(ctx, func(s *store) (message string, err error) {
		if opened, err = s.openPull(ctx, p.Branch); opened != nil || err != nil {
			return "", err
		}
		if head, err := f.shared.Tip(ctx, p.Branch); head == "" {
			return "", cmp.Or(err, fmt.Errorf("there is no branch %s to open a pull request for: push it first", p.Branch))
		}
		s.LastPull++
		s.Open[p.Branch] = s.LastPull
		opened = &pull{Number: s.LastPull, Title: p.Title, Body: p.Body, Labels: p.Labels, Branch: p.Branch, Base: p.Base}
		return fmt.Sprintf("Open pull request #%d", opened.Number), s.pulls.insert(ctx, *opened)
	}, toFetch(p.Base, p.Branch)...)
	if err != nil {
		return forge.Pull{}, err
	}
	return f.public(ctx, opened)
}

// FindPull returns the open pull request for a branch.
func (f *Forge) FindPull(ctx context.Context, branch string) (forge.Pull, error) {
	s, err := f.load(ctx, none)
	if err != nil {
		return forge.Pull{}, err
	}
	p, err := s.openPull(ctx, branch)
	if p == nil {
		return forge.Pull{}, cmp.Or(err, fmt.Errorf("pull request for %s: %w", branch, forge.ErrNotFound))
	}
	return f.public(ctx, p)
}

// Status reads a pull request, which has no checks or reviews. Its Head is "" while its branch does not exist.
func (f *Forge) Status(ctx context.Context, number int) (status forge.Status, err error) {
	s, err := f.load(ctx, pullShards.holding(number))
	if err != nil {
		return status, err
	}
	p, err := s.pull(ctx, number)
	if err != nil {
		return status, err
	}
	status.Pull, err = f.public(ctx, p)
	return status, err
}

// SetPullBody replaces a pull request's body.
func (f *Forge) SetPullBody(ctx context.Context, number int, body string) error {
	if err := checkBody("the pull request", body); err != nil {
		return err
	}
	return f.editPull(ctx, number, func(p *pull) { p.Body = body })
}

// SetPullTitle replaces a pull request's title.
func (f *Forge) SetPullTitle(ctx context.Context, number int, title string) error {
	return f.editPull(ctx, number, func(p *pull) { p.Title = title })
}

func (f *Forge) editPull(ctx context.Context, number int, edit func(*pull)) error {
	return f.write(ctx, func(s *store) (string, error) {
		p, err := s.pull(ctx, number)
		if err != nil {
			return "", err
		}
		edit(p)
		return fmt.Sprintf("Edit pull request #%d", number), nil
	})
}

// Merged lists merged pull requests by rising time of merge.
func (f *Forge) Merged(ctx context.Context, q forge.MergedQuery) ([]forge.Pull, error) {
	s, err := f.load(ctx, pullShards.all)
	if err != nil {
		return nil, err
	}
	var merged []forge.Pull
	err = s.pulls.each(ctx, func(p pull) error {
		if err := s.settle(ctx, &p); err != nil || p.Merged == nil || p.Merged.At.Before(q.Since) || q.Base != "" && p.Base != q.Base {
			return err
		}
		out, err := f.public(ctx, &p)
		merged = append(merged, out)
		return err
	})
	slices.SortStableFunc(merged, func(a, b forge.Pull) int { return a.MergedAt.Compare(b.MergedAt) })
	return merged, err
}
