package card

import (
	"cmp"
	"slices"

	"github.com/slotkit/slotkit/internal/pathspec"
)

// plannedPaths returns the files, folders and globs that the card's approved plan touches.
func (c Claim) plannedPaths() (paths []string) {
	if c.Approval == nil {
		return nil
	}
	for path := range c.Approval.Digests {
		paths = append(paths, path)
	}
	return paths
}

// preferDisjoint moves each card whose planned paths overlap those of a card in progress behind the others of its rank.
// entries are in queue order.
func preferDisjoint(entries []Entry) {
	var taken []string
	for _, e := range entries {
		if e.State == Working || e.State == HandedOff {
			taken = append(taken, e.Claim.plannedPaths()...)
		}
	}
	if len(taken) == 0 {
		return
	}
	overlaps := map[int]int{}
	for _, e := range entries {
		if e.State == Ready && pathspec.Overlap(e.Claim.plannedPaths(), taken) {
			overlaps[e.Number] = 1
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(a.rank()-b.rank(), overlaps[a.Number]-overlaps[b.Number])
	})
}
