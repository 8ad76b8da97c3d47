package issuetext

import (
	"slices"
	"strings"
)

// idioms are fixed runs of words.
type idioms [][]string

func idiomsOf(phrases ...string) (all idioms) {
	for _, phrase := range phrases {
		all = append(all, strings.Fields(phrase))
	}
	return all
}

// endAt returns the index after the idiom that starts at tokens[at], or 0 if none does.
func (all idioms) endAt(tokens []token, at int) int {
	for _, words := range all {
		end := at + len(words)
		if end <= len(tokens) && slices.EqualFunc(tokens[at:end], words, func(t token, word string) bool { return t.text == word }) {
			return end
		}
	}
	return 0
}

var (
	conjunctions = idiomsOf("as well as", "along with", "together with", "in addition to", "followed by")
	additions    = setOf("also and plus")
	waivers      = idiomsOf("optional", "nice to have", "not blocking", "not a blocker", "not a hard blocker", "non - blocking",
		"nonblocking", "not required")
)

// joinLists turns the longer ways to continue a list into "and": "#1 as well as #2" and "#1. Also #2".
func joinLists(tokens []token) {
	for i := range tokens {
		for j := range conjunctions.endAt(tokens[i:], 0) {
			tokens[i+j].text = "and"
		}
		if tokens[i].text == "." && isAddition(tokens[i+1:]) {
			tokens[i].text = "and"
		}
	}
}

// isAddition tells "Also #2" from "Also #2 is related".
func isAddition(tokens []token) bool {
	return additions[textAt(tokens, 0)] && startsWithReference(tokens[1:]) && !startsWithSubject(tokens[1:])
}

// strikeWaived strikes the reference before a remark like "(optional)". The remark must be a whole clause, since the
// same words occur in titles: "#4 (optional fields)".
func strikeWaived(tokens []token) {
	var last *token // of this sentence
	for i, t := range tokens {
		switch {
		case t.isReference():
			last = &tokens[i]
		case t.text == ".":
			last = nil
		case last != nil && tokens[i-1].kind == mark:
			end := waivers.endAt(tokens, i)
			if end == len(tokens) || end > 0 && remarkEnds[tokens[end].text] {
				last.struck = true
			}
		}
	}
}

var remarkEnds = setOf(". , ; ) |")
