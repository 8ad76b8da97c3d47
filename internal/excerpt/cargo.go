package excerpt

import "strings"

// cargoTest reads Rust's test harness, which lists the output of each failed test under "failures:".
type cargoTest struct{ inFailures bool }

func (c *cargoTest) read(s *scan, line string) bool {
	isPanic := strings.HasPrefix(line, "thread '") && strings.Contains(line, " panicked at ")
	switch {
	case line == "failures:":
		s.end()
		c.inFailures = true
	case strings.HasPrefix(line, "test result: "):
		s.end()
		c.inFailures = false
		if strings.HasPrefix(line, "test result: FAILED") {
			s.summary.add(line)
		}
	case c.inFailures && strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " ----"):
		s.begin(newPassage(line))
	case c.inFailures && s.open != nil:
		s.open.addLine(line, isPanic || strings.HasPrefix(line, "Error: "))
	case strings.HasPrefix(line, "test ") && strings.HasSuffix(line, " ... FAILED"):
		s.end()
		s.summary.add(line)
	case isPanic: // with --nocapture, or in a build script
		s.begin(newPassage(line))
	case s.open != nil && line != "" && !strings.HasPrefix(line, "test "):
		s.open.add(line)
	default:
		return false
	}
	return true
}

// rustc reads the compiler's and Clippy's messages. Many programs print "error:", so it goes by the place that follows.
type rustc struct{ inMessage bool }

func (r *rustc) read(s *scan, line string) bool {
	if r.inMessage {
		r.inMessage = line != ""
		if r.inMessage && s.open != nil {
			s.open.add(line)
		}
		return r.inMessage
	}
	if s.unclaimed == 0 || !strings.HasPrefix(strings.TrimLeft(line, " "), "--> ") {
		return false
	}
	switch headline := s.lastLines(1)[0]; {
	case startsWithAny(headline, "error[", "error: "):
		s.begin(newPassage(headline))
		s.open.add(line)
	case !strings.HasPrefix(headline, "warning"):
		return false
	}
	r.inMessage = true
	return true
}
