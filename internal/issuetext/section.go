package issuetext

import "slices"

// section is the lines that belong to a heading or a label such as "Blocked by:".
type section struct {
	isFirm bool // an item without a reference is unread
	// onlyReferences is for a sentence that may run on. It ends at the first line that does not start with a reference.
	onlyReferences bool
	// isMixed is for a heading that also covers other things. Only lines that start with a reference count, until one
	// starts with "yes".
	isMixed bool
	struck  bool

	opener    *line
	firstItem *line
	answered  bool  // it has had an item, a reference or a "none"
	intro     *line // its first prose, which is unread unless an answer follows
	inAside   bool  // the last item was one like "Blocks:", which its sub-items belong to
}

func (r *reader) openSection(l *line, s section) {
	s.opener = l
	slot := &r.underLabel
	if l.kind == heading && !s.onlyReferences {
		slot = &r.underHeading
	}
	if *slot != nil && (*slot).opener == l { // "Blockers / dependencies"
		return
	}
	r.closeSection(slot)
	*slot = &s
}

func (r *reader) closeSection(slot **section) {
	if s := *slot; s != nil && s.intro != nil && !s.answered {
		r.markUnread(s.intro)
	}
	*slot = nil
}

// readInSection reads a line as part of an open section, and reports whether there is one.
func (r *reader) readInSection(l *line) bool {
	if r.underLabel != nil && !r.underLabel.labelCovers(l) {
		r.closeSection(&r.underLabel)
	}
	if r.underHeading != nil && !r.underHeading.headingCovers(l) {
		r.closeSection(&r.underHeading)
	}
	s := r.underLabel
	if s == nil {
		s = r.underHeading
	}
	if s == nil {
		return false
	}
	if s.struck && (l.kind != prose || startsWithReference(l.tokens)) {
		for i := range l.tokens {
			l.tokens[i].struck = true
		}
	}
	if textAt(l.tokens, 0) == "yes" && l.box != unticked {
		s.isMixed = false
	}
	switch {
	case s.isMixed && !startsWithReference(l.tokens):
		return false
	case isFromTemplate(l, s):
	case l.kind == item, l.kind == row:
		r.readItem(l, s)
	case l.kind == prose:
		r.readProse(l, s)
	}
	return true
}

func startsWithReference(tokens []token) bool {
	at := skip(tokens, 0, leadIns)
	return at < len(tokens) && tokens[at].isReference()
}

// startsWithSubject reports whether the tokens start a sentence about an issue: "#4 is related".
func startsWithSubject(tokens []token) bool {
	return startsWithReference(tokens) && verbs[textAt(tokens, skip(tokens, 0, leadIns)+1)]
}

// isFromTemplate reports whether a line is a placeholder, or a box that every author ticks.
func isFromTemplate(l *line, s *section) bool {
	first := textAt(l.tokens, 0)
	isPlaceholder := l.italic && prompts[first] && (first == "e.g" || !slices.ContainsFunc(l.tokens, token.isReference))
	return isPlaceholder || l.box != noBox && firstPerson[first] && !s.isFirm
}

// isOtherLabel reports whether a line starts another field of the text, like "**Priority:** high".
func isOtherLabel(l *line) bool {
	const mostWords = 3
	colon := slices.IndexFunc(l.tokens, func(t token) bool { return t.text == ":" })
	return l.kind == prose && !startsWithReference(l.tokens) && (l.bold || colon >= 0 && colon <= mostWords)
}

func (s *section) labelCovers(l *line) bool {
	isListed := startsWithReference(l.tokens)
	isNewSentence := l.afterBlank && startsWithSubject(l.tokens)
	switch {
	case l.kind == heading, l.kind == rule:
		return false
	case s.onlyReferences:
		return isListed && !isNewSentence && l.box == noBox
	case s.opener.kind == item && l.depth <= s.opener.depth:
		return isListed && !s.answered
	case l.kind != prose:
		return true
	case s.firstItem != nil && l.depth > s.firstItem.depth:
		return true
	case s.answered || s.intro != nil:
		return isListed && !l.afterBlank
	}
	return !isOtherLabel(l)
}

func (s *section) headingCovers(l *line) bool {
	switch {
	case l.kind == heading:
		return l.depth > s.opener.depth && !hasWord(l.tokens, turns) && topicOf(l) == anyTopic
	case l.kind == rule:
		return false
	case l.kind == prose && !startsWithReference(l.tokens) && (l.lastText() == ":" || l.bold):
		return !turns[l.tokens[0].text] && topicOf(l) == anyTopic
	}
	return true
}

// firstSentence is where an item or a paragraph names its blockers.
func firstSentence(l *line) []token {
	if end := slices.IndexFunc(l.tokens, func(t token) bool { return t.text == "." }); end > 0 && l.kind != row {
		return l.tokens[:end]
	}
	return l.tokens
}

// startsWithPhrase reports whether a line in a section is left to readPhrases, as "- Depends on: none" is.
func startsWithPhrase(l *line) bool {
	k, end := keywordAt(l.tokens, 0)
	return end > 0 && (k.firmness >= firmAtStart || textAt(l.tokens, end) == ":" || end == len(l.tokens))
}

func (r *reader) readItem(l *line, s *section) {
	if s.firstItem == nil {
		s.firstItem = l
	}
	s.answered = true
	tokens := firstSentence(l)
	if l.depth > s.firstItem.depth+1 && l.kind == item { // a remark on the item above, or one of a group
		if !s.inAside {
			r.readList(l, tokens, direct)
		}
		return
	}
	at := slices.IndexFunc(tokens, token.isReference)
	s.inAside = turns[textAt(tokens, 0)] && (at < 0 && (len(tokens) == 1 || textAt(tokens, 1) == ":") || at >= 0 && isTurned(tokens, at)) ||
		l.kind == row && turns[textAt(tokens, 0)] && textAt(tokens, 1) == "|"
	isTitled := textAt(tokens, at-1) == "(" && textAt(tokens, at+1) == ")" // "No-op saves (#2)"
	isDenied := saysNothing(tokens) && !isTitled || at >= 0 && isReversed(tokens, at)
	if s.inAside || isDenied || startsWithPhrase(l) || r.readList(l, tokens, s.reach()) {
		return
	}
	if l.lastText() != ":" && (s.isFirm || soundsLikeWork(tokens)) {
		r.markUnread(l)
	}
}

func (s *section) reach() reach {
	if s.onlyReferences || s.isMixed {
		return direct
	}
	return anywhere
}

func (r *reader) readProse(l *line, s *section) {
	tokens := firstSentence(l)
	switch {
	case startsWithReference(tokens):
		isRemark := s.answered && !s.onlyReferences && startsWithSubject(tokens)
		if !isRemark {
			r.readList(l, tokens, direct)
		}
		s.answered = true
	case s.answered:
	case saysNothing(tokens), startsWithPhrase(l), turns[tokens[0].text] && tokens[0].text != "see", r.readList(l, tokens, anywhere):
		s.answered = true
	case s.intro == nil && (s.isFirm || soundsLikeWork(tokens)):
		s.intro = l
	}
}

// readColumn reads a table that has a column such as "Blocked by". A row that names an issue in an earlier column is
// about that issue.
func (r *reader) readColumn(l *line) {
	if l.kind != row {
		r.column = 0
	}
	if l.kind != header && r.column == 0 {
		return
	}
	tokens := l.tokens
	for column := 1; len(tokens) > 0; column++ {
		end := slices.IndexFunc(tokens, func(t token) bool { return t.text == "|" })
		if end < 0 {
			end = len(tokens)
		}
		cell := tokens[:end]
		tokens = tokens[min(end+1, len(tokens)):]
		k, size := keywordAt(cell, 0)
		switch {
		case l.kind == header:
			if size > 0 && size == len(cell) && !k.ordering && !startsWithReference(tokens) {
				r.column = column
			}
		case column == r.column:
			r.readList(l, cell, cited)
		case column < r.column && slices.ContainsFunc(cell, func(t token) bool { return t.isReference() && t.number != r.own }):
			return
		}
	}
}
