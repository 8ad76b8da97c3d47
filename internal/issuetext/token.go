package issuetext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	word    tokenKind = iota
	mark              // punctuation
	numeral           // a number without its "#"
	ticket            // another tracker's key, like JIRA-7
	foreign           // an issue of another repository
	local             // an issue of this one
)

// token is a word, a mark or a reference. Emphasis, tags and emoji yield none.
type token struct {
	kind       tokenKind
	struck     bool
	startsLine bool
	text       string // in lower case; "" for a reference
	start, end int
	number     int    // of a reference
	title      string // a link's text, where that says more than the number
}

func (t token) isReference() bool { return t.kind == local || t.kind == foreign }

// textAt returns the text of a token, or "" outside the tokens.
func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}

// lexer cuts masked text into tokens.
type lexer struct {
	written string
	text    string // masked
	struck  []bool
	home    string // as Locate returns it
}

func newLexer(b Body) lexer {
	masked := mask(b.Text)
	home, _ := Locate(b.URL)
	return lexer{written: b.Text, text: masked, struck: struckBytes(masked), home: home}
}

// appendTokens appends the tokens between two offsets of one line.
func (x lexer) appendTokens(tokens []token, start, end int) []token {
	x.text = x.text[:end]
	for at := start; at < end; {
		t, ok := x.next(at)
		if ok {
			t.start = at
			t.struck = x.struck != nil && x.struck[at]
			tokens = append(tokens, t)
		}
		at = t.end
	}
	return tokens
}

// next returns the token at an offset, or false and only where to go on.
func (x lexer) next(at int) (token, bool) {
	rest := x.text[at:]
	if isSpace(rest[0]) {
		return token{end: at + 1}, false
	}
	if t, ok := x.reference(at); ok {
		return t, true
	}
	if size := x.decoration(at); size > 0 {
		return token{end: at + size}, false
	}
	r, size := utf8.DecodeRuneInString(rest)
	punctuation := func(text string) (token, bool) { return token{kind: mark, text: text, end: at + size}, true }
	switch {
	case r == inlineCode:
		return token{text: "`", end: len(x.text) - len(strings.TrimLeft(rest, "\x01"))}, true
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return wordAt(rest, at), true
	case strings.ContainsRune(".!?", r) && !isAlphanumeric(byteAt(rest, 1)):
		return punctuation(".")
	case strings.ContainsRune("–—→⇒➜➡", r):
		return punctuation("-")
	case r == '·' || r == '•':
		return punctuation("|")
	case r == '：':
		return punctuation(":")
	case strings.ContainsRune(",;:()|&+/-@", r):
		return punctuation(rest[:1])
	}
	return token{end: at + size}, false
}

// decoration returns the length of the tag, link address, emoji code or plural "(s)" at an offset, or 0.
func (x lexer) decoration(at int) int {
	rest := x.text[at:]
	switch {
	case strings.HasPrefix(rest, "(s)"):
		return len("(s)")
	case strings.HasPrefix(rest, "&nbsp;"):
		return len("&nbsp;")
	case strings.HasPrefix(rest, "]("):
		return lengthThrough(rest, 2, "(", ')')
	case rest[0] == '<' && !strings.HasPrefix(rest, "<http") && (isLetter(byteAt(rest, 1)) || byteAt(rest, 1) == '/'):
		return lengthThrough(rest, 1, "<", '>')
	case rest[0] == ':' && isSpace(byteAt(x.text, at-1)) && isLetter(byteAt(rest, 1)):
		return lengthThrough(rest, 1, " ", ':')
	}
	return 0
}

// lengthThrough returns the length of s up to and with closer, searched from an offset, or 0 if a byte of stops is first.
func lengthThrough(s string, from int, stops string, closer byte) int {
	for i := from; i < len(s) && strings.IndexByte(stops, s[i]) < 0; i++ {
		if s[i] == closer {
			return i + 1
		}
	}
	return 0
}

// wordAt reads the word that rest starts with. An apostrophe or a dot inside it belongs to it, as in "isn't" and "1.22".
func wordAt(rest string, at int) token {
	size := len(rest)
	for i, r := range rest {
		isInner := (r == '\'' || r == '’' || r == '.') && isAlphanumeric(byteAt(rest, i+utf8.RuneLen(r)))
		if !isInner && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			size = i
			break
		}
	}
	t := token{text: strings.ReplaceAll(strings.ToLower(rest[:size]), "’", "'"), end: at + size}
	if leadingDigits(rest) == size {
		t.kind = numeral
	}
	return t
}

func leadingDigits(s string) (count int) {
	for count < len(s) && isDigit(s[count]) {
		count++
	}
	return count
}
