package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/kept"
)

// owner returns the card or slot that the work in the worktree belongs to, as named in refs and folders.
func (v *operation) owner() string {
	if v.status != nil && v.card() != 0 {
		return kept.CardOwner(v.card())
	}
	return kept.SlotOwner(v.name)
}

func setRef(ctx context.Context, repo *git.Repo, ref, commit string) error {
	_, err := repo.Internal().Run(ctx, "update-ref", ref, commit)
	return err
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.5x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// relative turns a path in the worktree or in one of its submodules into one from the worktree's root.
func (v *operation) relative(s *status, path string) string {
	return strings.TrimPrefix(filepath.Join(s.repo.Root, path), v.Dir+"/")
}

// moveAny moves aside those of the paths in s that exist.
func (v *operation) moveAny(s *status, paths []string, why string) error {
	for _, path := range paths {
		if exists(s.repo.Root, path) {
			if err := v.moveOut(v.relative(s, path), why); err != nil {
				return err
			}
		}
	}
	return nil
}

// moveOut moves aside a path that is relative to the worktree.
func (v *operation) moveOut(path, why string) error {
	return v.moveAside(filepath.Join(v.Dir, path), path, why)
}

// moveAside moves files that no ref can hold into this operation's folder under kept/.
func (v *operation) moveAside(path, name, why string) (err error) {
	if v.aside == "" {
		owner := filepath.Join(kept.Folder(Folder(v.ws)), v.owner())
		if err := os.MkdirAll(owner, 0o700); err != nil {
			return err
		}
		if v.aside, err = os.MkdirTemp(owner, time.Now().Format("20060102-150405-")); err != nil {
			return err
		}
	}
	to, gitDir := filepath.Join(v.aside, name), git.LinkOf(path)
	linked := gitDir != "" && git.BacklinkOf(gitDir) == path && path != v.Dir
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(path, to)); err != nil {
		return fmt.Errorf("%s %s, and cannot be moved aside; move it away yourself: %w", path, why, err)
	}
	fmt.Fprintf(v.log, "%s %s: moved to %s\n", path, why, to)
	if linked { // a worktree made inside this one, which git would otherwise prune
		return errors.Join(writeLink(to, gitDir), writeBacklink(gitDir, to))
	}
	return nil
}

// keptNotes returns notes for the card's brief about the work that is kept for it.
func (v *operation) keptNotes(ctx context.Context, card int) (notes []string, err error) {
	refs, err := refsUnder(ctx, v.repo, kept.Refs+kept.CardOwner(card))
	if len(refs) > 0 {
		notes = append(notes, fmt.Sprintf("Earlier work on this card that is not on the branch is kept as %s (newest first): "+
			"`git show REF` shows it.", listSome(refs)))
	}
	if dir := filepath.Join(kept.Folder(Folder(v.ws)), kept.CardOwner(card)); exists(dir) {
		notes = append(notes, fmt.Sprintf("Files of an earlier session that git could not hold, such as nested repositories, are in %s.", dir))
	}
	return notes, err
}

func refsUnder(ctx context.Context, repo *git.Repo, prefix string) ([]string, error) {
	refs, err := repo.Run(ctx, "for-each-ref", "--sort=-committerdate", "--format=%(refname)", prefix)
	return strings.Fields(refs), err
}

// listSome joins the first few names, and counts the rest.
func listSome(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
