// Package protect knows which files decide how cards are checked, and so change only when a person allows it.
package protect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/pathspec"
)

var (
	toolkit = []string{config.File, ".slotkit", "magefiles/slotkit.go", "slotkit_magefile.go"}
	actions = []string{".github/workflows", ".github/actions", ".gitea/workflows", ".gitea/actions", ".forgejo/workflows", ".forgejo/actions",
		"**/action.yml", "**/action.yaml"}
	otherCI = []string{".gitlab-ci.yml", ".circleci", ".buildkite", ".woodpecker", ".woodpecker.yml", ".woodpecker.yaml", ".drone.yml",
		".travis.yml", "azure-pipelines.yml", "Jenkinsfile"}
	agent = []string{"**/.claude", "**/CLAUDE.md", "**/CLAUDE.local.md", "**/AGENTS.md", ".mcp.json",
		"**/.codex", "**/AGENTS.override.md", "**/.agents"}
)

// Set is the protected paths of one commit of the base.
type Set struct {
	listed []string // clean, and in lower case, since on a Mac .Claude is .claude
	files  []string // all that the base has
}

// At returns the paths that are protected by the base's commit, or by the config in use, which may be older or newer.
func At(ctx context.Context, repo *git.Repo, base string, inUse config.Config) (s Set, err error) {
	onBase, err := configAt(ctx, repo, base)
	if err != nil {
		return s, err
	}
	local, err := localActions(ctx, repo, base)
	if err != nil {
		return s, err
	}
	s = s.With(slices.Concat(toolkit, actions, otherCI, agent, namedBy(inUse), namedBy(onBase), local)...)
	entries, err := repo.Paths(ctx, "ls-tree", "-r", "-z", "--end-of-options", base)
	if err != nil {
		return s, err
	}
	var links []string
	for _, entry := range entries {
		_, file, _ := strings.Cut(entry, "\t")
		s.files = append(s.files, file)
		if strings.HasPrefix(entry, "120000 ") {
			links = append(links, file)
		}
	}
	return s.withTargets(ctx, repo, base, links)
}

func configAt(ctx context.Context, repo *git.Repo, base string) (config.Config, error) {
	raw, err := repo.File(ctx, base, config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return config.Config{}, nil
	} else if err != nil {
		return config.Config{}, err
	}
	cfg, err := config.Parse("the base's "+config.File, raw)
	if err != nil {
		return cfg, fmt.Errorf("cannot tell which paths are protected: %w", err)
	}
	return cfg, nil
}

func namedBy(cfg config.Config) []string {
	return append([]string{cfg.Agent.Instructions, cfg.Agent.Skill, cfg.PR.Template, cfg.Gate.Workflow}, cfg.Land.Protect...)
}

// localActions lists the folders that workflows and actions name with `uses: ./`. An action at the root has only its
// action.yml protected, since its folder is the whole repository.
func localActions(ctx context.Context, repo *git.Repo, base string) (folders []string, err error) {
	args := []string{"grep", "-h", "-o", "-I", "-E", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules",
		"-e", `uses:[[:space:]]*["']?\./[^"'#,}[:space:]]+`, base, "--"}
	for _, listed := range actions {
		args = append(args, ":(top,glob)"+listed)
	}
	found, err := repo.Run(ctx, args...)
	if git.ExitedWith(err, 1) {
		return nil, nil
	}
	for line := range strings.SplitSeq(found, "\n") {
		if _, folder, _ := strings.Cut(line, "./"); path.Clean(folder) != "." {
			folders = append(folders, folder)
		}
	}
	return folders, err
}

// withTargets adds what protected links point to, as when CLAUDE.md is a link to a page among the docs.
func (s Set) withTargets(ctx context.Context, repo *git.Repo, base string, links []string) (Set, error) {
	for {
		i := slices.IndexFunc(links, s.Has)
		if i < 0 {
			return s, nil
		}
		target, err := repo.File(ctx, base, links[i])
		if err != nil {
			return s, err
		}
		s = s.With(path.Join(path.Dir(links[i]), string(target)))
		links = slices.Delete(links, i, i+1)
	}
}

// With returns the set with more files, folders and globs.
func (s Set) With(more ...string) Set {
	s.listed = slices.Clone(s.listed)
	for _, listed := range more {
		if listed != "" {
			s.listed = append(s.listed, strings.ToLower(path.Clean(strings.TrimLeft(listed, "/"))))
		}
	}
	return s
}

// Has reports whether a file is protected. So is one that stands where a protected path's folder belongs, as a link can.
func (s Set) Has(file string) bool {
	file = strings.ToLower(file)
	return slices.ContainsFunc(s.listed, func(listed string) bool {
		return pathspec.Match(listed, file) || strings.HasPrefix(listed, file+"/")
	})
}

// Among returns those of a spec's Paths that are protected, or that hold a protected file.
func (s Set) Among(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(listed string) bool {
		holds := func(file string) bool { return pathspec.Match(listed, file) && s.Has(file) }
		return !s.Has(listed) && !slices.ContainsFunc(s.files, holds)
	})
}

// Changes returns what merging head into base would do to protected files. It goes by the merge's result, which a
// rename on the base can make differ from the branch's own diff.
func (s Set) Changes(ctx context.Context, repo *git.Repo, base, head string) (change.Diff, error) {
	from := base
	to, conflicts, err := repo.Merge(ctx, base, head)
	if len(conflicts) > 0 {
		to = head
		from, err = change.Fork(ctx, repo, base, head)
	}
	if err != nil {
		return nil, err
	}
	files, err := change.Names(ctx, repo, from, to)
	if err != nil {
		return nil, err
	}
	return change.Exact(ctx, repo, from, to, slices.DeleteFunc(files, func(file string) bool { return !s.Has(file) }))
}
