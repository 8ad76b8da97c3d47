// Package plan ties a card's spec to its claim: who approved it, and whether that approval still holds.
package plan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/spec"
)

// ErrUnapproved is a spec that nobody has approved.
var ErrUnapproved = errors.New("has no approved plan")

// Find returns the spec that a person at this checkout means: the one in the working tree, else the one that waits
// for approval, on the card's branch, on the base or in its approval.
func Find(ctx context.Context, q *card.Queue, c card.Claim) (spec.Spec, error) {
	s, missing := spec.Find(ctx, q.Repo, "", c.Card)
	if !errors.Is(missing, spec.ErrNone) {
		return s, missing
	}
	if c.Ask.Is(aside.Plan) && c.Ask.Spec.Path != "" {
		return spec.Parse(c.Ask.Spec.Path, c.Ask.Spec.Text, c.Card)
	}
	base, err := q.Base(ctx)
	if err != nil {
		return s, err
	}
	for _, branch := range []string{c.Branch, base} {
		if branch == "" {
			continue
		}
		tip, err := q.Shared.Tip(ctx, branch)
		logging.Dropped(err, "read a branch for its spec", "branch", branch)
		if tip != "" {
			if s, err := spec.Find(ctx, q.Repo, tip, c.Card); !errors.Is(err, spec.ErrNone) {
				return s, err
			}
		}
	}
	if c.Approval != nil {
		return spec.Parse(c.Approval.Path, c.Approval.Text, c.Card)
	}
	return s, missing
}

// Approve records that a person approved s, on the base as it is now, unless may objects to the claim.
func Approve(ctx context.Context, q *card.Queue, s spec.Spec, by string, may func(card.Claim) error) error {
	base, err := q.FetchBase(ctx)
	if err != nil {
		return err
	}
	approval, err := spec.Approve(ctx, q.Repo, s, base, by)
	if err != nil {
		return err
	}
	return q.RecordApproval(ctx, s.Card, approval, may)
}

// Check compares a card's approval with s and with the base as last fetched.
func Check(ctx context.Context, q *card.Queue, c card.Claim, s spec.Spec) (spec.Freshness, error) {
	if c.Approval == nil {
		return spec.Freshness{}, fmt.Errorf("card #%d %w: a session runs `%s plan submit` for %s, or a person runs `%[3]s plan approve %[1]d`",
			c.Card, ErrUnapproved, invoked.Name(), s.Path)
	}
	if c.Approval.Source == spec.FromAgent && q.Config.Plan.Approval == "required" {
		return spec.Freshness{}, fmt.Errorf("card #%d %w, since an agent approved it and plan.approval now wants a person: run `%s plan submit`",
			c.Card, ErrUnapproved, invoked.Name())
	}
	base, err := q.BaseTip(ctx)
	if err != nil {
		return spec.Freshness{}, err
	}
	return spec.Check(ctx, q.Repo, s, *c.Approval, base)
}

// Holds returns why work on s may not be delivered, or nil. What changes on the base once work has started does not
// count, or a busy base would send every card back to a person. Landing tests the two together.
func Holds(ctx context.Context, q *card.Queue, c card.Claim, s spec.Spec) error {
	f, err := Check(ctx, q, c, s)
	switch {
	case err != nil || f.Fresh:
		return err
	case f.SpecChanged:
		return fmt.Errorf("%s has changed since it was approved: undo that, or have it approved again with `%s plan submit`", s.Path, invoked.Name())
	case c.StartedOn == "":
		return nil
	}
	if f, err = spec.Check(ctx, q.Repo, s, *c.Approval, c.StartedOn); err == nil && !f.Fresh {
		err = fmt.Errorf("the approval was stale when work began, as `%s plan-check` shows: have the plan approved again with `%[1]s plan submit`",
			invoked.Name())
	}
	return err
}

// Restore writes the approved spec into a worktree that lacks it, or that has only an older text. It returns
// the path that it wrote, or "".
func Restore(ctx context.Context, q *card.Queue, c card.Claim) (string, error) {
	if c.Approval == nil {
		return "", nil
	}
	if !filepath.IsLocal(c.Approval.Path) || filepath.Dir(c.Approval.Path) != spec.Dir {
		return "", fmt.Errorf("the approval of card #%d names a file outside %s: run `%s plan approve %[1]d`", c.Card, spec.Dir, invoked.Name())
	}
	root, err := os.OpenRoot(q.Repo.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if _, err := spec.Find(ctx, q.Repo, "", c.Card); !errors.Is(err, spec.ErrNone) && !superseded(ctx, q, c) {
		return "", nil
	}
	if err := root.MkdirAll(spec.Dir, 0o777); err != nil {
		return "", err
	}
	return c.Approval.Path, root.WriteFile(c.Approval.Path, []byte(c.Approval.Text), 0o666)
}

// superseded reports whether a worktree's spec is an older text than the approved one: that of the base, or one that
// a session committed before a person approved their own.
func superseded(ctx context.Context, q *card.Queue, c card.Claim) bool {
	have, err := text.ReadFile(filepath.Join(q.Repo.Root, c.Approval.Path), spec.MaxSize) // which need not be a finished spec
	if err != nil || c.Approval.Covers(spec.Spec{Text: have}) {
		return false
	}
	older := []string{c.Approval.Base}
	if last := len(c.History) - 2; last >= 0 && !c.History[last].Ended.IsZero() && c.Approval.At.After(c.History[last].Ended) && c.Head != "" {
		older = append(older, c.Head)
	}
	return slices.ContainsFunc(older, func(commit string) bool {
		raw, err := q.Repo.File(ctx, commit, c.Approval.Path)
		then, unread := text.Read(bytes.NewReader(raw), c.Approval.Path, spec.MaxSize)
		return err == nil && unread == nil && then == have
	})
}
