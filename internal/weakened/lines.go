package weakened

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/slotkit/slotkit/internal/testfile"
	"github.com/slotkit/slotkit/internal/text"
)

// line is a line of a test file that says something.
type line struct {
	identity
	number int
	text   string // without its indentation
}

// identity is what two lines share if they count as the same.
type identity struct {
	test     string // the test or function that holds the line, or ""
	code     string // without white space or a final comma
	disabled bool   // it lies in a block comment or the like
}

// importLine matches the imports, which have to change when tests are added.
var importLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:import[\s({]|from\s+\S+\s+import\s|use\s+[\w\\]+(?:::|\\|;)|using\s+[\w.]+;|(?:const|let|var)\s[^=]*=\s*require\()`)
})

// testLines returns the lines of a file's tests, without imports and lines of punctuation alone. Unless the whole file
// is a test, those are the lines of the items that are marked as tests.
func testLines(file, content string, whole bool) (lines []line) {
	raw := strings.Split(text.LF(strings.TrimPrefix(content, "\uFEFF")), "\n")
	inTest := func(int) bool { return true }
	if !whole {
		inTest = testfile.InFile(raw)
	}
	disabled := disabledLines(file, raw)
	var outer []string // the lines above that are indented less, outermost first
	for i, written := range raw {
		trimmed := strings.TrimSpace(written)
		if !strings.ContainsFunc(trimmed, isWordCharacter) {
			continue
		}
		for len(outer) > 0 && indentOf(outer[len(outer)-1]) >= indentOf(written) {
			outer = outer[:len(outer)-1]
		}
		if inTest(i) && !importLine().MatchString(trimmed) {
			code := strings.TrimSuffix(strings.Join(strings.Fields(trimmed), ""), ",")
			lines = append(lines, line{identity{nameAt(outer, raw[i:]), code, disabled[i]}, i + 1, trimmed})
		}
		outer = append(outer, written)
	}
	return lines
}

// nameAt names the test that holds rest[0]. It shows testfile.NameAt only the lines that can matter, since naming every
// line of a long file would otherwise take quadratic time.
func nameAt(outer, rest []string) string {
	const maxPreamble = 20 // comments and attributes above a test
	return testfile.NameAt(slices.Concat(outer, rest[:min(len(rest), maxPreamble)]), len(outer))
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// blocks are the marks that turn off the lines between them without changing those lines.
var blocks = []struct{ opening, closing string }{
	{"/*", "*/"}, {"#if 0", "#endif"}, {"#if false", "#endif"}, {"=begin", "=end"}, {"--[[", "]]"},
}

// disabledLines marks the lines that start inside a block. A block opens only at a line's start or end, since the same
// marks are common within strings and globs.
func disabledLines(file string, lines []string) []bool {
	disabled := make([]bool, len(lines))
	closing := ""
	for i, written := range lines {
		disabled[i] = closing != ""
		if closing == "" {
			closing = openedBlock(file, strings.TrimSpace(written))
		} else if strings.Contains(written, closing) {
			closing = ""
		}
	}
	return disabled
}

// openedBlock returns the mark that closes the block that a line leaves open, or "".
func openedBlock(file, line string) string {
	if path.Ext(file) == ".py" {
		for _, quotes := range []string{`"""`, `'''`} {
			if strings.Count(line, quotes)%2 == 1 {
				return quotes
			}
		}
		return ""
	}
	for _, block := range blocks {
		rest, opens := strings.CutPrefix(line, block.opening)
		if opens && !strings.Contains(rest, block.closing) || strings.HasSuffix(line, " "+block.opening) {
			return block.closing
		}
	}
	return ""
}
