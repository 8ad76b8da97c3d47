package excerpt

import "strings"

// strayLines is how much of the output before a failure is taken as its own, where nothing says whose it is.
const strayLines = 10

// goTest reads `go test`. With -v a test's messages come before its result, and a line such as "=== NAME" says whose
// they are. Without it they follow the result, indented.
type goTest struct {
	running  string              // the test that is printing, with -v
	header   string              // the line that said so
	printed  map[string]*passage // by test, until its result is known
	reported string              // the top-level test whose results are being listed
	failed   string              // the test of the open failure
	race     *passage            // kept apart, since the test that is printing may not be the one that races

	packageExplained bool // a failure of this package has been found
}

func (g *goTest) read(s *scan, line string) bool {
	switch {
	case g.readRace(s, line), g.readHeader(s, line), g.readResult(s, line), g.readPackageEnd(s, line):
	case g.running != "":
		g.output(g.running).addLine(line, startsCrash(line) || isTestFrame(line))
	case s.open != nil && (isIndented(line) || strings.HasPrefix(g.failed, "Example")): // "got:" and "want:" are not indented
		s.open.add(line)
	default:
		return false
	}
	return true
}

func (g *goTest) output(test string) *passage {
	if g.printed == nil {
		g.printed = map[string]*passage{}
	}
	if g.printed[test] == nil {
		g.printed[test] = newPassage(g.header)
		g.printed[test].endMatters = true
	}
	return g.printed[test]
}

func (g *goTest) readRace(s *scan, line string) bool {
	const rule = "=================="
	switch {
	case line == "WARNING: DATA RACE":
		g.race = newPassage(line)
	case g.race == nil:
		return line == rule && g.running != ""
	case line == rule:
		s.report(g.race)
		g.race = nil
	default:
		g.race.addLine(line, strings.HasPrefix(line, "Previous "))
	}
	return true
}

func (g *goTest) readHeader(s *scan, line string) bool {
	rest, found := strings.CutPrefix(line, "=== ")
	if !found {
		return false
	}
	switch verb, name, _ := strings.Cut(rest, " "); verb {
	case "RUN", "CONT", "NAME":
		g.running = strings.TrimSpace(name)
	case "PAUSE":
		g.running = ""
	default:
		return false
	}
	s.end()
	g.header = line
	g.reported = ""
	return true
}

func (g *goTest) readResult(s *scan, line string) bool {
	// A result follows on the same line when a test's last output lacks a newline.
	before, rest, found := strings.Cut(line, "--- ")
	if !found || !startsWithAny(rest, "FAIL: ", "PASS: ", "SKIP: ") {
		return false
	}
	verdict, name, _ := strings.Cut(rest, ": ")
	name, _, _ = strings.Cut(name, " ")
	if !startsWithAny(name, "Test", "Example", "Fuzz", "Benchmark") {
		return false
	}
	if !isIndented(before) {
		g.reported = name
	} else if !isSubtest(name, g.reported) { // a test quotes another run
		return false
	}
	failure := g.printed[name]
	delete(g.printed, name)
	g.running = ""
	if verdict != "FAIL" {
		g.endFailure(s, name)
		return true
	}
	if failure == nil {
		failure = strayOutput(s)
	}
	failure.title = strings.TrimSpace(line)
	failure.addLine(line, true)
	g.endFailure(s, name)
	s.begin(failure)
	g.failed = name
	g.packageExplained = true
	return true
}

// endFailure ends the open failure at the result of the next test. A parent that says nothing itself has failed only
// through a subtest, and is dropped so that it does not count twice.
func (g *goTest) endFailure(s *scan, next string) {
	if s.open != nil && s.open.length == 1 && isSubtest(next, g.failed) {
		s.open = nil
	}
	s.end()
}

func (g *goTest) readPackageEnd(s *scan, line string) bool {
	switch {
	case line == "PASS" && g.running == "", line == "FAIL" && g.running == "" && s.unclaimed == 0:
		s.end()
		return true
	case strings.HasPrefix(line, "FAIL\t"):
		s.end()
		g.reportUnfinished(s)
		if stray := strayOutput(s); stray.length > 0 && !g.packageExplained { // such as from TestMain or log.Fatal
			stray.title = line
			s.report(stray)
		}
		s.summary.add(line)
	case startsWithAny(line, "ok  \t", "?   \t"):
		s.end()
	default:
		return false
	}
	*g = goTest{}
	return true
}

// reportUnfinished reports the test that was running when its program crashed, exited or was killed.
func (g *goTest) reportUnfinished(s *scan) {
	if g.race != nil {
		s.report(g.race)
	}
	if g.running != "" {
		s.report(g.output(g.running))
		g.packageExplained = true
	}
}

func strayOutput(s *scan) *passage {
	stray := &passage{endMatters: true}
	for _, line := range s.unclaimedLines(strayLines) {
		stray.add(line)
	}
	return stray
}

func isSubtest(name, parent string) bool {
	rest, found := strings.CutPrefix(name, parent)
	return found && strings.HasPrefix(rest, "/")
}
