package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Removed is the commits of a branch that were once on the base, and that a force-push took off it.
type Removed struct {
	Count int
	Tips  []string // those that no other descends from
}

// FindRemoved returns the commits of head that the base has lost. It knows the base's past from this clone's reflog, and
// from fork, a commit that the base once had, or "".
func (s *Shared) FindRemoved(ctx context.Context, branch, base, head, fork string) (Removed, error) {
	past, err := s.pastTips(ctx, branch)
	if err != nil {
		return Removed{}, err
	}
	revisions := strings.Join(append(past, strings.Fields(fork)...), "\n")
	if revisions == "" {
		return Removed{}, nil
	}
	lost, err := s.Repo.Feed(ctx, revisions+"\n^"+base+"\n", "rev-list", "--ignore-missing", "--stdin")
	if err != nil || lost == "" {
		return Removed{}, err
	}
	ahead, err := s.Repo.Run(ctx, "rev-list", "--parents", base+".."+head, "--")
	return removedAmong(ahead, strings.Fields(lost)), err
}

// removedAmong picks the lost commits from a listing of commits with their parents.
func removedAmong(listing string, lost []string) (removed Removed) {
	slices.Sort(lost)
	isParent := map[string]bool{}
	for line := range strings.Lines(listing) {
		ids := strings.Fields(line)
		if _, isLost := slices.BinarySearch(lost, ids[0]); !isLost {
			continue
		}
		removed.Count++
		removed.Tips = append(removed.Tips, ids[0])
		for _, parent := range ids[1:] {
			isParent[parent] = true
		}
	}
	removed.Tips = slices.DeleteFunc(removed.Tips, func(commit string) bool { return isParent[commit] })
	return removed
}

// pastTips returns the commits at which this clone has seen a shared branch.
func (s *Shared) pastTips(ctx context.Context, branch string) ([]string, error) {
	ref := s.Local("refs/heads/" + branch)
	listed, err := s.Repo.Run(ctx, "rev-list", "--walk-reflogs", ref, "--")
	tips := strings.Fields(listed)
	if err != nil || len(tips) == 0 {
		return nil, err
	}
	// A clone logs nothing of the commit that it began with, except as what the first entry replaced.
	first, err := s.Repo.Resolve(ctx, ref+"@{"+strconv.Itoa(len(tips))+"}")
	if ExitedWith(err, 128) { // the first entry created the ref
		err = nil
	}
	return append(tips, strings.Fields(first)...), err
}

// Without returns a commit with the files of base and the history of both base and others. Merging a branch into it
// brings only what the branch has added since those others.
func (r *Repo) Without(ctx context.Context, base string, others ...string) (string, error) {
	return r.Internal().Commit(ctx, base+"^{tree}", "Leave out removed commits", append([]string{base}, others...)...)
}
