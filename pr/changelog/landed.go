package changelog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
)

// rebaseStep is the longest that a forge is taken to need between two commits of one rebase.
const rebaseStep = 10 * time.Second

// landedPull is a pull request in the release, with its commits.
type landedPull struct {
	forge.Pull
	// onBase are the commits that it put on the base's first-parent line, MergeCommit first.
	onBase []*commit
	// work are the commits that its author made, without merges. For a squash they are its branch's, if the clone has it.
	work []*commit
}

// landings says which commits belong to which pull request.
type landings struct {
	base     history
	pulls    []*landedPull // in the order of their merges
	byNumber map[int]*landedPull
	owner    map[*commit]*landedPull
	byID     map[string]*commit // those of base and of squashed branches; a rebased commit also has its former id
}

// readLandings finds the commits of pull requests whose merge commits are all in the span.
func readLandings(ctx context.Context, repo *git.Repo, s span, pulls []forge.Pull) (landings, error) {
	revisions := []string{"^" + s.end}
	for _, p := range pulls {
		if p.Head != "" {
			revisions = append(revisions, p.Head)
		}
	}
	// A partial clone would ask the remote for each deleted branch in turn.
	branches, err := readHistory(ctx, repo.With("GIT_NO_LAZY_FETCH=1"), revisions)
	if err != nil {
		return landings{}, err
	}
	l := landings{base: s.history, byNumber: map[int]*landedPull{}, owner: map[*commit]*landedPull{}, byID: map[string]*commit{}}
	for _, c := range l.base.commits {
		l.byID[c.id] = c
	}
	for _, p := range pulls {
		landed := &landedPull{Pull: p, onBase: []*commit{l.byID[p.MergeCommit]}}
		l.pulls = append(l.pulls, landed)
		l.byNumber[p.Number] = landed
		l.own(landed, landed.onBase)
	}
	for _, p := range l.pulls {
		// A branch that was stacked on another also holds that one's commits.
		branch := slices.DeleteFunc(branches.between("", p.Head), func(c *commit) bool { return l.byID[c.id] != nil })
		l.findWork(p, withoutMerges(branch))
		l.own(p, p.work)
	}
	return l, nil
}

func (l landings) own(p *landedPull, commits []*commit) {
	for _, c := range commits {
		if l.owner[c] == nil {
			l.owner[c] = p
			l.byID[c.id] = c
		}
	}
}

// findWork tells the merge method from the commits, since a forge does not record it.
func (l landings) findWork(p *landedPull, branch []*commit) {
	last := p.onBase[0]
	switch {
	case last.isMerge():
		p.work = withoutMerges(l.base.between(last.parents[0], last.id))
	case len(branch) > 0:
		l.extendRebase(p, func(c *commit) bool { return slices.ContainsFunc(branch, c.isCopyOf) })
		if len(p.onBase) == 1 {
			p.work = branch
			return
		}
		for _, original := range branch {
			if i := slices.IndexFunc(p.onBase, original.isCopyOf); i >= 0 {
				l.byID[original.id] = p.onBase[i]
			}
		}
	case !strings.HasSuffix(last.subject(), fmt.Sprintf("(#%d)", p.Number)):
		// Without the branch this is an estimate. One commit too many keeps a note, and one too few could lose it.
		fastForward := p.Head == p.MergeCommit
		l.extendRebase(p, func(c *commit) bool {
			next := p.onBase[len(p.onBase)-1]
			return c.committer == next.committer && (fastForward || next.committed.Sub(c.committed) <= rebaseStep)
		})
	}
	if len(p.work) == 0 {
		p.work = p.onBase
	}
}

// extendRebase adds the commits before a pull request's last one, for as long as they belong to it.
func (l landings) extendRebase(p *landedPull, belongs func(*commit) bool) {
	for c := l.base.firstParent(p.onBase[0]); c != nil; c = l.base.firstParent(c) {
		if l.owner[c] != nil || c.isMerge() || !belongs(c) {
			return
		}
		p.onBase = append(p.onBase, c)
	}
}

func (c *commit) isCopyOf(other *commit) bool {
	return c.authored == other.authored && c.subject() == other.subject()
}

// wraps reports whether c is the merge or squash that stands for all of the pull request's work.
func (p *landedPull) wraps(c *commit) bool {
	return p != nil && c == p.onBase[0] && !slices.Contains(p.work, c)
}

// resolve returns the commits that a mention names, or none if it names something outside the release.
func (l landings) resolve(m mention) []*commit {
	if p := l.byNumber[m.pull]; p != nil {
		return p.work
	}
	c := l.find(m.commit)
	if c == nil {
		return nil
	}
	named := []*commit{c}
	if c.isMerge() {
		mainline := slices.IndexFunc(c.parents, func(id string) bool { return strings.HasPrefix(id, m.mainline) })
		named = l.base.between(c.parents[max(mainline, 0)], c.id)
	}
	var commits []*commit
	for _, each := range named {
		if p := l.owner[each]; p.wraps(each) && !each.isMerge() {
			commits = append(commits, p.work...)
		} else {
			commits = append(commits, each)
		}
	}
	return commits
}

// find returns the only commit whose id starts with prefix, or nil.
func (l landings) find(prefix string) *commit {
	if c := l.byID[prefix]; c != nil || prefix == "" {
		return c
	}
	var found *commit
	for id, c := range l.byID {
		if strings.HasPrefix(id, prefix) {
			if found != nil {
				return nil
			}
			found = c
		}
	}
	return found
}

// landedAt returns the position in the base's history at which a commit arrived. Later is smaller.
func (l landings) landedAt(c *commit) int {
	if p := l.owner[c]; p != nil {
		return p.onBase[0].position
	}
	return c.position
}
