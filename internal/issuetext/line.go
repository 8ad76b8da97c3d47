package issuetext

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

type lineKind uint8

const (
	prose lineKind = iota
	item
	heading
	header // of a table
	row
	rule
)

type checkbox uint8

const (
	noBox checkbox = iota
	unticked
	ticked
)

// line is a line that has something to read, together with those that its last sentence was wrapped onto.
type line struct {
	kind       lineKind
	box        checkbox
	depth      int // a heading's level; otherwise the indentation
	afterBlank bool
	bold       bool // it starts in bold
	italic     bool // all of it is in italics
	number     int
	start, end int
	tokens     []token
}

func (l *line) lastText() string { return textAt(l.tokens, len(l.tokens)-1) }

var itemMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$)(?:\[([ xX]?)\](?:[ \t]+|$))?`)
})

func splitLines(x lexer) []line {
	var lines []line
	tokens := make([]token, 0, len(x.text)/5) // of all lines, so that a wrapped line extends the one before it
	afterBlank := true
	start := 0
	number := 0
	for text := range strings.SplitSeq(x.text, "\n") {
		number++
		l := line{number: number, start: start, end: start + len(text), afterBlank: afterBlank}
		start = l.end + 1
		content := l.classify(text)
		var previous *line
		if !afterBlank {
			previous = &lines[len(lines)-1]
		}
		if l.kind == rule && previous != nil && previous.underline(content) {
			continue
		}
		first := len(tokens)
		if l.kind != rule {
			tokens = x.appendTokens(tokens, l.end-len(content), l.end)
		}
		l.tokens = tokens[first:]
		afterBlank = len(l.tokens) == 0 && l.kind == prose
		if afterBlank {
			continue
		}
		if len(l.tokens) > 0 {
			l.tokens[0].startsLine = true
		}
		if previous != nil && l.kind == prose && (previous.kind == header || previous.kind == row) && strings.Contains(content, "|") {
			l.kind = row
		}
		if previous != nil && l.continues(previous, content) {
			previous.tokens = tokens[first-len(previous.tokens):]
			previous.end = l.end
			continue
		}
		lines = append(lines, l)
	}
	return lines
}

// classify sets the line's kind, and returns its text after the marks of a quote, a heading or a list.
func (l *line) classify(text string) (content string) {
	content = strings.TrimLeft(text, " \t>\x00")
	indentation := text[:len(text)-len(content)]
	l.depth = strings.Count(indentation, " ") + 4*strings.Count(indentation, "\t")
	level := len(content) - len(strings.TrimLeft(content, "#"))
	switch {
	case content == "":
	case strings.Trim(content, "-=|: \t") == "" && strings.Count(content, "-")+strings.Count(content, "=") > 1:
		l.kind = rule
	case level > 0 && isSpace(byteAt(content, level)):
		l.kind = heading
		l.depth = level
		content = content[level:]
	case content[0] == '|':
		l.kind = row
		content = content[1:]
	case !isLetter(content[0]):
		if marker := itemMarker().FindStringSubmatch(content); marker != nil {
			l.kind = item
			content = content[len(marker[0]):]
			if strings.EqualFold(marker[1], "x") {
				l.box = ticked
			} else if strings.Contains(marker[0], "[") {
				l.box = unticked
			}
		}
	}
	l.bold = strings.HasPrefix(content, "**") || strings.HasPrefix(content, "__")
	l.italic = !l.bold && strings.IndexAny(content, "_*") == 0 && strings.HasSuffix(strings.TrimSpace(content), content[:1])
	return content
}

// underline makes the line a table's header or a heading, if the rule below it says so.
func (l *line) underline(rule string) bool {
	switch {
	case strings.Contains(rule, "|"):
		l.kind = header
	case l.kind == prose:
		l.kind = heading
		l.depth = 2
	default:
		return false
	}
	return true
}

// continues reports whether the line carries on a sentence. A forge shows every line break, so most lines start one.
func (l *line) continues(previous *line, content string) bool {
	if l.kind != prose || previous.kind != prose && previous.kind != item {
		return false
	}
	last := previous.lastText()
	if last == "," || last == "and" || last == "&" || last == "." && isAddition(l.tokens) {
		return true
	}
	return unicode.IsLower(rune(content[0])) && l.tokens[0].kind == word && last != "." && last != ":"
}
