// Package change reads what a commit changes, file by file, in a form that machines agree on.
package change

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

// filesPerCommand keeps a command within the limit on its length.
const filesPerCommand = 500

// Diff is a change, in git's order of files.
type Diff []File

// File is one file's part of a Diff.
type File struct {
	Path  string // after the change, if it was renamed
	Patch string
}

// Of returns what head adds to base. A change to .gitattributes could mark its own files as binary, and so makes all of them text.
func Of(ctx context.Context, repo *git.Repo, base, head string) (Diff, error) {
	d, err := read(ctx, repo, "--find-renames", base+"..."+head, "--")
	if slices.ContainsFunc(d, func(file File) bool { return path.Base(file.Path) == ".gitattributes" }) {
		return read(ctx, repo, "--find-renames", "--text", base+"..."+head, "--")
	}
	return d, err
}

// Exact returns how these files differ between two commits or trees, byte for byte.
func Exact(ctx context.Context, repo *git.Repo, from, to string, files []string) (all Diff, err error) {
	for some := range slices.Chunk(files, filesPerCommand) {
		part, err := read(ctx, repo.With("GIT_LITERAL_PATHSPECS=1"), append([]string{"--no-renames", "--text", from, to, "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		all = append(all, part...)
	}
	return all, nil
}

// Names lists the files that differ between two commits or trees. A renamed one is there by both its names.
func Names(ctx context.Context, repo *git.Repo, from, to string) ([]string, error) {
	return repo.Paths(ctx, diffCommand("--name-only", "-z", "--no-renames", from, to, "--")...)
}

// Fork returns the commit at which head left base.
func Fork(ctx context.Context, repo *git.Repo, base, head string) (string, error) {
	return repo.Run(ctx, "merge-base", base, head)
}

// diffCommand overrules the user's settings.
func diffCommand(args ...string) []string {
	return append([]string{"-c", "diff.suppressBlankEmpty=false", "-c", "core.quotePath=true", "diff", "--no-ext-diff", "--no-textconv",
		"--no-relative", "--no-color", "--indent-heuristic", "--ignore-submodules=none", "-O/dev/null"}, args...)
}

func read(ctx context.Context, repo *git.Repo, args ...string) (d Diff, err error) {
	format := []string{"--patch-with-raw", "-z", "--full-index", "--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers",
		"--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"}
	printed, err := repo.Output(ctx, "", diffCommand(append(format, args...)...)...)
	if err != nil || len(printed) == 0 {
		return nil, err
	}
	listing, patches, _ := strings.Cut(string(printed), "\x00\x00")
	paths, sections := pathsIn(listing), sectionsIn(patches)
	if len(paths) != len(sections) {
		return nil, fmt.Errorf("git diff lists %d files, and prints %d", len(paths), len(sections))
	}
	for i, section := range sections {
		d = append(d, File{paths[i], section})
	}
	return d, nil
}

// pathsIn reads git's raw listing, in which a status is followed by one path, or by two for a rename.
func pathsIn(listing string) (paths []string) {
	for fields := strings.Split(listing, "\x00"); len(fields) > 1; {
		last := 1
		if strings.Contains(fields[0], " R") {
			last = 2
		}
		paths = append(paths, fields[last])
		fields = fields[last+1:]
	}
	return paths
}

// sectionsIn splits patches by file. A file that becomes a link has two patches with the same first line.
func sectionsIn(patches string) (sections []string) {
	start, at, header := 0, 0, ""
	for line := range strings.Lines(patches) {
		if strings.HasPrefix(line, "diff --git ") && line != header {
			if at > 0 {
				sections = append(sections, patches[start:at])
			}
			start, header = at, line
		}
		at += len(line)
	}
	return append(sections, patches[start:])
}

func (d Diff) String() string {
	var all strings.Builder
	for _, file := range d {
		all.WriteString(file.Patch)
	}
	return strings.TrimSuffix(all.String(), "\n")
}

// Paths lists the files.
func (d Diff) Paths() (paths []string) {
	for _, file := range d {
		paths = append(paths, file.Path)
	}
	return paths
}

// ID hashes the diff without its line numbers and the ids of its text files, so that it stays the same after the base has
// been merged in with changes elsewhere.
func (d Diff) ID() string {
	sum, index := sha256.New(), ""
	for line := range strings.Lines(d.String()) {
		switch {
		case strings.HasPrefix(line, "index "):
			index = line
			continue
		case strings.HasPrefix(line, "Binary files "):
			line += index
		case strings.HasPrefix(line, "@@ "):
			line = "@@\n"
		}
		sum.Write([]byte(line))
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// Fit splits the diff into the files that fit in size bytes and the rest. The smallest come first, so that a large file
// cannot crowd out a small one. A patch that is no text is among the rest.
func (d Diff) Fit(size int) (shown, rest Diff) {
	fits := map[string]bool{}
	for _, file := range slices.SortedStableFunc(slices.Values(d), func(a, b File) int { return cmp.Compare(len(a.Patch), len(b.Patch)) }) {
		if len(file.Patch) <= size && !strings.Contains(file.Patch, "\x00") {
			fits[file.Path] = true
			size -= len(file.Patch)
		}
	}
	for _, file := range d {
		if fits[file.Path] {
			shown = append(shown, file)
		} else {
			rest = append(rest, file)
		}
	}
	return shown, rest
}
