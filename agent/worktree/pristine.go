package worktree

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ResetPristine is Reset for a worktree that only runs the gate. Of the ignored files, it keeps only those that were
// copied or that worktree.setup made, so that nothing which an earlier run left can stand in for a missing file.
func (t Tree) ResetPristine(ctx context.Context, commit string, log io.Writer) error {
	return t.withLock(ctx, commit, log, func(v *operation) error {
		if err := v.removeLeftovers(ctx); err != nil { // under the ignore rules by which they were left
			return err
		}
		if err := v.prepare(ctx, commit); err != nil {
			return err
		}
		ignored, err := v.ignoredPaths(ctx)
		if err != nil {
			return err
		}
		v.record.Prepared = ignored
		v.record.PreparedBy = v.record.Setup
		return v.writeRecord()
	})
}

func (v *operation) removeLeftovers(ctx context.Context) error {
	ignored, err := v.ignoredPaths(ctx)
	if err != nil {
		return err
	}
	if v.record.PreparedBy != v.record.Setup { // what setup made is not known, so all goes
		v.record.Prepared = nil
		v.record.Setup = ""
	}
	if err := v.writeRecord(); err != nil {
		return err
	}
	for _, path := range ignored {
		if slices.Contains(v.record.Prepared, path) {
			continue
		}
		if err := os.RemoveAll(filepath.Join(v.Dir, path)); err != nil {
			return err
		}
	}
	return nil
}

// ignoredPaths lists the files and folders that an ignore rule names.
func (v *operation) ignoredPaths(ctx context.Context) (ignored []string, err error) {
	entries, err := v.repo.Paths(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all")
	for _, entry := range entries {
		if path, ok := strings.CutPrefix(entry, "!! "); ok {
			ignored = append(ignored, path)
		}
	}
	return ignored, err
}
