package proof

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testfile"
)

// change is a test file as the card's head has it.
type change struct{ file, mode, object string }

func (c change) isDeletion() bool { return c.mode == "000000" }

// isSeparable reports whether a file holds only tests, and can be put on the base by itself. In Rust and Zig, a test file
// among the sources is compiled only if the code declares it.
func isSeparable(file string, globs []string) bool {
	if !testfile.Is(file, globs) {
		return false
	}
	if !testfile.MayHold(file) {
		return true
	}
	folders := strings.Split(path.Dir(file), "/")
	tests := slices.Index(folders, "tests")
	return tests >= 0 && !slices.Contains(folders[:tests], "src")
}

// testChanges returns the separable test files that the card adds, modifies or deletes.
func testChanges(ctx context.Context, request Request) (changes []change, err error) {
	fields, err := request.Repo.Paths(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none",
		"--end-of-options", request.Base, request.Head, "--")
	if err != nil {
		return nil, err
	}
	for entry := range slices.Chunk(fields, 2) {
		header := strings.Fields(entry[0]) // ":MODE MODE OBJECT OBJECT STATUS", the old before the new
		if file := entry[1]; isSeparable(file, request.Tests) {
			changes = append(changes, change{file: file, mode: header[1], object: header[3]})
		}
	}
	return changes, nil
}

// treeWith writes the tree of base plus changes. It touches no worktree or index.
func treeWith(ctx context.Context, repo *git.Repo, base string, changes []change) (string, error) {
	scratch, discard, err := repo.Scratch(ctx)
	if err != nil {
		return "", err
	}
	defer discard()
	if _, err := scratch.Run(ctx, "read-tree", base); err != nil {
		return "", err
	}
	var entries strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", c.mode, c.object, c.file)
	}
	if _, err := scratch.Feed(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return scratch.Run(ctx, "write-tree")
}
