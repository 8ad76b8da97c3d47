package page

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The regexps are compiled at first use, since doing so at program start would slow down every hook.
var (
	address = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`https?://[^\s<>"()\[\]‹]*[^\s<>"()\[\]‹.,;:!?']`)
	})
	backticks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`+") })
	starred   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*\*[\pL\pN\x60](?:[^*]*[^*\s/\\])?\*\*`) })
)

// inline renders code spans, bold words and addresses. Underscores, single stars and backslashes stay as they are, since
// in a plan they are as often part of a name, a glob or a path.
func inline(text string) (nodes []node) {
	masked := maskCode(text)
	done := 0
	for _, at := range starred().FindAllStringIndex(masked, -1) {
		before, _ := utf8.DecodeLastRuneInString(" " + masked[max(0, at[0]-utf8.UTFMax):at[0]])
		after, _ := utf8.DecodeRuneInString(masked[at[1]:min(len(masked), at[1]+utf8.UTFMax)] + " ")
		if unicode.IsSpace(before) && (unicode.IsSpace(after) || strings.ContainsRune(".,:;!?)", after)) {
			nodes = append(nodes, withCode(text[done:at[0]])...)
			nodes = append(nodes, node{Tag: "strong", Children: withCode(text[at[0]+2 : at[1]-2])})
			done = at[1]
		}
	}
	return append(nodes, withCode(text[done:])...)
}

// codeSpan is where a code span lies, with its backticks, and how many of those are at each end.
type codeSpan struct{ start, end, marks int }

func codeSpans(text string) (spans []codeSpan) {
	runs := backticks().FindAllStringIndex(text, -1)
	closers := make([]int, len(runs)) // the next run of the same length, or 0
	nextOfLength := map[int]int{}
	for i := len(runs) - 1; i >= 0; i-- {
		length := runs[i][1] - runs[i][0]
		closers[i] = nextOfLength[length]
		nextOfLength[length] = i
	}
	for i := 0; i < len(runs); i++ {
		start := runs[i][0]
		if closers[i] != 0 && !strings.HasSuffix(text[:start], `\`) {
			spans = append(spans, codeSpan{start: start, end: runs[closers[i]][1], marks: runs[i][1] - start})
			i = closers[i]
		}
	}
	return spans
}

// maskCode overwrites each code span with backticks, so that no mark is found inside one.
func maskCode(text string) string {
	masked := []byte(text)
	for _, span := range codeSpans(text) {
		copy(masked[span.start:], strings.Repeat("`", span.end-span.start))
	}
	return string(masked)
}

func withCode(text string) (nodes []node) {
	done := 0
	for _, span := range codeSpans(text) {
		nodes = append(nodes, withLinks(text[done:span.start])...)
		nodes = append(nodes, node{Tag: "code", Children: withLinks(text[span.start+span.marks : span.end-span.marks])})
		done = span.end
	}
	return append(nodes, withLinks(text[done:])...)
}

// withLinks turns each address in the text into a link. A link's text is therefore always its target.
func withLinks(text string) (nodes []node) {
	done := 0
	for _, at := range address().FindAllStringIndex(text, -1) {
		nodes = append(nodes, node{Text: text[done:at[0]]}, node{Tag: "a", Text: text[at[0]:at[1]]})
		done = at[1]
	}
	if done < len(text) {
		nodes = append(nodes, node{Text: text[done:]})
	}
	return nodes
}
