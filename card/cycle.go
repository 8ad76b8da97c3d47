package card

import (
	"slices"

	"github.com/slotkit/slotkit/forge"
)

// cycles returns dependency cycles that can be reached from the given cards, each as a path that ends where it
// began. It finds one whenever there is any, and asks for each card's blockers once.
func cycles(from []int, blockers func(card int) []int) (found [][]int) {
	var path []int
	onPath := map[int]int{}
	seen := map[int]bool{}
	reported := map[int]bool{}
	var walk func(card int)
	walk = func(card int) {
		if at, ok := onPath[card]; ok && !reported[card] {
			found = append(found, append(slices.Clone(path[at:]), card))
			reported[card] = true
		}
		if seen[card] {
			return
		}
		seen[card] = true
		onPath[card] = len(path)
		path = append(path, card)
		for _, next := range blockers(card) {
			walk(next)
		}
		path = path[:len(path)-1]
		delete(onPath, card)
	}
	for _, card := range from {
		walk(card)
	}
	return found
}

func cycleText(path []int) string { return "dependency cycle: " + forge.Numbers(path, " -> ") }
