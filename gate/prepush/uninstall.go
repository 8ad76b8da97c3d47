package prepush

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

// Find returns the path of the hook that Install wrote, or "". It passes over a hook of the user's that calls the gate,
// and one outside the clone, which other repositories may use.
func Find(ctx context.Context, repo *git.Repo) (string, error) {
	dir, err := repo.HooksFolder(ctx)
	if err != nil || !git.Within(dir, repo.Common) && !git.Within(dir, repo.Root) {
		return "", err
	}
	hook := filepath.Join(dir, "pre-push")
	content, _ := os.ReadFile(hook) // a missing one is not slotkit's
	if !strings.Contains(string(content), marker) || !strings.Contains(string(content), backupSuffix) {
		return "", nil
	}
	return hook, nil
}

// Uninstall deletes a hook that Find returned, and puts back the one that was there first.
func Uninstall(hook string) error {
	if err := os.Rename(hook+backupSuffix, hook); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Remove(hook)
}
