package excerpt

import "strings"

// goCompiler reads the messages of the Go compiler, go vet and linters that name a place as they do.
type goCompiler struct{ sinceMessage int }

func (g *goCompiler) read(s *scan, line string) bool {
	const quotedLines = 2 // a linter follows its message with the source line and a caret
	switch {
	case isGoMessage(line) && s.open == nil:
		g.sinceMessage = 0
		s.begin(newPassage(line))
	case isGoMessage(line):
		g.sinceMessage = 0
		s.open.add(line)
	case s.open == nil, startsWithAny(line, "FAIL", "ok  \t", "?   \t", "=== ", "--- "):
		return false
	case isIndented(line), g.sinceMessage < quotedLines:
		g.sinceMessage++
		s.open.add(line)
	default:
		return false
	}
	return true
}

// isGoMessage matches "file.go:1:2: message". The column tells it from the output of package log.
func isGoMessage(line string) bool {
	place, _, found := strings.Cut(strings.TrimPrefix(line, "vet: "), ": ")
	file, position, _ := strings.Cut(place, ".go:")
	row, column, _ := strings.Cut(position, ":")
	return found && isNumber(row) && isNumber(column) && !strings.ContainsAny(file, " \t")
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
