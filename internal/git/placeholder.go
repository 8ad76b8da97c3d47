package git

import (
	"os"
	"path/filepath"
	"strings"
)

// IsPlaceholder reports whether a file is empty and read-only. Bubblewrap makes such a file in order to mount
// something over a path that must not be created. Git never does, neither for a lock nor in a checkout.
func IsPlaceholder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0 && info.Mode().Perm()&0o222 == 0
}

// HasPlaceholder reports whether an untracked path is a sandbox's placeholder, and so nobody's work. Those stand for
// settings, whose paths start with a dot.
func (r *Repo) HasPlaceholder(untracked string) bool {
	return strings.HasPrefix(untracked, ".") && IsPlaceholder(filepath.Join(r.Root, untracked))
}
