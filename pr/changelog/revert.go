package changelog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

// reverts says which commits of a release revert which.
type reverts struct {
	landings
	targets    map[*commit][]*commit
	revertedBy map[*commit][]*commit
	outside    map[*landedPull]bool // it reverts something that is not in the release
	pushed     []*commit            // these do too, and belong to no pull request
	undone     map[*commit]bool     // a cache for isUndone
}

// findReverts reads the messages of a release's commits and pull requests. home is the repository's web page.
func findReverts(l landings, home string) reverts {
	r := reverts{
		landings:   l,
		targets:    map[*commit][]*commit{},
		revertedBy: map[*commit][]*commit{},
		outside:    map[*landedPull]bool{},
		undone:     map[*commit]bool{},
	}
	commits := slices.Clone(l.base.commits)
	for _, p := range l.pulls {
		for _, c := range p.work {
			if l.base.byID[c.id] == nil {
				commits = append(commits, c)
			}
		}
	}
	for _, c := range commits {
		if l.owner[c].wraps(c) {
			continue
		}
		mentions := mentionsIn(c.message, home)
		r.link(c, r.named(c, mentions))
		if l.owner[c] == nil && slices.ContainsFunc(mentions, func(m mention) bool { return len(r.resolve(m)) == 0 }) {
			r.pushed = append(r.pushed, c)
		}
	}
	for _, p := range l.pulls {
		r.linkDescription(p, home)
	}
	return r
}

// named resolves the mentions that were found in a commit, or in the pull request that it landed.
func (r reverts) named(in *commit, mentions []mention) []*commit {
	var named []*commit
	for _, m := range mentions {
		targets := r.resolve(m)
		if len(targets) == 0 {
			r.outside[r.owner[in]] = true
		}
		for _, target := range targets {
			// A number can name the pull request that it stands in, or a later one.
			if m.pull == 0 || r.landedAt(target) > r.landedAt(in) {
				named = append(named, target)
			}
		}
	}
	return named
}

func (r reverts) link(revert *commit, targets []*commit) {
	for _, target := range targets {
		if !slices.Contains(r.revertedBy[target], revert) {
			r.targets[revert] = append(r.targets[revert], target)
			r.revertedBy[target] = append(r.revertedBy[target], revert)
		}
	}
}

// linkDescription credits what a pull request as a whole says that it reverts to its commits, so that reverting those
// takes it back.
func (r reverts) linkDescription(p *landedPull, home string) {
	last := p.onBase[0]
	mentions := mentionsIn(p.Title+"\n\n"+p.Body, home)
	if p.wraps(last) && !giteaSubject().MatchString(p.Title) {
		mentions = append(mentions, mentionsIn(last.message, home)...)
	}
	// What one commit names stays that commit's alone: it may be reverted while the others stand.
	known := r.targetsOf(p)
	named := slices.DeleteFunc(r.named(last, mentions), func(c *commit) bool { return r.owner[c] == p || slices.Contains(known, c) })
	for _, c := range p.work {
		r.link(c, named)
	}
}

// targetsOf returns the commits of others that a pull request reverts, merges apart.
func (r reverts) targetsOf(p *landedPull) []*commit {
	var targets []*commit
	for _, c := range p.work {
		for _, target := range r.targets[c] {
			if r.owner[target] != p && !target.isMerge() && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// isUndone reports whether a revert of c is still in effect at the end of the release.
func (r reverts) isUndone(c *commit) bool {
	if undone, known := r.undone[c]; known {
		return undone
	}
	r.undone[c] = false // ends the recursion should edited bodies form a cycle
	r.undone[c] = slices.ContainsFunc(r.revertedBy[c], func(revert *commit) bool { return !r.isUndone(revert) })
	return r.undone[c]
}

// netWork returns a pull request's commits, without those that cancel each other within it.
func (r reverts) netWork(p *landedPull) []*commit {
	cancelled := map[*commit]bool{}
	for _, c := range p.work { // a revert comes before its target
		if cancelled[c] {
			continue
		}
		for _, target := range r.targets[c] {
			if r.owner[target] == p {
				cancelled[c] = true
				cancelled[target] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.work), func(c *commit) bool { return cancelled[c] })
}

// isReverted reports whether all of a pull request is undone at the end of the release.
func (r reverts) isReverted(p *landedPull) bool {
	work := r.netWork(p)
	return len(work) > 0 && all(work, r.isUndone)
}

// wasReverted is isReverted, but also counts reverts that were taken back.
func (r reverts) wasReverted(p *landedPull) bool {
	work := r.netWork(p)
	return len(work) > 0 && all(work, func(c *commit) bool { return len(r.revertedBy[c]) > 0 })
}

// revertsOnlyWithin reports whether a pull request reverts something, and all of that is a whole change in the release.
func (r reverts) revertsOnlyWithin(p *landedPull) bool {
	targets := r.targetsOf(p)
	return len(targets) > 0 && !r.outside[p] && all(targets, func(c *commit) bool {
		return r.owner[c] == nil || r.wasReverted(r.owner[c])
	})
}

// restorers returns the pull requests that revert a revert of p.
func (r reverts) restorers(p *landedPull) []*landedPull {
	var restorers []*landedPull
	for _, c := range p.work {
		for _, revert := range r.revertedBy[c] {
			for _, restore := range r.revertedBy[revert] {
				if other := r.owner[restore]; other != nil && other != p {
					restorers = append(restorers, other)
				}
			}
		}
	}
	return restorers
}

// reason says what reverted a pull request.
func (r reverts) reason(p *landedPull) string {
	var names []string
	for _, c := range r.netWork(p) {
		for _, revert := range r.revertedBy[c] {
			name := "commit " + git.Short(revert.id)
			if other := r.owner[revert]; other != nil {
				name = fmt.Sprintf("#%d", other.Number)
			}
			if !r.isUndone(revert) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return "reverted by " + strings.Join(names, ", ")
}

// pushedGaps returns the reverts of earlier releases' changes that have no pull request to hold a note, the oldest first.
func (r reverts) pushedGaps() (gaps []Gap) {
	for _, c := range slices.Backward(r.pushed) {
		if !r.isUndone(c) {
			reason := fmt.Sprintf("commit %s reverts a change from before this release, and has no pull request", git.Short(c.id))
			gaps = append(gaps, Gap{Title: c.subject(), Reason: reason})
		}
	}
	return gaps
}

func all(commits []*commit, holds func(*commit) bool) bool {
	return !slices.ContainsFunc(commits, func(c *commit) bool { return !holds(c) })
}
