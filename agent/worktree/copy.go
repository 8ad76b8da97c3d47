package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// copied records the stamps of a worktree.copy file and of its copy, from when the worktree was last prepared.
type copied struct {
	Original, Copy string
	Adapted        bool // worktree.setup changed the copy
}

// stamp returns a file's size, time and mode, to detect changes. It returns "" for a missing file.
func stamp(dir, file string) string {
	info, err := os.Stat(filepath.Join(dir, file))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
}

// matchesAny reports whether one of the globs names the file or a folder above it.
func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(path.Clean(glob), file) || doublestar.MatchUnvalidated(path.Join(glob, "**"), file)
	})
}

// copyFiles makes the worktree.copy files match the main checkout's. A copy that a session edited is moved aside.
func (v *operation) copyFiles(ctx context.Context) error {
	files, err := v.originals(ctx)
	if err != nil || len(files)+len(v.record.Copies) == 0 {
		return err
	}
	before := v.record.Copies
	v.record.Copies = map[string]copied{}
	for _, file := range files {
		was, now := before[file], copied{Original: stamp(v.ws.Main, file), Copy: stamp(v.Dir, file)}
		delete(before, file)
		if was.Original == now.Original && was.Copy == now.Copy {
			v.record.Copies[file] = was
			continue
		}
		if err := v.copyFile(file, now.Copy != "" && now.Copy != was.Copy); err != nil {
			return fmt.Errorf("cannot copy %s, which worktree.copy lists: %w", file, err)
		}
		if was.Adapted {
			v.record.Setup = ""
		}
		v.record.Copies[file] = copied{Original: now.Original, Copy: stamp(v.Dir, file)}
	}
	for file, was := range before {
		if stamp(v.Dir, file) == was.Copy {
			// Its original is gone, or no longer listed.
			if err := os.Remove(filepath.Join(v.Dir, file)); !errors.Is(err, fs.ErrNotExist) {
				logging.Dropped(err, "remove an old worktree.copy file", "worktree", v.Dir)
			}
		}
	}
	return v.writeRecord()
}

func (v *operation) copyFile(file string, edited bool) error {
	original, duplicate := filepath.Join(v.ws.Main, file), filepath.Join(v.Dir, file)
	info, statErr := os.Stat(original)
	content, readErr := os.ReadFile(original)
	if err := errors.Join(statErr, readErr); err != nil {
		return err
	}
	if edited {
		if theirs, _ := os.ReadFile(duplicate); !bytes.Equal(theirs, content) {
			if err := v.moveOut(file, "was edited"); err != nil {
				return err
			}
		}
	}
	return state.WriteFile(duplicate, content, info.Mode().Perm())
}

// originals lists the main checkout's files that worktree.copy names. The worktree must ignore all of them. Tracked
// files that a glob happens to match, such as .env.example, come with the checkout and are left out.
func (v *operation) originals(ctx context.Context) (files []string, err error) {
	globs := v.ws.Config.Worktree.Copy
	for _, glob := range globs {
		for _, pattern := range []string{path.Clean(glob), path.Join(glob, "**")} {
			found, err := doublestar.Glob(mainFS{os.DirFS(v.ws.Main), v.ws.Main, Folder(v.ws)}, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
			if err != nil {
				return nil, exit.Usagef("worktree.copy in slotkit.toml holds %q, which is not a valid glob: %w", glob, err)
			}
			files = append(files, found...)
		}
	}
	slices.Sort(files)
	files = slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		info, err := os.Stat(filepath.Join(v.ws.Main, file))
		return err != nil || !info.Mode().IsRegular()
	})
	if len(files) == 0 {
		return nil, nil
	}
	out, err := v.repo.Feed(ctx, nulTerminated(files), "check-ignore", "-z", "--stdin")
	if err != nil && !git.ExitedWith(err, 1) {
		return nil, fmt.Errorf("check worktree.copy in slotkit.toml: %w", err)
	}
	ignored := strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
	for _, file := range files {
		if _, ok := slices.BinarySearch(ignored, file); !ok && (slices.Contains(globs, file) || !v.isCommitted(ctx, file)) {
			return nil, exit.Usagef("worktree.copy lists %s, which git does not ignore on the base branch, so a session could commit it: "+
				"add it to .git/info/exclude or to the base's .gitignore, or take it out of slotkit.toml", file)
		}
	}
	return ignored, nil
}

// mainFS reads the main checkout. It hides .git and nested checkouts, such as the slots' worktrees, from ** globs.
type mainFS struct {
	fs.FS
	root, slots string
}

func (m mainFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(m.FS, dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == ".git" || e.IsDir() && (exists(m.root, dir, e.Name(), ".git") || filepath.Join(m.root, dir, e.Name()) == m.slots)
	}), err
}
