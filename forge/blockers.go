package forge

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	blockedBy = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)[*_]*\bblocked[ -]by[*_:\s]*(?:-\s+)?#\d+(?:(?:[\s,&]|and|-\s)+#\d+)*`)
	})
	cardNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#\d+`) })
)

// Blockers returns the cards that block c, open or closed: its links and each "Blocked by #N" in its body.
func (c Card) Blockers() []int {
	all := slices.Clone(c.Links)
	if strings.Contains(c.Body, "#") && strings.Contains(strings.ToLower(c.Body), "blocked") { // most cards are spared the regexp
		for _, phrase := range blockedBy().FindAllString(c.Body, -1) {
			all = append(all, numbersIn(phrase)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func numbersIn(phrase string) (numbers []int) {
	for _, ref := range cardNumber().FindAllString(phrase, -1) {
		if n, err := strconv.Atoi(ref[1:]); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// WithBlockers returns body with blockers added to and removed from its "Blocked by" phrases. Hosted forges write
// blockers this way, since a dependency link takes a second request, before which a slot could claim the card.
func WithBlockers(body string, add, remove []int) string {
	body = blockedBy().ReplaceAllStringFunc(body, func(phrase string) string {
		named := numbersIn(phrase)
		kept := slices.DeleteFunc(slices.Clone(named), func(n int) bool { return slices.Contains(remove, n) })
		if len(kept) == len(named) {
			return phrase
		}
		return blockedByPhrase(kept)
	})
	have := Card{Body: body}.Blockers()
	add = slices.DeleteFunc(slices.Clone(add), func(n int) bool { return slices.Contains(have, n) })
	if len(add) > 0 {
		body = strings.TrimLeft(strings.TrimRight(body, "\n")+"\n\n"+blockedByPhrase(add), "\n")
	}
	return body
}

func blockedByPhrase(numbers []int) string {
	if len(numbers) == 0 {
		return ""
	}
	return "Blocked by " + Numbers(numbers, ", ")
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
