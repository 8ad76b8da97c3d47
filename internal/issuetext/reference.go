package issuetext

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var issueAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:https?://(?:www\.)?)?(.*?)/(?:issues|pulls?)/(\d{1,10})(?:[/?#].*)?$`)
})

// Locate splits the address of an issue or a pull request into "host/owner/name", in lower case, and its number.
// The number is 0 for any other address.
func Locate(address string) (repository string, number int) {
	match := issueAddress().FindStringSubmatch(address)
	if match == nil {
		return "", 0
	}
	number, _ = strconv.Atoi(match[2])
	return strings.ToLower(match[1]), number
}

// reference reads #4, !4, GH-4, owner/name#4, an address, a link to an issue, or another tracker's key.
func (x lexer) reference(at int) (token, bool) {
	rest := x.text[at:]
	before := byteAt(x.text, at-1)
	switch {
	case rest[0] == '#', rest[0] == '!' && isSpace(before):
		return x.numbered(local, at+1)
	case rest[0] == '[':
		return x.link(at)
	case !isAlphanumeric(rest[0]):
		return token{}, false
	case strings.HasPrefix(rest, "https://"), strings.HasPrefix(rest, "http://"):
		size := strings.IndexAny(rest, " \t\x00)]>|\"<,")
		if size < 0 {
			size = len(rest)
		}
		address := strings.TrimRight(rest[:size], ".;:!?*_~")
		return x.addressed(address, at+len(address)), true
	}
	return x.prefixed(at)
}

// numbered reads the digits of a reference. What has letters in it is a colour or an anchor.
func (x lexer) numbered(kind tokenKind, at int) (token, bool) {
	end := at + leadingDigits(x.text[at:])
	number, err := strconv.Atoi(x.text[at:end])
	return token{kind: kind, number: number, end: end}, err == nil && number > 0 && !isLetter(byteAt(x.text, end))
}

// addressed returns a reference, or a word if the address is not an issue's.
func (x lexer) addressed(address string, end int) token {
	repository, number := Locate(address)
	isRelative := repository == ".." || repository == "../.." || strings.HasPrefix(repository, "/") && strings.HasSuffix(x.home, repository)
	switch {
	case number == 0:
		return token{text: "://", end: end}
	case isRelative, repository == x.home:
		return token{kind: local, number: number, end: end}
	}
	return token{kind: foreign, number: number, end: end}
}

var (
	onlyNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:issue |pr |gh-|[\w./-]*#)?#?\d+$|^https?://\S+$`)
	})
	linkedPhrase = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:blocked by|depends on):? ~*#\d`) })
)

// link reads [text](address) as one reference. Any other link is left to be read as its text.
func (x lexer) link(at int) (token, bool) {
	rest := x.text[at:]
	textEnd := lengthThrough(rest, 1, "[", ']')
	if textEnd == 0 || byteAt(rest, textEnd) != '(' {
		return token{}, false
	}
	size := lengthThrough(rest, textEnd+1, "(", ')')
	if size == 0 {
		return token{}, false
	}
	address, _, _ := strings.Cut(strings.TrimSpace(rest[textEnd+1:size-1]), " ")
	t := x.addressed(strings.Trim(address, "<>"), at+size)
	if !t.isReference() {
		return token{}, false
	}
	if title := x.written[at+1 : at+textEnd-1]; !onlyNumber().MatchString(title) {
		t.title = title
	}
	return t, !linkedPhrase().MatchString(t.title)
}

// maxName is longer than an owner and a repository's name together.
const maxName = 150

// standards have names that look like a tracker's keys.
var standards = setOf("UTF ISO SHA RFC AES RSA CVE TLS HTTP IEEE ECMA PEP WCAG GPT GPL BSD X86 CRC")

// prefixed reads a reference that starts with a name.
func (x lexer) prefixed(at int) (token, bool) {
	rest := x.text[at:min(at+maxName, len(x.text))]
	size := 0
	for size < len(rest) && isAlphanumeric(rest[size]) {
		size++
	}
	if key := rest[:size]; byteAt(rest, size) == '-' && isDigit(byteAt(rest, size+1)) {
		if strings.EqualFold(key, "gh") {
			return x.numbered(local, at+size+1)
		}
		if len(key) > 1 && isLetter(key[0]) && key == strings.ToUpper(key) && !standards[key] {
			return x.numbered(ticket, at+size+1)
		}
	}
	for size < len(rest) && (isAlphanumeric(rest[size]) || strings.IndexByte("-_./", rest[size]) >= 0) {
		size++
	}
	if c := byteAt(rest, size); c != '#' && c != '!' {
		return token{}, false
	}
	name := strings.ToLower(rest[:size])
	switch {
	case leadIns[name], len(name) == 1, strings.HasSuffix(name, "-by"), !isAlphanumeric(name[len(name)-1]): // "PR#4", "C#9"
		return token{}, false
	case strings.HasSuffix(x.home, "/"+name):
		return x.numbered(local, at+size+1)
	}
	return x.numbered(foreign, at+size+1)
}
