package excerpt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slotkit/slotkit/internal/excerpt"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/text"
)

const tailLines = 30

// sample returns the real output of a runner on a small failing project, in which all that passes prints "noise".
func sample(t testing.TB, name string) string {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func passingGoTests(n int) string {
	return numbered("=== RUN   TestOther%[1]d\n    other_test.go:1: noise\n--- PASS: TestOther%[1]d (0.00s)\n", n) + "PASS\nok  \tother\t0.1s\n"
}

func TestFailuresAreFoundEarlyInALongLog(t *testing.T) {
	for name, want := range map[string][]string{
		"go-verbose": {"three items\nprinted by total\n", "want 6\n        second line\n--- FAIL: TestTotal",
			"an empty cart costs 1\n    --- FAIL: TestTable/empty", "left before\n    cart_test.go:9: left after\n--- FAIL: TestLeft",
			"FAIL\texample.test/shop/cart"},
		"go-plain":      {"printed by total\n--- FAIL: TestTotal", "second line", "TestTable/empty (0.00s)\n        cart_test.go:6: an empty", "left after"},
		"go-panic":      {"--- FAIL: TestNil", "panic: assignment to entry in nil map", "crash_test.go:4"},
		"go-timeout":    {"waiting for the till\npanic: test timed out", "hang_test.go:3 +"},
		"go-race":       {"WARNING: DATA RACE\nRead at", "Previous write at", "race_test.go:3", "--- FAIL: TestCount"},
		"go-build":      {"broken/b.go:2:27: undefined: cost", "[build failed]"},
		"go-exit":       {"the database is gone", "FAIL\texample.test/shop/exit"},
		"go-example":    {"--- FAIL: Example (0.00s)\ngot:\n5\nwant:\n6"},
		"pytest":        {"E       RuntimeError: the till is shut", ">       assert total == 6\nE       assert 5 == 6", "three items", "1 failed, 1 passed"},
		"pytest-import": {"E   ModuleNotFoundError: No module named 'gone'", "ERROR test_gone.py"},
		"jest":          {"● cart › total", `+   "total": 5`, "j/cart.test.js:4:26", "Cannot find module './gone'", "1 failed, 2 passed"},
		"vitest":        {"FAIL  v/cart.test.mjs > cart > total", `+   "total": 5`, "v/cart.test.mjs:5:26", "Cannot find module './gone'", "1 failed | 2 passed"},
		"cargo":         {"---- empty stdout ----\nError: \"an empty cart", "three items", "src/lib.rs:3:46", "left: 5\n right: 6", "1 passed; 2 failed"},
		"cargo-build":   {"error[E0308]: mismatched types\n --> src/lib.rs:6:5", "expected `i32`, found `&str`"},
	} {
		t.Run(name, func(t *testing.T) {
			log := passingGoTests(500) + sample(t, name) + passingGoTests(500) + "make: *** [test] Error 1\n"
			got := excerpt.Of(log, tailLines)
			testrig.Contains(t, got, want...)
			testrig.Contains(t, got, "make: *** [test] Error 1\n[", fmt.Sprintf(" of %d lines left out]", strings.Count(log, "\n")))
			testrig.Lacks(t, got, "noise", "PASS", "unused variable", "\x1b", "\uFFFD")
			testrig.Equal(t, excerpt.Of(strings.ReplaceAll(log, "\n", "\r\n"), tailLines), got)
		})
	}
}

func TestOneLogMayHoldSeveralRunners(t *testing.T) {
	got := excerpt.Of(sample(t, "pytest-import")+sample(t, "go-panic")+sample(t, "vitest")+sample(t, "cargo-build")+sample(t, "jest"), tailLines)
	testrig.Contains(t, got, "No module named", "nil map", "to deeply equal", "mismatched types", "● cart › total")
}

func TestUnknownOutputGivesItsTail(t *testing.T) {
	testrig.Equal(t, excerpt.Of("error: tolerated\nFAIL x\n"+numbered("line %d\n", 100)+"\n\n", 2), "[100 earlier lines left out]\nline 98\nline 99")
	testrig.Equal(t, excerpt.Of("one\n10%\r\x1b[1m\x1b]0;title\a100%\x1b(B\x1b[0m\a\r\n", 2), "one\n100%\uFFFD")
	testrig.Equal(t, excerpt.Of("", 2), "")
	testrig.Equal(t, excerpt.LastLine("one\n\x1b]8;;link\x1b\\two\x1b]8;;\x1b\\\n\n"), "two")
}

func TestWhatAPassingGoTestPrintsIsNoFailure(t *testing.T) {
	log := "=== RUN   TestA\n    a_test.go:1: inner run:\n        --- FAIL: TestInner (0.00s)\npanic: of a child\na.go:1:2: of a fixture\n" +
		"--- PASS: TestA (0.00s)\nPASS\nok  \ta\t0.1s\ncoverage is too low\n"
	testrig.Equal(t, excerpt.Of(log, 1), "[8 earlier lines left out]\ncoverage is too low")
}

func TestGoResultAfterOutputWithNoNewline(t *testing.T) {
	got := excerpt.Of("=== RUN   TestA\n    a_test.go:1: wrong\nhalf--- FAIL: TestA (0.00s)\n"+passingGoTests(50), tailLines)
	testrig.Contains(t, got, "wrong\nhalf--- FAIL: TestA")
}

func TestARaceIsKeptWhenAPassingTestWasPrinting(t *testing.T) {
	log := strings.Replace(sample(t, "go-race"), "    testing.go", "--- PASS: TestCount (0.00s)\n=== NAME  TestB\n    testing.go", 1)
	testrig.Contains(t, excerpt.Of(log+passingGoTests(50), tailLines), "WARNING: DATA RACE")
}

func TestAKilledRunShowsTheTestThatWasRunning(t *testing.T) {
	got := excerpt.Of(passingGoTests(50)+"=== RUN   TestStuck\n"+numbered("retry %d\n", 500), tailLines)
	testrig.Contains(t, got, "=== RUN   TestStuck\n", "retry 499\n")
}

func TestALongFailureKeepsItsKeyLinesAndLeavesRoomForOthers(t *testing.T) {
	log := "=== FAILURES ===\n___ test_long ___\n" + numbered("    source %d\n", 5000) + ">   check()\nE   the cause\n" + numbered("captured %d\n", 5000) +
		"___ test_short ___\nE   another cause\n=== 2 failed in 1s ===\n"
	testrig.Contains(t, excerpt.Of(log, tailLines), "test_long", " lines]\n", ">   check()\nE   the cause", "E   another cause", "2 failed")
}

func TestFurtherFailuresAreNamedAndCounted(t *testing.T) {
	got := excerpt.Of("--- FAIL: TestAll (0.00s)\n"+numbered("    --- FAIL: TestAll/%[1]d (0.00s)\n        a_test.go:1: detail %[1]d\n", 15), tailLines)
	testrig.Contains(t, got, "detail 11", "--- FAIL: TestAll/14", "[4 of 31 lines left out, with the details of 3 more failures]")
	testrig.Lacks(t, got, "detail 12")
}

func TestJestsRepeatOfItsFailuresIsLeftOut(t *testing.T) {
	files, totals, _ := strings.Cut(sample(t, "jest"), "Test Suites:")
	got := excerpt.Of(files+"Summary of all failing tests\n"+files+"Test Suites:"+totals, tailLines)
	testrig.Equal(t, strings.Count(got, "● cart › total"), 1)
}

func TestGitHubsErrorMarksDoNotHideAMessage(t *testing.T) {
	testrig.Contains(t, excerpt.Of("##[error]a.go:1:2: undefined: x\n"+passingGoTests(50), tailLines), "a.go:1:2: undefined: x")
}

func FuzzAnExcerptIsBoundedAndSafe(f *testing.F) {
	for _, name := range []string{"go-verbose", "go-race", "go-panic", "pytest", "jest", "vitest", "cargo", "cargo-build"} {
		f.Add(sample(f, name), uint8(40))
	}
	for _, line := range []string{"x", "界", "\u0301", "\xff", "\x1b[", "\x1b]"} {
		f.Add(strings.Repeat(line, 3000)+"\n", uint8(40))
		f.Add("--- FAIL: TestA\n    "+strings.Repeat(line, 3000)+"\n", uint8(40))
	}
	f.Fuzz(func(t *testing.T, log string, copies uint8) {
		got := excerpt.Of(strings.Repeat(log, int(copies)), tailLines)
		if len(got) > excerpt.MaxBytes || !utf8.ValidString(got) || text.Safe(got) != got {
			t.Errorf("%d bytes: %q", len(got), got)
		}
	})
}

func BenchmarkOf32MiB(b *testing.B) {
	for name, unit := range map[string]string{
		"passing":     passingGoTests(1000),
		"failing":     sample(b, "go-verbose"),
		"coloured":    sample(b, "vitest"),
		"unknown":     "2026/01/02 03:04:05 a line of an ordinary length from some server\n",
		"short lines": "y\n",
		"one line":    "\x1b]x",
	} {
		log := strings.Repeat(unit, 32<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				excerpt.Of(log, tailLines)
			}
		})
	}
}
