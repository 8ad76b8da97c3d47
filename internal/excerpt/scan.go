package excerpt

import (
	"slices"
	"strings"
)

// reader knows the output of one tool.
type reader interface {
	// read reports whether the line is its tool's. A reader that declines a line has no failure open any more.
	read(s *scan, line string) bool
}

// scan is one pass over a log.
type scan struct {
	open          *passage // the failure whose lines are being read
	failures      []*passage
	otherFailures passage // the titles of those beyond maxFailures
	failureCount  int
	summary       passage // what the runners say of a whole run

	lineCount int
	window    int
	recent    []string // at least the last window lines
	unclaimed int      // how many lines in a row no reader has known
}

func scanLog(log string, tailLines int) *scan {
	s := &scan{window: max(tailLines, closingLines)}
	s.summary.endMatters = true
	tests := &goTest{}
	readers := []reader{tests, &goCrash{}, &goCompiler{}, &pytest{}, &vitest{}, &jest{}, &cargoTest{}, &rustc{}}
	var latest reader
	for line := range strings.Lines(strings.TrimRight(log, whiteSpace)) {
		line = plain(line)
		latest = s.offer(line, latest, readers)
		s.remember(line, latest != nil)
	}
	tests.reportUnfinished(s)
	s.end()
	return s
}

// offer returns the reader that knows the line. The reader of the line before is asked first, since a test may print
// anything, even what looks like another tool's failure.
func (s *scan) offer(line string, latest reader, readers []reader) reader {
	if latest != nil && latest.read(s, line) {
		return latest
	}
	s.end()
	for _, r := range readers {
		if r != latest && r.read(s, line) {
			return r
		}
	}
	return nil
}

func (s *scan) remember(line string, claimed bool) {
	s.lineCount++
	s.unclaimed++
	if claimed {
		s.unclaimed = 0
	}
	if len(s.recent) == 2*s.window {
		s.recent = append(s.recent[:0], s.recent[s.window:]...)
	}
	s.recent = append(s.recent, line)
}

func (s *scan) lastLines(n int) []string { return s.recent[max(0, len(s.recent)-n):] }

// unclaimedLines returns at most n of the lines since the last that a reader knew, without blank ones at the start.
func (s *scan) unclaimedLines(n int) []string {
	lines := s.lastLines(min(n, s.unclaimed))
	first := slices.IndexFunc(lines, func(line string) bool { return line != "" })
	if first < 0 {
		return nil
	}
	return lines[first:]
}

// begin opens a failure, after ending the one before.
func (s *scan) begin(failure *passage) {
	s.end()
	s.open = failure
}

func (s *scan) end() {
	if s.open != nil {
		s.report(s.open)
		s.open = nil
	}
}

func (s *scan) report(failure *passage) {
	s.failureCount++
	if len(s.failures) < maxFailures {
		s.failures = append(s.failures, failure)
	} else {
		s.otherFailures.add(failure.title)
	}
}
