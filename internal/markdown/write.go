package markdown

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark/util"

	"github.com/slotkit/slotkit/internal/text"
)

// Escape returns s on one line, to be shown as it is inside a heading, a sentence or a table's cell.
func Escape(s string) string {
	var out strings.Builder
	runes := []rune(text.Line(s))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		if strings.ContainsRune("\\`*[]<|&~$", r) || r == '_' && (!inWord(i-1) || !inWord(i+1)) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Unescape undoes Escape.
func Unescape(s string) string { return string(util.UnescapePunctuations([]byte(s))) }

// Fenced returns s as a code block that nothing in s can end.
func Fenced(info, s string) string {
	longest, run := 2, 0
	for _, r := range s {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + info + "\n" + s + "\n" + fence
}
