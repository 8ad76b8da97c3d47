package planning

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/spec"
)

// Uncommitted returns the path of a card's spec if this checkout has written or changed it since its last commit, or "".
func Uncommitted(ctx context.Context, q *card.Queue, number int) (string, error) {
	s, err := spec.Find(ctx, q.Repo, "", number)
	if errors.Is(err, spec.ErrNone) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	status, err := q.Repo.Run(ctx, "status", "--porcelain", "--untracked-files=all", "--", ":(literal)"+s.Path)
	if status == "" {
		return "", err
	}
	return s.Path, err
}

// Stow takes an approved or submitted, uncommitted spec out of a checkout in which the card is not being built. The card will land
// with that file, and git refuses to pull over it. It returns where a copy is kept, or "" when nothing was in the way.
func Stow(ctx context.Context, q *card.Queue, number int) (kept string, err error) {
	c, err := q.ClaimOf(ctx, number)
	if err != nil || builtHere(ctx, q, c) {
		return "", err
	}
	path, err := Uncommitted(ctx, q, number)
	if path == "" {
		return "", err
	}
	if s, err := spec.Find(ctx, q.Repo, "", number); err != nil || !carries(c, s) {
		return "", err
	}
	file := filepath.Join(q.Repo.Root, path)
	content, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	kept = q.State.Path("specs", filepath.Base(path))
	if err := state.WriteFile(kept, content, 0o600); err != nil {
		return "", err
	}
	repo, literal := q.Repo.Internal(), ":(literal)"+path
	if _, err := repo.File(ctx, "HEAD", path); err == nil {
		_, err = repo.Run(ctx, "checkout", "--quiet", "HEAD", "--", literal)
		return kept, err
	}
	if _, err := repo.Run(ctx, "rm", "--quiet", "--cached", "--force", "--ignore-unmatch", "--", literal); err != nil {
		return "", err
	}
	return kept, os.Remove(file)
}

// carries reports whether the claim has the spec's text.
func carries(c card.Claim, s spec.Spec) bool {
	return c.Approval != nil && c.Approval.Covers(s) || c.Ask != nil && c.Ask.Spec.Text == s.Text
}

// Unstow puts back a spec that Stow has moved, and returns its path. It returns "" when there is none, or when the
// checkout has an uncommitted one again.
func Unstow(ctx context.Context, q *card.Queue, number int) (string, error) {
	copies, _ := fs.Glob(os.DirFS(q.State.Path("specs")), fmt.Sprint(number, `[\-.]*`)) // the pattern is well formed
	if len(copies) == 0 {
		return "", nil
	}
	if edited, err := Uncommitted(ctx, q, number); edited != "" || err != nil {
		return "", err
	}
	content, err := os.ReadFile(q.State.Path("specs", copies[0]))
	if err != nil {
		return "", err
	}
	path := spec.Dir + "/" + copies[0]
	if err := os.MkdirAll(filepath.Join(q.Repo.Root, spec.Dir), 0o777); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(q.Repo.Root, path), content, 0o666); err != nil {
		return "", err
	}
	return path, os.Remove(q.State.Path("specs", copies[0]))
}

// builtHere reports whether a person has claimed the card in this clone, or has its branch checked out.
func builtHere(ctx context.Context, q *card.Queue, c card.Claim) bool {
	branch, _ := q.Repo.Branch(ctx) // a failure is no card's branch
	return card.OfBranch(branch) == c.Card || c.State == card.Working && c.Owner == q.Me
}
