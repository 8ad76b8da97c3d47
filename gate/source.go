package gate

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/slotkit/slotkit/gate/workflow"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/text"
)

// readJob reads the workflow, and the actions and workflows that it uses, all from the commit rev or all from the
// working tree.
func readJob(ctx context.Context, repo *git.Repo, rev string, settings config.Gate) (workflow.Job, error) {
	source, err := readWorkflow(ctx, repo, rev, filepath.Clean(settings.Workflow))
	if errors.Is(err, fs.ErrNotExist) {
		return workflow.Job{}, exit.Usagef("%s: gate.workflow is %q, but the repository has no such file: give its path from the root",
			config.File, settings.Workflow)
	} else if err != nil {
		return workflow.Job{}, err
	}
	read := map[string]string{}
	var readErr error
	job, err := workflow.ReadIn(func(path string) (_ string, err error) {
		if _, done := read[path]; done {
			return read[path], nil
		}
		source, err := readUsed(ctx, repo, rev, path)
		if err == nil {
			read[path] = source
		} else if !errors.Is(err, fs.ErrNotExist) {
			readErr = err
		}
		return source, err
	}, source, settings)
	if readErr != nil {
		return workflow.Job{}, readErr
	} else if err != nil {
		return workflow.Job{}, exit.Usagef("%s: %w", settings.Workflow, err)
	}
	return job, nil
}

// readUsed reads a file that the workflow uses. In the working tree, a file that a commit would not hold counts as
// missing: one that is ignored, in a submodule or behind a link. Otherwise no commit would match the tree's receipt.
func readUsed(ctx context.Context, repo *git.Repo, rev, path string) (string, error) {
	if rev == "" && filepath.IsLocal(path) {
		if info, err := os.Lstat(filepath.Join(repo.Root, path)); err != nil || !info.Mode().IsRegular() {
			return "", fs.ErrNotExist
		}
		listed, err := repo.Paths(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(literal)"+path)
		if err != nil {
			return "", err
		} else if !slices.Contains(listed, path) {
			return "", fs.ErrNotExist
		}
	}
	return readWorkflow(ctx, repo, rev, path)
}

func readWorkflow(ctx context.Context, repo *git.Repo, rev, path string) (string, error) {
	if !filepath.IsLocal(path) {
		return "", fs.ErrNotExist
	}
	if rev == "" {
		return text.ReadFile(filepath.Join(repo.Root, path), workflow.MaxSize)
	}
	raw, err := repo.File(ctx, rev, path)
	if err != nil {
		return "", err
	}
	return text.Read(bytes.NewReader(raw), path, workflow.MaxSize)
}
