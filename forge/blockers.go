package forge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/issuetext"
)

// Blockers returns the cards that block c, open or closed: its links, and those that its body names after words like
// "Blocked by" or "Depends on".
func (c Card) Blockers() []int {
	named := issuetext.Body{Text: c.Body, URL: c.URL, Number: c.Number}.Read().Blockers
	all := slices.Concat(c.Links, named)
	slices.Sort(all)
	return slices.Compact(all)
}

// WithBlockers returns body with blockers added as a "Blocked by" line, and with others removed from such a line or
// struck through. Hosted forges write blockers this way, since a dependency link takes a second request, before which a
// slot could claim the card. A body alone does not tell its repository, so blockers that are written as URLs stay.
func WithBlockers(body string, add, remove []int) string {
	return issuetext.Body{Text: body}.Edit(add, remove)
}

// Numbers writes card numbers as "#1, #2", with the given separator.
func Numbers(numbers []int, separator string) string {
	refs := make([]string, len(numbers))
	for i, n := range numbers {
		refs[i] = fmt.Sprintf("#%d", n)
	}
	return strings.Join(refs, separator)
}

// HasLabel reports whether c has a label, in any letter case.
func (c Card) HasLabel(name string) bool {
	return slices.ContainsFunc(c.Labels, func(label string) bool { return strings.EqualFold(label, name) })
}
