package excerpt

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

// gapBytes is the most that a line which marks a gap takes.
const gapBytes = 32

// share is one passage's part of an excerpt.
type share struct {
	length  int
	waiting []entry // the most telling first
	chosen  []entry
}

// render lets the passages take turns to add a line until the excerpt is full, so that one long failure cannot crowd
// out the others.
func render(passages []*passage) (body string, shown int) {
	shares := make([]share, len(passages))
	for i, p := range passages {
		entries, length := p.entries()
		shares[i] = share{length: length, waiting: byImportance(entries)}
	}
	room := MaxBytes - noteBytes
	for growing := true; growing; {
		growing = false
		for i := range shares {
			if shown < maxLines && shares[i].grow(&room) {
				shown++
				growing = true
			}
		}
	}
	var lines []string
	for _, s := range shares {
		lines = append(lines, s.lines()...)
	}
	return strings.Join(lines, "\n"), shown
}

// byImportance sorts a passage's lines by their distance from a key line.
func byImportance(entries []entry) []entry {
	var keys []int
	for _, e := range entries {
		if e.isKey {
			keys = append(keys, e.index)
		}
	}
	distance := func(e entry) int {
		nearest := math.MaxInt
		for _, key := range keys {
			nearest = min(nearest, max(key-e.index, e.index-key))
		}
		return nearest
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(distance(a), distance(b)) })
	return entries
}

// grow chooses one more line if there is room for it, and takes that room.
func (s *share) grow(room *int) bool {
	if len(s.waiting) == 0 {
		return false
	}
	next := s.waiting[0]
	next.text = printable(next.text)
	cost := len(next.text) + 1
	extendsRun := slices.ContainsFunc(s.chosen, func(e entry) bool { return e.index == next.index-1 || e.index == next.index+1 })
	if !extendsRun {
		cost += gapBytes
	}
	if cost > *room {
		return false
	}
	*room -= cost
	s.waiting = s.waiting[1:]
	s.chosen = append(s.chosen, next)
	return true
}

// lines returns the chosen lines in their order, with a mark for each gap.
func (s *share) lines() (lines []string) {
	if len(s.chosen) == 0 {
		return nil
	}
	slices.SortFunc(s.chosen, func(a, b entry) int { return cmp.Compare(a.index, b.index) })
	next := 0
	markGap := func(until int) {
		if until > next {
			lines = append(lines, fmt.Sprintf("[… %s]", text.Count(until-next, "line")))
		}
	}
	for _, e := range s.chosen {
		markGap(e.index)
		lines = append(lines, e.text)
		next = e.index + 1
	}
	markGap(s.length)
	return lines
}
