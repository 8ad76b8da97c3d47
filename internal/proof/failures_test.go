package proof

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

// reported takes and returns tests as "file|name", and files as "file|".
func reported(output string, tests ...string) string {
	var declared []test
	for _, one := range tests {
		file, name, _ := strings.Cut(one, "|")
		if !slices.Contains(declared, test{File: file}) {
			declared = append(declared, test{File: file})
		}
		if name != "" {
			declared = append(declared, test{File: file, Name: name})
		}
	}
	var found []string
	for failure := range readFailures(output, declared) {
		found = append(found, failure.File+"|"+failure.Name)
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

func TestFailuresInCapturedOutput(t *testing.T) {
	for _, c := range []struct {
		log      string
		declared []string
		want     string
	}{
		{"go-panic", []string{"crash_test.go|TestFine", "crash_test.go|TestNil", "g_test.go|TestGood"}, "crash_test.go|TestNil"},
		{"go-build", []string{"broken/b_test.go|TestCost", "g_test.go|TestGood"}, ""},
		{"pytest", []string{"test_cart.py|test_fine", "test_cart.py|test_total", "test_cart.py|test_pay"}, "test_cart.py|test_pay, test_cart.py|test_total"},
		{"cargo", []string{"tests/a.rs|fine", "tests/a.rs|empty", "tests/a.rs|sums"}, "tests/a.rs|empty, tests/a.rs|sums"},
		{"jest", []string{"j/cart.test.js|fine", "j/cart.test.js|total", "j/good.test.js|good", "j/gone.test.js|gone"}, "j/cart.test.js|total, j/gone.test.js|"},
		{"vitest", []string{"v/cart.test.mjs|fine", "v/cart.test.mjs|total", "v/good.test.mjs|good", "v/gone.test.mjs|gone"}, "v/cart.test.mjs|total, v/gone.test.mjs|"},
	} {
		output, err := os.ReadFile(filepath.Join("..", "excerpt", "testdata", c.log+".txt"))
		testrig.Must(t, err)
		if got := reported(string(output), c.declared...); got != c.want {
			t.Errorf("%s: got %q, want %q", c.log, got, c.want)
		}
	}
}

func TestOnlyAWholeNameOnALineOfFailureCounts(t *testing.T) {
	for _, c := range []struct {
		what, output string
		declared     []string
		want         string
	}{
		{"a subtest", "    --- FAIL: TestA/b (0.00s)", []string{"a.go|TestA", "a.go|b"}, "a.go|TestA"},
		{"a longer name", "--- FAIL: TestAB (0.00s)", []string{"a.go|TestA"}, ""},
		{"the start of a title", "  ✕ adds two items (5 ms)", []string{"a.js|adds"}, ""},
		{"the end of a title", "  ✕ rounds the total", []string{"a.js|the total", "a.js|rounds the total"}, "a.js|rounds the total"},
		{"a pass that says FAIL", "  ✓ cart > prints FAIL", []string{"a.js|prints FAIL"}, ""},
		{"an expected failure", "not ok 1 - later # TODO", []string{"a.t|later"}, ""},
		{"an error's message", "FAILED a.py::test_a - no test_b", []string{"a.py|test_a", "a.py|test_b"}, "a.py|test_a"},
		{"a name in two files", "--- FAIL: TestA (0.00s)", []string{"a.go|TestA", "b.go|TestA"}, ""},
		{"a name twice in a file", "FAILED a.py::B::test_a", []string{"a.py|test_a", "a.py|test_a"}, ""},
		{"a name with its file", "FAILED b.py::test_a[1]", []string{"a.py|test_a", "b.py|test_a"}, "b.py|test_a"},
		{"unittest", "FAIL: test_a (a.Cart.test_a)", []string{"a.py|test_a"}, "a.py|test_a"},
		{"a path from the step's folder", "FAIL ./a.sh", []string{"web/a.sh|"}, "web/a.sh|"},
		{"an absolute path", "FAIL /shop/web/a.sh", []string{"web/a.sh|"}, "web/a.sh|"},
		{"another folder's file", "FAIL web/tests/a.sh", []string{"tests/a.sh|"}, ""},
		{"a path that fits two files", "FAIL a.sh", []string{"web/a.sh|", "api/a.sh|"}, ""},
	} {
		if got := reported(c.output, c.declared...); got != c.want {
			t.Errorf("%s: got %q, want %q", c.what, got, c.want)
		}
	}
}
