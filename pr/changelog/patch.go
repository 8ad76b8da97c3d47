package changelog

import (
	"context"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

// patch is what commits change, in a form that does not depend on where in a file they do it.
type patch struct {
	files map[string]bool
	// balance is how often each line was added, less how often it was removed. A file's mode and a binary file's
	// content count as lines.
	balance map[string]int
}

func newPatch() patch { return patch{files: map[string]bool{}, balance: map[string]int{}} }

// patches holds each commit's change to its first parent, by id.
type patches map[string]patch

func readPatches(ctx context.Context, repo *git.Repo, commits []*commit) (patches, error) {
	read := patches{}
	var request strings.Builder
	for _, c := range commits {
		if _, asked := read[c.id]; asked {
			continue
		}
		read[c.id] = newPatch()
		request.WriteString(c.id)
		if c.isMerge() {
			request.WriteString(" " + c.parents[0])
		}
		request.WriteString("\n")
	}
	if len(read) == 0 {
		return read, nil
	}
	diff, err := repo.Feed(ctx, request.String(), "diff-tree", "--stdin", "--root", "--patch", "--unified=0", "--no-renames", "--full-index")
	if err != nil {
		return nil, err
	}
	read.parse(diff)
	return read, nil
}

func (ps patches) parse(diff string) {
	var current patch
	var file, blobs string
	inHunk := false
	for line := range strings.SplitSeq(diff, "\n") {
		if next, isID := ps[line]; isID {
			current = next
			continue
		}
		word, rest, _ := strings.Cut(line, " ")
		switch {
		case inHunk && strings.HasPrefix(line, "+"):
			current.balance[line[1:]]++
		case inHunk && strings.HasPrefix(line, "-"):
			current.balance[line[1:]]--
		case word == "diff":
			file = rest
			inHunk = false
			current.files[file] = true
		case word == "@@":
			inHunk = true
		case word == "new": // "new mode" or "new file mode"
			current.balance[file+strings.TrimPrefix(rest, "file ")]++
		case word == "old" || word == "deleted":
			current.balance[file+strings.TrimPrefix(rest, "file ")]--
		case word == "index":
			blobs, _, _ = strings.Cut(rest, " ")
		case word == "Binary":
			before, after, _ := strings.Cut(blobs, "..")
			current.balance[before]--
			current.balance[after]++
		}
	}
}

func (ps patches) sum(commits []*commit) patch {
	total := newPatch()
	for _, c := range commits {
		for file := range ps[c.id].files {
			total.files[file] = true
		}
		for line, count := range ps[c.id].balance {
			total.balance[line] += count
		}
	}
	return total
}

// cancels reports whether p removes exactly what other adds, and adds what it removes.
func (p patch) cancels(other patch) bool {
	for _, lines := range []map[string]int{p.balance, other.balance} {
		for line := range lines {
			if p.balance[line]+other.balance[line] != 0 {
				return false
			}
		}
	}
	return true
}

// staysWithin reports whether p changes only files that other changes.
func (p patch) staysWithin(other patch) bool {
	for file := range p.files {
		if !other.files[file] {
			return false
		}
	}
	return true
}
