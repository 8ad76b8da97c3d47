package excerpt

import (
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

const (
	whiteSpace = "\r\n\t "

	maxColumns   = 400
	maxLineBytes = 1200 // columns do not bound a line, since some characters have no width
)

// plain returns a line as a terminal would leave it, without colours.
func plain(line string) string {
	line = strings.TrimRight(withoutEscapes(line), whiteSpace)
	// A progress bar redraws its line after a carriage return.
	line = line[strings.LastIndexByte(line, '\r')+1:]
	// GitHub Actions puts this before the lines that its problem matchers know, such as a compiler's.
	return strings.TrimPrefix(line, "##[error]")
}

// withoutEscapes drops the sequences that colour text, move the cursor or set a title. A regular expression would take
// seconds over a large coloured log.
func withoutEscapes(line string) string {
	before, rest, found := strings.Cut(line, "\x1b")
	if !found {
		return line
	}
	var out strings.Builder
	out.Grow(len(line))
	for found {
		out.WriteString(before)
		after := afterEscape(rest)
		if len(after) == len(rest) { // an unknown sequence stays, and is later marked as unprintable
			out.WriteByte('\x1b')
		}
		before, rest, found = strings.Cut(after, "\x1b")
	}
	out.WriteString(before)
	return out.String()
}

// afterEscape takes what follows an escape character, and returns what follows its sequence.
func afterEscape(rest string) string {
	switch {
	case strings.HasPrefix(rest, "["):
		for i := 1; i < len(rest); i++ {
			if rest[i] >= '@' && rest[i] <= '~' {
				return rest[i+1:]
			}
		}
		return ""
	case strings.HasPrefix(rest, "]"):
		if end := strings.IndexAny(rest, "\a\x1b"); end >= 0 {
			return strings.TrimPrefix(rest[end:], "\a")
		}
	case strings.HasPrefix(rest, `\`): // the end of a title or a link
		return rest[1:]
	}
	return strings.TrimPrefix(rest, "(B")
}

// printable makes a plain line safe to show, and cuts a long one.
func printable(line string) string {
	line = text.Fit(text.Safe(line[:min(len(line), 2*maxLineBytes)]), maxColumns)
	if len(line) > maxLineBytes {
		return strings.ToValidUTF8(line[:maxLineBytes], "") + "…"
	}
	return line
}

func isIndented(line string) bool {
	return line != "" && (line[0] == ' ' || line[0] == '\t')
}

func startsWithAny(line string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}
