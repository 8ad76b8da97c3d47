package issuetext

import "slices"

// reach is where in a list its first reference may stand.
type reach int

const (
	direct   reach = iota // at the start: "#4", "issue #4"
	cited                 // also in brackets or after "from": "the API (#4)"
	anywhere              // "the API work in #4"
)

// readList reads the blockers of "#1 (the schema), #2 and the API (#3)", and reports whether it has any, read or not.
// A reference in a remark is none.
func (r *reader) readList(l *line, tokens []token, first reach) (found bool) {
	afterBareReference := false
	for len(tokens) > 0 {
		part := tokens[:partEnd(tokens)]
		tokens = tokens[min(len(part)+1, len(tokens)):]
		start := skip(part, 0, leadIns)
		at := slices.IndexFunc(part, token.isReference)
		switch {
		case start == len(part):
			continue
		case at >= 0 && (isTurned(part, at) || isReversed(part, at)):
			return found
		case at >= 0 && (at == start || found && isListed(part, at) || !found && first.covers(part, at)):
			r.readRun(l, part, at, blocker)
			found = true
		case looksLikeReference(part, start, found || first == anywhere), at < 0 && afterBareReference && isNamedWork(part):
			r.add(l, part[start], blocker)
			found = true
		case !found && first != anywhere:
			return false
		}
		afterBareReference = at == len(part)-1
	}
	return found
}

// partEnd returns the index of the first separator outside brackets.
func partEnd(tokens []token) int {
	depth := 0
	for i, t := range tokens {
		switch {
		case t.text == "(":
			depth++
		case t.text == ")":
			depth--
		case depth <= 0 && separators[t.text]:
			return i
		}
	}
	return len(tokens)
}

func (first reach) covers(part []token, at int) bool {
	before := textAt(part, skipBack(part, at-1, issueNouns))
	return first == anywhere || first == cited && (before == "(" || before == "from")
}

// isListed reports whether a later part of a list names one more blocker, rather than going on in prose.
func isListed(part []token, at int) bool {
	return cited.covers(part, at) && textAt(part, at-1) != "from" || textAt(part, at-1) == ":" || part[0].text == "the"
}

// isTurned reports whether the words just before a reference make it something else: "see also #7", "blocks #4".
func isTurned(part []token, at int) bool {
	for i := at - 1; i >= 0 && part[i].text != "("; i-- {
		text := part[i].text
		if turns[text] {
			return text != "fix" || textAt(part, i-1) != "the" // "the fix in #4"
		}
		if independence.endAt(part, i) > 0 {
			return true
		}
		if !leadIns[text] && !prepositions[text] && text != "is" {
			break
		}
	}
	return false
}

// isReversed reports whether the reference at an index is the one that waits: "#4 depends on this".
func isReversed(tokens []token, at int) bool {
	k, end := keywordAt(tokens, skip(tokens, at+1, adverbs))
	return end > 0 && !k.ordering && textAt(tokens, end) == "this"
}

var rangeMarks = setOf("- . to through thru")

// readRun records the reference at an index, and those that follow it with nothing but marks between.
func (r *reader) readRun(l *line, part []token, at int, as role) {
	for i := at; i < len(part); i++ {
		t := part[i]
		switch {
		case t.isReference():
			r.add(l, t, as)
		case isRange(part, i):
			r.markUnread(l)
		case !separators[t.text] && t.text != "-" && !issueNouns[t.text]:
			return
		}
	}
}

// isRange reports whether the token at an index joins the ends of "#1-#3" or "#1 to #3", whose middle nothing names.
func isRange(part []token, at int) bool {
	if !rangeMarks[part[at].text] || at+1 == len(part) || !part[at-1].isReference() || part[at-1].struck {
		return false
	}
	from := part[at-1]
	to := part[at+1]
	if part[at].kind == word {
		return to.isReference()
	}
	return from.end == part[at].start && to.start == part[at].end && (to.isReference() || to.kind == numeral)
}

// looksLikeReference reports whether a part of a list is "JIRA-7" or "issue 12", or "12" where a blocker is expected.
func looksLikeReference(part []token, at int, isExpected bool) bool {
	isAlone := at+1 == len(part) || part[at+1].text == "("
	return part[at].kind == ticket || part[at].kind == numeral && isAlone && isExpected || isNumberedIssue(part, at)
}

func isNumberedIssue(tokens []token, at int) bool {
	return tokens[at].kind == numeral && issueNouns[textAt(tokens, at-1)]
}

// isNamedWork reports whether a part of a list is a short name, as in "#1 and the API work".
func isNamedWork(part []token) bool {
	const mostWords = 4
	return part[0].text == "the" && len(part) <= mostWords && !hasWord(part, verbs)
}
