package supervisor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/invoked"
)

// withOwnBinaryFirst returns an environment in which `slotkit` is the slot's own copy, as SLOTKIT_BIN makes it for
// Mage. The one on the operator's PATH may be another release, or be replaced while the slot runs. The link has a
// folder of its own, since the copy's folder may hold names that must not hide the operator's programs.
func (s *slot) withOwnBinaryFirst(env []string) ([]string, error) {
	dir := s.Path("bin")
	link := filepath.Join(dir, invoked.Binary)
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700), os.Symlink(s.driver.Files(s.Path()).Binary, link)); err != nil {
		return nil, err
	}
	env = slices.Clone(env)
	for i, entry := range env {
		if rest, isPath := strings.CutPrefix(entry, "PATH="); isPath {
			env[i] = "PATH=" + dir + string(os.PathListSeparator) + rest
		}
	}
	return env, nil
}
