package issuetext

import "slices"

// A phrase is a keyword and the rest of its sentence: "Depends on #4 and #5".

// phrase is where a keyword stands in its line.
type phrase struct {
	keyword
	at, end int // the keyword's tokens
	// startsLine is set when only a qualifier comes before it, and startsSentence also after a full stop.
	startsLine, startsSentence bool
	aboutSelf                  bool // "This is blocked by"
	isLabel                    bool // a heading, a bold line, or before a colon
}

var (
	qualifiers   = setOf("- ( status note : currently still also hard soft known open direct external upstream")
	sentenceEnds = setOf(". |")
	clauseEnds   = setOf(". | , ; ( - :")
	labelWords   = setOf("/ & and or")
	pointers     = setOf("( - , . : see")
	// otherWork tells the question "Does this depend on anything?" from "Does this depend on the browser?".
	otherWork = setOf("anything something other another")
)

// maxLookBack is how many tokens before a keyword are searched for its subject.
const maxLookBack = 8

func (r *reader) readPhrases(l *line) {
	for i := 0; i < len(l.tokens); i++ {
		r.readInverted(l, i)
		if isBlockedStatus(l.tokens, i) {
			r.readStatus(l, i)
		} else if p, ok := r.phraseAt(l, i); ok {
			r.readPhrase(l, p)
			i = p.end - 1
		}
	}
	if l.kind == heading && r.underHeading == nil && mentionsBlockers(l) {
		r.underHeading = &section{opener: l, isMixed: true, isFirm: hasWord(l.tokens, otherWork)}
	}
}

// isBlockedStatus reports whether the token at an index is the value of the field "Status: blocked".
func isBlockedStatus(tokens []token, at int) bool {
	if tokens[at].text != "blocked" || tokens[at].struck || textAt(tokens, at-2) != "status" || tokens[at-1].kind != mark {
		return false
	}
	_, end := keywordAt(tokens, at)
	startsField := tokens[at-2].startsLine || sentenceEnds[textAt(tokens, at-3)]
	return startsField && end == at+1 && textAt(tokens, end) != "/" // a template offers "blocked / ready"
}

func (r *reader) readStatus(l *line, at int) {
	r.blockedStatus = l
	start := skip(l.tokens, at+1, pointers)
	r.readList(l, l.tokens[start:objectEnd(l.tokens, start)], direct)
}

// mentionsBlockers reports whether a heading is one like "Risks and dependencies" or "Is this blocked by anything?".
func mentionsBlockers(l *line) bool {
	if hasWord(l.tokens, negations) || slices.ContainsFunc(l.tokens, token.isReference) {
		return false
	}
	for i := range l.tokens {
		if k, end := keywordAt(l.tokens, i); end > 0 && (k.isNoun || k.firmness > weak) {
			return textAt(l.tokens, end) != "this" // "What depends on this" is the reverse
		}
	}
	return false
}

// phraseAt returns the phrase whose keyword is at an index, unless it is denied or speaks of another issue.
func (r *reader) phraseAt(l *line, at int) (phrase, bool) {
	k, end := keywordAt(l.tokens, at)
	if end == 0 {
		return phrase{}, false
	}
	before := l.tokens[max(0, at-maxLookBack):at]
	last := len(before) - 1
	// A look-back that was cut short shows no start.
	startsAfter := func(i int) bool { return i < 0 && at <= maxLookBack || sentenceEnds[textAt(before, i)] }
	isOtherSubject := func(i int) bool {
		return i >= 0 && i <= last && before[i].isReference() && before[i].number != r.own && startsAfter(i-1)
	}
	subject := skipBack(before, last, adverbs)
	isPast := pastWords[textAt(before, subject)] && !isRenewed(l.tokens[end:objectEnd(l.tokens, end)])
	// The last word of the line above may be the value of another field.
	if (negations[textAt(before, subject)] || isPast || isOtherSubject(subject)) && !l.tokens[at].startsLine || textAt(before, subject) == "not" {
		return phrase{}, false
	}
	opening := skipBack(before, last, qualifiers)
	p := phrase{keyword: k, at: at, end: end, startsSentence: startsAfter(opening)}
	p.startsLine = p.startsSentence && opening < 0
	p.aboutSelf = selves[textAt(before, subject)] && startsAfter(skipBack(before, subject, selves))
	startsClause := p.startsSentence || l.tokens[at].startsLine || clauseEnds[textAt(before, last)]
	p.isLabel = startsClause && textAt(l.tokens, end) == ":" || p.startsSentence && isTitle(l, end)
	if k.ordering {
		p.isLabel = false    // "Before:" and "After:" label screenshots
		first := len(before) // of the sentence
		for first > 0 && !sentenceEnds[before[first-1].text] {
			first--
		}
		return p, !isOtherSubject(first) && p.ordersWork(l.tokens, before) // not "#7 can start after #4"
	}
	return p, !k.isNoun || startsClause && textAt(l.tokens, end) != "of" // "Dependency of #4" is the reverse
}

// ordersWork tells "Start after #4" and "Cannot be done before #4" from "It broke after #4" and "Do it before #4".
func (p phrase) ordersWork(tokens, before []token) bool {
	isAboutStart := hasWord(before[max(0, len(before)-3):], beginnings)
	switch tokens[p.at].text {
	case "after", "once", "pending":
		return willFinish(tokens, p.end) || (p.startsSentence || isAboutStart) && textAt(tokens, p.end+1) != "was"
	case "when":
		return (p.startsSentence || isAboutStart) && willFinish(tokens, p.end)
	case "before":
		return isAboutStart && hasWord(before, negations)
	}
	return isAboutStart
}

// willFinish reports whether the tokens from an index on are like "#4 lands" or "#4 and #5 are merged".
func willFinish(tokens []token, at int) bool {
	_, end := referencesAt(tokens, at)
	verb := skip(tokens, end, auxiliaries)
	return end > 0 && (finishes[textAt(tokens, verb)] || verb > end && finished[textAt(tokens, verb)])
}

// isRenewed reports whether a sentence about the past goes on to the present: "#1, now by #2" or "#1, and still is".
func isRenewed(tokens []token) bool {
	now := slices.IndexFunc(tokens, func(t token) bool { return t.text == "now" || t.text == "still" })
	return now >= 0 && (tokens[now].text == "still" || startsWithReference(tokens[now+1:]))
}

// isTitle reports whether the keyword that ends at an index is all that a heading, a line or a table's cell says, but
// for a remark or a second keyword.
func isTitle(l *line, end int) bool {
	next := textAt(l.tokens, end)
	switch {
	case end == len(l.tokens):
		return true
	case next == "|":
		return l.kind == row || l.kind == header
	}
	return (l.kind == heading || l.bold) && (next == "(" || next == "." || labelWords[next])
}

// isFirm reports whether the phrase announces a blocker, whatever follows it.
func (p phrase) isFirm() bool {
	switch p.firmness {
	case firm:
		return p.isLabel || p.startsSentence || p.aboutSelf
	case firmAtStart:
		return p.isLabel || p.startsLine
	case firmAsLabel:
		return p.isLabel
	}
	return false
}

// reach says where the phrase's first reference may stand.
func (p phrase) reach() reach {
	switch {
	case p.isFirm(), p.isLabel:
		return anywhere
	case !p.startsSentence && !p.aboutSelf, p.isNoun, p.ordering:
		return direct
	case p.firmness == weak:
		return cited
	}
	return anywhere
}

func (r *reader) readPhrase(l *line, p phrase) {
	start := p.end
	if p.isLabel && textAt(l.tokens, start) == "|" {
		start++
	}
	first := skip(l.tokens, start, leadIns)
	if p.reach() == direct && first < len(l.tokens) && !l.tokens[first].isReference() && !isNumberedIssue(l.tokens, first) {
		return
	}
	object := l.tokens[start:objectEnd(l.tokens, start)]
	if l.tokens[p.at].struck {
		for i := range object {
			object[i].struck = true
		}
	}
	if p.isLabel && saysNothing(object) && first < len(l.tokens) {
		return
	}
	found := r.readList(l, object, p.reach())
	endsLine := start+len(object) == len(l.tokens)
	isOpen := first == len(l.tokens) || l.lastText() == ":" || p.startsSentence && isTitle(l, p.end)
	switch {
	case l.kind == header && !found:
	case found:
		if endsLine && l.tokens[len(l.tokens)-1].isReference() && l.kind != row {
			r.openSection(l, section{onlyReferences: true, struck: l.tokens[p.at].struck})
		}
	case isOpen && endsLine && l.kind != row:
		isAnnounced := p.isLabel || p.reach() != direct && l.lastText() == ":" && (p.isFirm() || first == len(l.tokens))
		isShared := labelWords[textAt(l.tokens, p.end)] && hasWord(object, turns) // "Blockers and related issues"
		r.openSection(l, section{isFirm: p.isFirm() && !isShared, onlyReferences: !isAnnounced, struck: l.tokens[p.at].struck})
	case saysNothing(object), !p.isLabel && describesBehaviour(l.tokens[p.at], object):
	case p.isFirm(), p.isLabel && soundsLikeWork(object):
		r.markUnread(l)
	}
}

// describesBehaviour reports whether a keyword and its object say what a program does, as a bug report would.
func describesBehaviour(keyword token, object []token) bool {
	isSubject := keyword.text == "waiting" && hasWord(object[:partEnd(object)], symptoms)
	return isSubject || ordinary[textAt(object, 0)] || browserErrors.endAt(object, 0) > 0
}

// maxNested is how many other keywords a phrase reads past, which bounds how often a token is read.
const maxNested = 8

// objectEnd returns where the sentence ends that goes on at start, or where the next phrase takes it over.
func objectEnd(tokens []token, start int) int {
	depth := 0
	keywordsSeen := 0
	for i := start; i < len(tokens); i++ {
		switch tokens[i].text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth < 0 || sentenceEnds[tokens[i].text] {
			return i
		}
		_, end := keywordAt(tokens, i)
		if end == 0 {
			continue
		}
		keywordsSeen++
		first := skip(tokens, end, leadIns)
		takesOver := textAt(tokens, end) == ":" || first < len(tokens) && tokens[first].isReference()
		if takesOver && depth == 0 || keywordsSeen > maxNested {
			return i
		}
	}
	return len(tokens)
}

var (
	modals      = setOf("must should has have needs need to be")
	finished    = setOf("land merge merged done finished completed closed fixed resolved ship shipped go in ready")
	finishes    = setOf("land lands merges ships closes")
	auxiliaries = setOf("is are has have been gets get both all")
)

// referencesAt returns the bounds of a run like "issues #4 and #5" at an index. end is 0 if there is none.
func referencesAt(tokens []token, at int) (start, end int) {
	start = skip(tokens, at, issueNouns)
	for i := start; i < len(tokens) && (tokens[i].isReference() || i > start && separators[tokens[i].text]); i++ {
		end = i + 1
	}
	return start, end
}

// readInverted reads a sentence that starts with its blockers: "#4 must land first", "#4 blocks this".
func (r *reader) readInverted(l *line, at int) {
	tokens := l.tokens
	if at > 0 && tokens[at-1].text != "." {
		return
	}
	start, end := referencesAt(tokens, at)
	if end == 0 {
		return
	}
	verb := skip(tokens, end, modals)
	after := skip(tokens, verb, finished)
	goesFirst := verb > end && after > verb && (textAt(tokens, after) == "first" || textAt(tokens, after) == "before" && selves[textAt(tokens, after+1)])
	blocks := skip(tokens, end, adverbs)
	if goesFirst || (textAt(tokens, blocks) == "blocks" || textAt(tokens, blocks) == "blocking") && textAt(tokens, blocks+1) == "this" {
		r.readList(l, tokens[start:end], direct)
	}
}

// saysNothing reports whether an answer is empty, is prose that is struck through, or a way to say "none".
func saysNothing(tokens []token) bool {
	at := slices.IndexFunc(tokens, func(t token) bool { return t.kind != mark })
	if at < 0 || tokens[at].struck && !slices.ContainsFunc(tokens, token.isReference) {
		return true
	}
	text := tokens[at].text
	if pastWords[text] {
		_, end := keywordAt(tokens, skip(tokens, at+1, adverbs))
		return end > 0 && !isRenewed(tokens)
	}
	return nothings[text] || text == "n" && textAt(tokens, at+2) == "a" || text == "there" && nothings[textAt(tokens, at+2)] ||
		text == "can" && textAt(tokens, at+1) == "start" || skip(tokens, at, allClear) == len(tokens)
}

// soundsLikeWork tells "the API work" and "the schema must land first" from "Go 1.22".
func soundsLikeWork(tokens []token) bool {
	last := textAt(tokens, skipBack(tokens, len(tokens)-1, sentenceEnds))
	return hasWord(tokens, sequenceWords) || last == "work"
}
