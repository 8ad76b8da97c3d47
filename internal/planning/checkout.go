package planning

import (
	"context"
	"errors"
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

// Stow takes an approved, uncommitted spec out of a checkout in which the card is not being built. The card will land
// with that file, and git refuses to pull over it. It returns where a copy is kept, or "" when nothing was in the way.
func Stow(ctx context.Context, q *card.Queue, number int) (kept string, err error) {
	c, err := q.ClaimOf(ctx, number)
	if err != nil || c.Approval == nil || builtHere(ctx, q, c) {
		return "", err
	}
	path, err := Uncommitted(ctx, q, number)
	if path == "" {
		return "", err
	}
	if s, err := spec.Find(ctx, q.Repo, "", number); err != nil || !c.Approval.Covers(s) {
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

// builtHere reports whether a person has claimed the card in this clone, or has its branch checked out.
func builtHere(ctx context.Context, q *card.Queue, c card.Claim) bool {
	branch, _ := q.Repo.Branch(ctx) // a failure is no card's branch
	return card.OfBranch(branch) == c.Card || c.State == card.Working && c.Owner == q.Me
}
