package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// vacate saves the work, and leaves the worktree clean and detached at commit.
func (v *operation) vacate(ctx context.Context, commit string) error {
	if err := v.save(ctx); err != nil {
		return err
	}
	// A session that changed setup's inputs has probably changed its outputs too, so setup must run again.
	if v.record.Setup != "" && (v.record.Setup != v.setupDigest(v.index) || slices.ContainsFunc(v.changed, v.isSetupInput)) {
		v.record.Setup = ""
	}
	v.record.Saved = ""
	if err := v.writeRecord(); err != nil {
		return err
	}
	if err := v.wipe(ctx, v.status); err != nil {
		return err
	}
	if commit != v.head {
		if err := v.checkOut(ctx, commit, "--detach"); err != nil {
			return err
		}
	}
	if commit != v.head || len(v.changed) > 0 {
		if err := v.moveUnignored(ctx); err != nil {
			return err
		}
	}
	v.record.Given = commit
	return v.writeRecord()
}

// wipe detaches HEAD and undoes all changes, in the submodules too.
func (v *operation) wipe(ctx context.Context, s *status) error {
	// HEAD leaves the branch before any file changes, so that a half-wiped worktree is never saved as the card's.
	if s.branch != "" && s.head != "" {
		if _, err := s.repo.Internal().Run(ctx, "update-ref", "--no-deref", "-m", "slotkit: leave "+s.branch, "HEAD", s.head); err != nil {
			return err
		}
	}
	// Remove the state files directly. Git's --abort would move the branch, and --quit would put an autostash on the
	// stash that all worktrees share.
	for _, path := range s.unfinished {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	if err := v.moveAny(s, s.nested, "is a repository of its own"); err != nil {
		return err
	}
	for _, sub := range s.submodules {
		if err := v.wipe(ctx, sub.status); err != nil {
			return err
		}
	}
	if len(s.changed) == 0 && !s.interrupted() {
		return nil
	}
	if err := v.moveAny(s, v.privateFiles(ctx, s), "is listed in worktree.copy"); err != nil {
		return err
	}
	// Clean before the reset, while the ignore rules are still those that applied when the files were saved.
	if _, err := s.repo.Run(ctx, "clean", "--quiet", "--force", "-d"); err != nil {
		return fmt.Errorf("cannot clean %s; its files are saved, so delete what git names: %w", s.repo.Root, err)
	}
	// A file that was taken out of the index and then ignored is in no ref, and the reset would overwrite it.
	if err := v.moveAny(s, slices.DeleteFunc(slices.Clone(s.changed), s.tracks), "is in the way of a tracked file"); err != nil {
		return err
	}
	_, err := s.repo.Run(ctx, "reset", "--quiet", "--hard")
	return err
}

// checkOut checks out commit in a clean worktree. Files that git would overwrite, ignored or not, are moved aside.
func (v *operation) checkOut(ctx context.Context, commit string, how ...string) error {
	args := slices.Concat([]string{"checkout", "--quiet", "--no-overwrite-ignore"}, how, []string{commit, "--"})
	_, firstErr := v.repo.Internal().Run(ctx, args...)
	if firstErr == nil {
		return nil
	}
	if err := v.moveObstacles(ctx, commit); err != nil {
		return errors.Join(firstErr, err)
	}
	_, err := v.repo.Internal().Run(ctx, slices.Insert(args, 1, "--force")...)
	return err
}

// moveObstacles moves aside untracked files that are at paths where tree has a file.
func (v *operation) moveObstacles(ctx context.Context, tree string) error {
	// In a diff from the tree to the index, a file that the index lacks shows as deleted.
	arriving, err := v.repo.Paths(ctx, "diff-index", "--cached", "--name-only", "-z", "--no-renames",
		"--ignore-submodules=none", "--diff-filter=DT", tree, "--")
	for _, path := range arriving {
		if obstacle := v.obstacle(path); obstacle != "" {
			if err := v.moveOut(obstacle, "is in the way of a tracked file"); err != nil {
				return err
			}
		}
	}
	return err
}

// obstacle returns path if it exists, or the file that is where path needs a folder, or "".
func (v *operation) obstacle(path string) string {
	at := ""
	for name := range strings.SplitSeq(path, "/") {
		at = filepath.Join(at, name)
		if info, err := os.Lstat(filepath.Join(v.Dir, at)); err != nil {
			return ""
		} else if !info.IsDir() {
			break
		}
	}
	return at
}

// moveUnignored moves aside files that only the previous checkout's rules ignored. No ref holds them, and the next card
// would commit them.
func (v *operation) moveUnignored(ctx context.Context) error {
	exposed, err := v.repo.Paths(ctx, "ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory", "-z")
	for _, path := range exposed {
		v.record.Setup = ""
		if err := v.moveOut(filepath.Clean(path), "is no longer ignored"); err != nil {
			return err
		}
	}
	return err
}
