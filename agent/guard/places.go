package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/slotkit/slotkit/internal/invoked"
)

func (p Policy) resolved() Policy {
	for _, dir := range []*string{&p.Worktree, &p.Scratch, &p.Main, &p.Slots, &p.GitCommon} {
		if *dir != "" {
			*dir = resolve(*dir)
		}
	}
	return p
}

// absolute joins path to dir without cleaning it, since .. after a symlink is relative to the link's target.
func absolute(path, dir string) string {
	if filepath.IsAbs(path) || startsUnknown(path) {
		return path
	}
	return dir + "/" + path
}

// resolve follows symlinks as the kernel does. Unlike filepath.EvalSymlinks, it accepts files that do not exist yet.
func resolve(path string) string {
	const maxLinks, maxPath = 40, 4096 // the kernel's own limits
	if !filepath.IsAbs(path) || len(path) > maxPath {
		return filepath.Clean(path)
	}
	done, rest := "/", path
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(done, name)
		target, err := os.Readlink(next)
		// The links under /dev and /proc would be those of the hook's process, not the command's.
		if err != nil || links == maxLinks || within(next, "/dev") || within(next, "/proc") {
			done = next
			continue
		}
		links++
		rest = target + "/" + rest
		if filepath.IsAbs(target) {
			done = "/"
		}
	}
	return done
}

// within reports whether path is dir or lies under it.
func within(path, dir string) bool {
	if runtime.GOOS == "darwin" { // its usual file system ignores case
		path, dir = strings.ToLower(path), strings.ToLower(dir)
	}
	return dir != "" && path != "" && (path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/"))
}

// mayChange returns why a resolved path may not be changed, or nil.
func (p Policy) mayChange(path string) error {
	switch {
	case p.GitCommon != "" && within(path, filepath.Join(p.GitCommon, "slotkit")):
		return fmt.Errorf("%s is slotkit's state: change it only through its commands, such as `%s card` and `%[2]s gate`", path, invoked.Name())
	case within(path, p.GitCommon) && within(filepath.Dir(path), p.ownGitDir()):
		return nil // such as an index.lock that a killed git left
	case within(path, p.GitCommon), within(path, filepath.Join(p.Worktree, ".git")):
		return fmt.Errorf("%s is part of git's own data, whose refs, hooks and config all slots share: use git commands in %s instead", path, p.Worktree)
	case within(path, p.Worktree), within(path, p.Scratch):
		return nil
	case within(path, p.Slots) && (!within(path, p.Main) || !within(p.Main, p.Slots)):
		return fmt.Errorf("%s belongs to the other slots: make the change in your own worktree, %s, or send a message with `%s tell`",
			path, p.Worktree, invoked.Name())
	case within(path, p.Main):
		return fmt.Errorf("%s is in the main checkout, which is a person's: make the change in your own worktree, at %s",
			path, filepath.Join(p.Worktree, path[len(p.Main):]))
	}
	return nil
}

// mayRemove returns why path and everything under it may not be removed, or nil.
func (p Policy) mayRemove(path string) error {
	for _, dir := range []string{p.Main, p.GitCommon, p.Worktree} {
		if within(dir, path) {
			return fmt.Errorf("this would affect all of %s: name files or folders inside your own worktree, %s", dir, p.Worktree)
		}
	}
	return p.mayChange(path)
}

// ownGitDir returns the worktree's private git folder, or "".
func (p Policy) ownGitDir() string { return linkedGitDir(p.Worktree) }

// linkedGitDir returns the git folder that a checkout's .git file names, or "".
func linkedGitDir(checkout string) string {
	link, _ := os.ReadFile(filepath.Join(checkout, ".git"))
	if dir, ok := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: "); ok {
		return resolve(absolute(dir, checkout))
	}
	return ""
}
