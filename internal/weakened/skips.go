package weakened

import (
	"regexp"
	"strings"
	"sync"
)

// skipPatterns match a line, without its indentation, that skips tests or lets them fail.
var skipPatterns = []string{
	// Go and Ginkgo. A Skip on a longer name is more likely a reader's or a query's.
	`\b(?:t|b|f|tb|s|suite|T\(\))\.Skip(?:f|Now)?\(`, `^(?:[XPF](?:It|Describe|Context|Entry)|Skip)\(`,
	// Python
	`\bpytest\.(?:skip|xfail|importorskip)\(`, `\bmark\.(?:skip|skipif|xfail)\b`, `^@(?:unittest\.)?(?:skip\w*|expectedFailure)\b`,
	`\.skipTest\(`, `^raise\s+(?:\w+\.)*SkipTest\b`, `^__test__\s*=\s*False`, `^collect_ignore`,
	// JavaScript, and RSpec's forms of the same
	`\b(?:it|test|describe|context|suite|specify)(?:\.\w+)*\.(?:skip|skipIf|runIf|only|todo|fixme|fail|fails|failing|ignore)\b`,
	`^(?:x(?:it|test|describe|context|specify|example|scenario)|f(?:it|describe|context))(?:\.each\b|\s*\(?\s*["'\x60]|\($)`,
	`\b(?:this|t|ctx|context)\.(?:skip|todo)\(`,
	`^(?:it|test|describe|context|specify|scenario|RSpec\.describe)\b.*(?:[,{]\s*(?:skip|only|todo|pending):|,\s*:(?:skip|pending)\b)`,
	// RSpec, Minitest, Jasmine, bats and Go's test scripts
	`^(?:\[.*\]\s*)?(?:skip|pending)(?:$|;|\(|\s+[^\s=:+,])`, `(?:&&|\|\||\bthen)\s+skip\b`,
	// Rust and Zig
	`^#\[(?:ignore|should_panic)\b`, `#\[test\]\s*#\[ignore\b`, `^#\[cfg_attr\(.*\bignore\b`, `^#!?\[cfg\((?:any\(\)|false|FALSE)\)\]`, `\berror\.SkipZigTest\b`,
	// JUnit and TestNG
	`(?:^|\s)@(?:\w+\.)*(?:Disabled\w*|Enabled(?:If|On|For)\w*|Ignore)\b`, `@Test\s*\(.*\benabled\s*=\s*false`, `\bassume(?:True|False|That)\(`,
	// NUnit, MSTest and xUnit
	`^\[(?:.*,\s*)?(?:Ignore|Explicit)\b`, `^\[.*\bSkip\s*=`, `\bAssert\.(?:Ignore|Inconclusive|Skip\w*)\(`,
	// GoogleTest, XCTest, PHPUnit, ExUnit and Cucumber
	`\bGTEST_SKIP\b`, `^TEST\w*\(.*\bDISABLED_`, `\bXCTSkip`, `\bmarkTest(?:Skipped|Incomplete)\(`, `^@(?:module)?tag\s+:?skip\b`, `^@(?:ignore|wip)\b`,
	// A branch that is never taken
	`^if\s*\(?\s*(?:false|False|0)\s*\)?\s*(?:[{:;]|$)`,
}

var (
	skipLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(skipPatterns, "|")) })
	// comment does not match attributes or pointers.
	comment     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?://|/\*|\*\s|#(?:[^\[!]|$)|--\s)`) })
	constraint  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^//\s*(?:go:build|\+build)\s`) })
	earlyReturn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:if\b.*[){:]\s*)?return(?:\s+(?:0|None|Ok\(\(\)\)))?\s*;?\s*\}?\s*(?:(?://|#).*)?$`)
	})
	earlyExit = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|&&\s*|\|\|\s*)(?:exit(?:\s+(?:0|77))?|(?:\w+\.)?[eE]xit\(0?\))\s*;?\s*(?:(?://|#).*)?$`)
	})
)

func skipsAmong(added []addition) (skips []Skip) {
	for _, a := range added {
		if isSkip(a) {
			skips = append(skips, Skip{a.number, a.text})
		}
	}
	return skips
}

func isSkip(a addition) bool {
	switch {
	case a.disabled:
		return false
	case constraint().MatchString(a.text):
		return true
	case comment().MatchString(a.text):
		return false
	case earlyReturn().MatchString(a.text):
		return a.precedesKept && a.test != "" // outside a known test it may end a new helper
	case earlyExit().MatchString(a.text):
		return a.precedesKept
	}
	return skipLine().MatchString(a.text)
}
