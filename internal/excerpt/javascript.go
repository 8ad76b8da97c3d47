package excerpt

import "strings"

// jest reads the indented blocks that start with a "●", under the FAIL line of their file.
type jest struct {
	inFailedFile bool
	repeating    bool // after many files, Jest prints every failure a second time
}

func (j *jest) read(s *scan, line string) bool {
	switch {
	case startsWithAny(line, "FAIL ", " FAIL  "): // the second is the coloured form
		s.end()
		j.inFailedFile = true
		if !j.repeating {
			s.summary.add(line)
		}
	case startsWithAny(line, "PASS ", " PASS  "):
		s.end()
		j.inFailedFile = false
	case line == "Summary of all failing tests":
		s.end()
		j.repeating = true
	case startsWithAny(line, "Test Suites: ", "Tests:  "):
		s.end()
		*j = jest{}
		s.summary.add(line)
	case line == "  ● Console", strings.HasPrefix(line, "  console."):
		return false
	case j.inFailedFile && !j.repeating && strings.HasPrefix(line, "  ● "):
		s.begin(newPassage(line))
	case s.open != nil && (line == "" || isIndented(line)):
		s.open.addLine(line, strings.HasPrefix(line, "    > "))
	default:
		return false
	}
	return true
}

// vitest reads the report that Vitest prints after its tests, whose parts are divided by rules of "⎯".
type vitest struct{ inReport bool }

func (v *vitest) read(s *scan, line string) bool {
	const rule = "⎯"
	title, isBanner := banner(line, rule)
	switch {
	case isBanner && (strings.HasPrefix(title, "Failed ") || title == "Unhandled Errors"):
		s.end()
		v.inReport = true
	case isBanner && startsWithAny(title, "Unhandled ", "Uncaught ", "Startup Error"):
		s.begin(newPassage(line))
		v.inReport = true
	case !v.inReport:
		return false
	case strings.HasPrefix(line, " Test Files "):
		s.end()
		s.summary.add(line)
	case strings.HasPrefix(line, "      Tests "):
		s.end()
		s.summary.add(line)
		v.inReport = false
	case strings.HasPrefix(line, rule) && strings.HasSuffix(line, "]"+rule): // the end of failure [1/2]
		s.end()
	case s.open != nil:
		s.open.addLine(line, strings.HasPrefix(line, " ❯ "))
	case strings.HasPrefix(line, " FAIL "):
		s.begin(newPassage(line))
	}
	return true
}
