package changelog

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/pr/note"
)

// omissions returns the pull requests whose notes do not appear because of a revert, by number, each with its reason.
// The reason is "" for one that only reverts a change in the release: nothing is missing then.
func omissions(ctx context.Context, repo *git.Repo, r reverts) (map[int]string, error) {
	undoes := map[*landedPull][]*commit{}
	var toCompare []*commit
	for _, p := range r.pulls {
		if r.revertsOnlyWithin(p) {
			undoes[p] = r.asLanded(r.targetsOf(p))
			toCompare = append(toCompare, p.onBase...)
			toCompare = append(toCompare, undoes[p]...)
		}
	}
	diffs, err := readPatches(ctx, repo, toCompare)
	if err != nil {
		return nil, err
	}
	omitted := map[int]string{}
	for _, p := range slices.Backward(r.pulls) { // a pull request's fate can depend on that of a later one
		if len(undoes[p]) > 0 && isOnlyRevert(p, diffs.sum(p.onBase), diffs.sum(undoes[p])) {
			omitted[p.Number] = ""
			continue
		}
		if r.isReverted(p) {
			omitted[p.Number] = r.reason(p)
			continue
		}
		for _, later := range r.restorers(p) {
			if _, gone := omitted[later.Number]; !gone && r.wasReverted(p) && replacesNote(later, p) {
				omitted[p.Number] = fmt.Sprintf("reverted, and landed again by #%d", later.Number)
			}
		}
	}
	return omitted, nil
}

// asLanded replaces all the commits of a pull request with what it put on the base, which includes how its conflicts
// were resolved.
func (r reverts) asLanded(commits []*commit) []*commit {
	var landed []*commit
	isWhole := map[*landedPull]bool{}
	for _, c := range commits {
		p := r.owner[c]
		switch {
		case isWhole[p]:
		case p != nil && all(p.work, func(c *commit) bool { return slices.Contains(commits, c) }):
			isWhole[p] = true
			landed = append(landed, p.onBase...)
		default:
			landed = append(landed, c)
		}
	}
	return landed
}

// isOnlyRevert reports whether a pull request that makes the change own does nothing but undo the change undone.
func isOnlyRevert(p *landedPull, own, undone patch) bool {
	if own.cancels(undone) {
		return true
	}
	// A revert that met a conflict is not the exact inverse, so within the same files its subjects are believed.
	saysSo := all(p.work, func(c *commit) bool { return isRevertSubject(c.subject()) }) || len(p.work) == 1 && isRevertSubject(p.Title)
	return saysSo && own.staysWithin(undone)
}

// replacesNote reports whether later has a note for the same card as earlier, or the same note.
func replacesNote(later, earlier *landedPull) bool {
	laterNote, err := note.Parse(later.Body)
	if err != nil || laterNote.None {
		return false
	}
	if number := card.OfBranch(later.Branch); number != 0 && number == card.OfBranch(earlier.Branch) {
		return true
	}
	earlierNote, err := note.Parse(earlier.Body)
	return err == nil && earlierNote.Text == laterNote.Text
}
