package excerpt

import "strings"

// pytest reads the sections that pytest prints after its tests, each under a "=== title ===" line.
type pytest struct{ section string }

const pytestSummary = "short test summary info"

func (p *pytest) read(s *scan, line string) bool {
	if title, found := banner(line, "="); found && p.readBanner(s, line, title) {
		return true
	}
	switch p.section {
	case "":
		return false
	case "FAILURES", "ERRORS":
		p.readFailure(s, line)
	case pytestSummary:
		if startsWithAny(line, "FAILED ", "ERROR ") {
			s.summary.add(line)
		} else if !isIndented(line) && !startsWithAny(line, "PASSED ", "SKIPPED ", "XFAIL ", "XPASS ") {
			p.section = ""
			return false
		}
	}
	return true
}

// readBanner reports whether a banner is pytest's own, and not one that a test printed.
func (p *pytest) readBanner(s *scan, line, title string) bool {
	switch {
	case title == "FAILURES", title == "ERRORS", title == pytestSummary:
		p.section = title
	case p.section == "":
		return false
	case isPytestTotal(title):
		p.section = ""
		s.summary.add(line)
	case title == "warnings summary", title == "PASSES", title == "XFAILURES", title == "tests coverage", strings.HasPrefix(title, "slowest "):
		p.section = title
	default:
		return false
	}
	s.end()
	return true
}

func (p *pytest) readFailure(s *scan, line string) {
	// A row of "_ _ _" divides the frames of one traceback.
	if title, found := banner(line, "_"); found && !strings.HasPrefix(title, "_ ") || s.open == nil {
		s.begin(newPassage(line))
		return
	}
	isFirstOfError := strings.HasPrefix(line, "E ") && !strings.HasPrefix(s.lastLines(1)[0], "E ")
	s.open.addLine(line, isFirstOfError)
}

// isPytestTotal matches the like of "1 failed, 2 passed in 0.04s".
func isPytestTotal(title string) bool {
	count, _, _ := strings.Cut(title, " ")
	return isNumber(count) && strings.Contains(title, " in ")
}

// banner returns the title of a line that is filled on both sides, such as "=== title ===".
func banner(line, fill string) (title string, found bool) {
	if !strings.HasPrefix(line, fill) || !strings.HasSuffix(line, fill) {
		return "", false
	}
	title, spaceBefore := strings.CutPrefix(strings.Trim(line, fill), " ")
	title, spaceAfter := strings.CutSuffix(title, " ")
	return title, spaceBefore && spaceAfter
}
