package proof

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/excerpt"
)

// maxFailureLines bounds the work on a runaway log. A test that is reported later is not shown to fail.
const maxFailureLines = 5000

// A name counts only on a line that reports a failure, since verbose runners also name the tests that pass.
var (
	failureLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-=\[\s]*(?:FAIL|FAILED|Failed|ERROR|not ok)\b` + // Go, pytest, unittest, GoogleTest, Maven, .NET, TAP
			`|^\s*[✕✗✘×✖●] |^rspec ` + // Jest, Vitest, Node, Bats, RSpec
			`|--- FAIL: ` + // Go, after output that lacks a newline
			`|\s(?:FAIL|FAILED)(?:\s+\[ *\d+%\])?$`) // Cargo, Gradle, pytest -v
	})
	// otherLine is a result that is no failure, though its test's name may end in "FAIL".
	otherLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-=\[\s]*(?:(?:PASS|PASSED|SKIP|RUN|ok)\b|[✓✔√○↓])|# (?:TODO|SKIP)\b`)
	})
	pathLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_./@+-]+`) })
	// beforeName and afterName are what may surround a whole name. A name that more words follow is the start of another.
	beforeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s.:>›#'"])$`) })
	afterName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:$|[/(\[:,'"]|\s+(?:[^\pL\pN\s]|FAIL))`) })
)

// failures holds the tests that an output reports as failed. A test with no name stands for its file.
type failures map[test]bool

// readFailures finds which of the declared tests and files an output reports as failed. Where a line could mean either of
// two, it counts for neither.
func readFailures(output string, declared []test) failures {
	var files []string
	byName := map[string][]test{}
	var names []string
	for _, t := range declared {
		if t.Name == "" {
			files = append(files, t.File)
			continue
		}
		if byName[t.Name] == nil {
			names = append(names, t.Name)
		}
		byName[t.Name] = append(byName[t.Name], t)
	}
	// The longest go first, so that "rounds the total" is not also read as "the total".
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })

	found := failures{}
	for _, line := range failureLines(output) {
		file, line := cutFile(line, files)
		var namesAny bool
		for _, name := range names {
			var named bool
			if line, named = cutName(line, name); !named {
				continue
			}
			namesAny = true
			candidates := slices.DeleteFunc(slices.Clone(byName[name]), func(t test) bool { return file != "" && t.File != file })
			if len(candidates) == 1 {
				found[candidates[0]] = true
			}
		}
		if file != "" && !namesAny {
			found[test{File: file}] = true
		}
	}
	// A file's failure is explained by the test in it that failed.
	for t := range found {
		if t.Name != "" {
			delete(found, test{File: t.File})
		}
	}
	return found
}

func failureLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		line = excerpt.LastLine(line)
		if !failureLine().MatchString(line) || otherLine().MatchString(line) {
			continue
		}
		// pytest follows "file::test" with the error's message, which may mention any name.
		if id, _, found := strings.Cut(line, " - "); found && strings.Contains(id, "::") {
			line = id
		}
		lines = append(lines, line)
		if len(lines) == maxFailureLines {
			break
		}
	}
	return lines
}

// cutFile returns the one file that a line names, if any, and the line without it. A runner may print a path from its own
// folder, or an absolute one.
func cutFile(line string, files []string) (file, rest string) {
	for _, word := range pathLike().FindAllString(line, -1) {
		printed := strings.TrimPrefix(word, "./")
		var matches []string
		for _, file := range files {
			if strings.HasSuffix("/"+file, "/"+printed) || strings.HasPrefix(printed, "/") && strings.HasSuffix(printed, "/"+file) {
				matches = append(matches, file)
			}
		}
		if len(matches) == 1 {
			return matches[0], strings.Replace(line, word, "\x00", 1)
		}
	}
	return "", line
}

// cutName reports whether a line holds the whole name, and returns the line without it.
func cutName(line, name string) (rest string, found bool) {
	for from := 0; ; {
		offset := strings.Index(line[from:], name)
		if offset < 0 {
			return line, false
		}
		start := from + offset
		before, after := line[:start], line[start+len(name):]
		if beforeName().MatchString(before) && afterName().MatchString(after) {
			return before + "\x00" + after, true
		}
		from = start + 1
	}
}

// attribute adds to a finding the rules whose tests failed.
func attribute(found finding, rules []rule, reported failures) finding {
	found.NamesTests = len(reported) > 0
	for _, r := range rules {
		switch {
		case slices.ContainsFunc(r.tests, func(t test) bool { return reported[t] && t.Name != "" }):
			found.RulesByTest = append(found.RulesByTest, r.id)
		case slices.ContainsFunc(r.tests, func(t test) bool { return reported[t] }):
			found.RulesByFile = append(found.RulesByFile, r.id)
		}
	}
	return found
}
