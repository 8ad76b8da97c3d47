// Package testfile tells tests from other code, by the usual names and marks of many languages.
package testfile

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/pathspec"
)

var usualTests = []string{
	"**/{test,tests,Tests,__tests__,testdata,e2e,androidTest,*.Tests}/**",
	"**/*{_,.,-}{test,tests,spec,unittest}.*", "**/*{Test,Tests,Spec,IT}.*", "**/{test_*,test-*,test,tests}.*",
	"**/*.{cy.*,tftest.hcl,feature,bats,t}",
}

// Is reports whether a whole file is a test, or belongs to one. globs, unless empty, replace the usual names.
func Is(file string, globs []string) bool {
	if len(globs) == 0 {
		if strings.EqualFold(path.Ext(file), ".md") {
			return false
		}
		globs = usualTests
	}
	return pathspec.MatchAny(globs, file)
}

// MayHold reports whether a file's language keeps tests beside the code.
func MayHold(file string) bool { return path.Ext(file) == ".rs" || path.Ext(file) == ".zig" }

var (
	testItem = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:rs)?test\b)|test\s+["{])`)
	})
	// preamble is a comment, an attribute or a decorator.
	preamble    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?://|/\*|\*|#|--|;|%|@|\[[A-Z])`) })
	declaration = sync.OnceValue(func() *regexp.Regexp {
		const quoted = "(?:\"([^\"]+)\"|'([^']+)'|`([^`]+)`)"
		return regexp.MustCompile(`^\s*(?:(?:it|test|specify|scenario|describe|context|@test|It|TEST_CASE|test_that|Deno\.test)(?:\.\w+)*[ (]\s*` + quoted +
			`|(?:TEST(?:_[FP])?\(\w+,\s*|Scenario(?: Outline)?:\s*)([^()]+)` +
			`|(?:[\w@]+\s+)*(?:func(?: \([^()]*\))?|def|fn|fun|function|void|Task|sub)\s+(?:(\w+)|` + quoted + `))`)
	})
)

// InFile returns a function that reports whether a line belongs to an item that is marked as a test, or to the
// comments above it. The item ends where the indentation returns to its level, as in formatted code.
func InFile(lines []string) func(line int) bool {
	inside := make([]bool, len(lines))
	for i := 0; i < len(lines); i++ {
		if !testItem().MatchString(lines[i]) {
			continue
		}
		for above := i - 1; above >= 0 && preamble().MatchString(lines[above]); above-- {
			inside[above] = true
		}
		for depth := indentOf(lines[i]); i < len(lines); i++ {
			inside[i] = true
			code := strings.TrimSpace(lines[i])
			if indentOf(lines[i]) <= depth && (strings.HasSuffix(code, "}") || strings.HasSuffix(code, ";")) && !strings.HasPrefix(code, "//") {
				break
			}
		}
	}
	return func(line int) bool { return inside[line] }
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// NameAt returns the test that a line declares, directly precedes or is inside, or "".
func NameAt(lines []string, at int) string {
	for _, line := range lines[at:] {
		if name := declared(line); name != "" {
			return name
		}
		if !preamble().MatchString(line) {
			break
		}
	}
	for depth := indentOf(lines[at]); at >= 0 && depth > 0; at-- {
		if code := strings.TrimSpace(lines[at]); code != "" && code != "{" && indentOf(lines[at]) < depth {
			if name := declared(lines[at]); name != "" {
				return name
			}
			depth = indentOf(lines[at])
		}
	}
	return ""
}

func declared(line string) string {
	if match := declaration().FindStringSubmatch(line); match != nil {
		return strings.TrimSpace(strings.Join(match[1:], ""))
	}
	return ""
}
