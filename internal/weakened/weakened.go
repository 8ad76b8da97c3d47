// Package weakened finds what a change takes away from the tests that were there before it.
package weakened

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testfile"
)

// Report has one finding for each file whose tests were weakened, in the order of git's diff.
type Report []Finding

// Finding is what a change took from one file.
type Finding struct {
	Kind    Kind
	Path    string   // on the base
	NewPath string   // "" unless the file was renamed
	Removed int      // lines that were removed, changed or commented out
	Tests   []string // the names of the tests that held those lines, where they are known
	Skips   []Skip
}

// Kind is what became of a file.
type Kind int

// The kinds of finding. Only Edited has lines and skips.
const (
	Edited     Kind = iota
	Deleted         // the file is gone
	NotATest        // it was renamed to a name under which it is no test
	Uncompared      // it changed, and is binary, too large or a submodule
)

// Skip is an added line that keeps a test, or the rest of one, from running.
type Skip struct {
	Line int // in the file as changed
	Text string
}

// Find compares the tests of head with those of base, which is their merge base. Without testGlobs, test files are
// recognised by their usual names. It runs at most three git processes.
func Find(ctx context.Context, repo *git.Repo, base, head string, testGlobs []string) (Report, error) {
	changes, err := listChanges(ctx, repo, base, head)
	if err != nil {
		return nil, fmt.Errorf("list the changed tests: %w", err)
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return !holdsTests(c.oldPath, testGlobs) })
	contents, err := readBlobs(ctx, repo, blobsToRead(changes, testGlobs))
	if err != nil {
		return nil, fmt.Errorf("read the changed tests (`git fsck` checks the repository): %w", err)
	}
	var report Report
	for _, c := range changes {
		if finding, weakened := judge(c, contents, testGlobs); weakened {
			report = append(report, finding)
		}
	}
	return report, nil
}

func holdsTests(file string, globs []string) bool {
	return testfile.Is(file, globs) || testfile.MayHold(file)
}

func blobsToRead(changes []change, globs []string) (ids []string) {
	for _, c := range changes {
		switch {
		case c.newPath != "" && c.oldBlob != c.newBlob:
			ids = append(ids, c.oldBlob, c.newBlob)
		case !testfile.Is(c.oldPath, globs): // only its content tells whether it held tests
			ids = append(ids, c.oldBlob)
		}
	}
	return ids
}

// judge reports whether a change weakens a file's tests, and how. contents lacks the blobs that could not be read.
func judge(c change, contents map[string]string, globs []string) (_ Finding, weakened bool) {
	finding := Finding{Path: c.oldPath}
	if c.newPath != c.oldPath {
		finding.NewPath = c.newPath
	}
	before, hasBefore := contents[c.oldBlob]
	after, hasAfter := contents[c.newBlob]
	whole := testfile.Is(c.oldPath, globs)
	oldLines := testLines(c.oldPath, before, whole)
	switch {
	case !whole && hasBefore && len(oldLines) == 0:
		return Finding{}, false
	case c.newPath == "":
		finding.Kind = Deleted
	case !staysATest(c.oldPath, c.newPath, globs):
		finding.Kind = NotATest
	case c.oldBlob == c.newBlob:
		return Finding{}, false
	case !hasBefore || !hasAfter || isBinary(before):
		finding.Kind = Uncompared
	default:
		removed, added := compare(oldLines, testLines(c.newPath, after, whole))
		finding.Removed = len(removed)
		finding.Tests = testNames(removed)
		finding.Skips = skipsAmong(added)
		return finding, finding.Removed > 0 || len(finding.Skips) > 0
	}
	return finding, true
}
