package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workflow"
)

// source reads a workflow and the files that it uses, all from one commit or all from the working tree.
type source struct {
	repo   *git.Repo
	rev    string          // "" for the working tree
	listed map[string]bool // the tree's files, once the workflow uses one
	gitErr error           // the reader takes some files for hints only, and a failure of git must not pass as a missing hint
}

func readJob(ctx context.Context, repo *git.Repo, rev string, settings config.Gate) (workflow.Job, error) {
	s := &source{repo: repo, rev: rev}
	content, err := s.read(ctx, filepath.Clean(settings.Workflow))
	if errors.Is(err, fs.ErrNotExist) {
		return workflow.Job{}, exit.Usagef("%s: gate.workflow is %q, but the repository has no such file: give its path from the root",
			config.File, settings.Workflow)
	} else if err != nil {
		return workflow.Job{}, err
	}
	job, err := workflow.Read(func(path string) (string, error) { return s.readUsed(ctx, path) }, content, settings)
	if s.gitErr != nil {
		return workflow.Job{}, s.gitErr
	} else if err != nil {
		return workflow.Job{}, exit.Usagef("%s: %w", settings.Workflow, err)
	}
	return job, nil
}

func (s *source) read(ctx context.Context, path string) (string, error) {
	if !filepath.IsLocal(path) {
		return "", fs.ErrNotExist
	}
	if s.rev == "" {
		return text.ReadFile(filepath.Join(s.repo.Root, path), workflow.MaxSize)
	}
	raw, err := s.repo.File(ctx, s.rev, path)
	if err != nil {
		s.gitErr = cmp.Or(s.gitErr, err)
		return "", err
	}
	return text.Read(bytes.NewReader(raw), path, workflow.MaxSize)
}

// readUsed reads a file that the workflow uses. It sees only the regular files that a commit holds or would hold, and so
// none that is ignored or in a submodule. Otherwise a working tree and its commit could have different gates.
func (s *source) readUsed(ctx context.Context, path string) (string, error) {
	if s.listed == nil {
		s.gitErr = s.list(ctx)
	}
	if !s.listed[path] {
		return "", fs.ErrNotExist
	}
	if s.rev == "" {
		if info, err := os.Lstat(filepath.Join(s.repo.Root, path)); err != nil || !info.Mode().IsRegular() {
			return "", fs.ErrNotExist
		}
	}
	return s.read(ctx, path)
}

func (s *source) list(ctx context.Context) error {
	s.listed = map[string]bool{}
	if s.rev == "" {
		paths, err := s.repo.Paths(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		for _, path := range paths {
			s.listed[path] = true
		}
		return err
	}
	entries, err := s.repo.Paths(ctx, "ls-tree", "-r", "-z", "--end-of-options", s.rev)
	for _, entry := range entries {
		_, path, _ := strings.Cut(entry, "\t")
		s.listed[path] = strings.HasPrefix(entry, "100") // the mode of a regular file
	}
	return err
}
