package weakened_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/weakened"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const (
	goHeader = "package a\n\nimport \"testing\"\n"
	testOne  = "\nfunc TestOne(t *testing.T) {\n\tgot := one()\n\tcheck(t, got)\n}\n"
	testTwo  = "\nfunc TestTwo(t *testing.T) {\n\tgot := two()\n\tcheck(t, got)\n}\n"
	goTests  = goHeader + testOne + testTwo

	rustCode  = "fn one() -> u8 {\n    1\n}\n"
	rustTests = rustCode + "\n#[cfg(test)]\nmod tests {\n    use super::one;\n\n    #[test]\n    fn is_one() {\n        assert_eq!(one(), 1);\n    }\n}\n"
	pyTests   = "from a import one\n\ndef test_one():\n    got = one()\n    assert got == 1\n"
)

// files are contents by path.
type files map[string]string

func (f files) pairs() (pairs []string) {
	for path, content := range f {
		pairs = append(pairs, path, content)
	}
	return pairs
}

// commitBoth makes a repository whose last commit replaces before with after.
func commitBoth(t *testing.T, before, after files) *git.Repo {
	t.Helper()
	r := testrig.New(t).Init("repo", before.pairs()...)
	for path := range before {
		testrig.Must(t, os.Remove(r.Root+"/"+path))
	}
	r.Commit("Change", after.pairs()...)
	repo, err := git.Open(t.Context(), r.Root)
	testrig.Must(t, err)
	return repo
}

func find(t *testing.T, before, after files, globs ...string) weakened.Report {
	t.Helper()
	report, err := weakened.Find(t.Context(), commitBoth(t, before, after), "HEAD^", "HEAD", globs)
	testrig.Must(t, err)
	return report
}

func replace(s string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(s)
}

func TestEdits(t *testing.T) {
	const lostCheck = `1 line removed or changed, in "TestOne"`
	withoutCheck := strings.Replace(goTests, "\tcheck(t, got)\n", "", 1)
	for name, c := range map[string]struct{ file, before, after, want string }{
		"a test is added":   {"a_test.go", goHeader + testOne, replace(goTests, `"testing"`, "(\n\t\"fmt\"\n\t\"testing\"\n)"), ""},
		"a check is added":  {"test_a.py", pyTests, replace(pyTests, "import one", "import one, two") + "    assert two() == 2\n", ""},
		"a row is added":    {"testdata/a.json", "[\n  1\n]\n", "[\n  1,\n  2\n]\n", ""},
		"a helper returns":  {"a_test.go", goTests, goHeader + "\nfunc help() {\n\tif done {\n\t\treturn\n\t}\n\tgot := one()\n}\n" + testOne + testTwo, ""},
		"tests swap places": {"a_test.go", goTests, goHeader + testTwo + testOne, ""},
		"white space":       {"a_test.go", goTests, replace(goTests, "\t", "    ", "\n", "\r\n", ", ", ","), ""},
		"other code":        {"a.go", goTests, goHeader, ""},

		"a check is removed":              {"a_test.go", goTests, withoutCheck, lostCheck},
		"a new test has the removed line": {"a_test.go", goTests, replace(goTests, "one()\n", "one()\n}\n\nfunc unused() {\n"), lostCheck},
		"a NUL is added":                  {"a_test.go", goTests, withoutCheck + "\x00", lostCheck},
		"a test is renamed":               {"a_test.go", goTests, replace(goTests, "TestOne", "testOne"), lostCheck},
		"checks are changed":              {"a_test.go", goTests, replace(goTests, "check(", "log("), `2 lines removed or changed, in "TestOne", "TestTwo"`},
		"a test is removed":               {"a_test.go", goTests, goHeader + testOne, `3 lines removed or changed, in "TestTwo"`},
		"line comment":                    {"a_test.go", goHeader + testOne, goHeader + replace(testOne, "check", "// check"), lostCheck},
		"block comment":                   {"a_test.go", goTests, goHeader + "/*" + testOne + "*/" + testTwo, `3 lines removed or changed, in "TestOne"`},
		"Python string":                   {"test_a.py", pyTests, replace(pyTests, "    assert", "    '''\n    assert") + "    '''\n", `1 line removed or changed, in "test_one"`},
		"expected output":                 {"testdata/a.golden", "one\ntwo\n", "one\n", "1 line removed or changed"},
		"binary":                          {"testdata/a.png", "\x00one", "\x00two", "not compared, since it is binary, too large or a submodule"},
		"too large":                       {"a_test.go", goTests, goTests + strings.Repeat("\n", 2<<20), "not compared, since it is binary, too large or a submodule"},

		"Rust code":        {"src/a.rs", rustTests, replace(rustTests, "    1\n", "    2 - 1\n"), ""},
		"Rust gains tests": {"src/a.rs", rustCode, rustTests, ""},
		"Rust check":       {"src/a.rs", rustTests, replace(rustTests, "one(), 1", "1, 1"), `1 line removed or changed, in "is_one"`},
		"Rust attribute":   {"src/a.rs", rustTests, replace(rustTests, "#[test]\n", "#[test]\n    fn new() {}\n"), `1 line removed or changed, in "is_one"`},
		"Rust skip":        {"src/a.rs", rustTests, replace(rustTests, "#[test]", "#[ignore]\n    #[test]"), `1 skip added: "#\[ignore\]" (line 9)`},
		"Zig check":        {"a.zig", "fn a() void {}\ntest \"adds\" {\n    try expect(1);\n}\n", "test \"adds\" {\n}\n", `1 line removed or changed, in "adds"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.want != "" {
				c.want = "- Changed " + c.file + ": " + c.want
			}
			testrig.Equal(t, find(t, files{c.file: c.before}, files{c.file: c.after}).Markdown(), c.want)
		})
	}
}

func TestDeletionsAndRenames(t *testing.T) {
	for _, c := range []struct {
		from, to, content string
		kind              weakened.Kind // Edited stands for no finding
	}{
		{"a_test.go", "", goTests, weakened.Deleted},
		{"src/a.rs", "", rustTests, weakened.Deleted},
		{"src/a.rs", "", rustCode, weakened.Edited},
		{"a.go", "", goTests, weakened.Edited},
		{"a_test.go", "é/b c_test.go", goTests, weakened.Edited},
		{"a.test.js", "a.test.jsx", "it()\n", weakened.Edited},
		{"a.test.js", "__tests__/a.js", "it()\n", weakened.Edited},
		{"src/a.rs", "src/b.rs", rustTests, weakened.Edited},
		{"a.go", "a_test.go", goTests, weakened.Edited},
		{"a_test.go", "a.go", goTests, weakened.NotATest},
		{"tests/a.sh", "attic/a.sh", "check\n", weakened.NotATest},
		{"a_test.go", "a_test.go.later", goTests, weakened.NotATest},
		{"a_test.go", "a_test.txt", goTests, weakened.NotATest},
		{"a_test.go", "_a_test.go", goTests, weakened.NotATest},
		{"a_test.go", "testdata/a_test.go", goTests, weakened.NotATest},
		{"tests/test_a.py", "tests/a.py", pyTests, weakened.NotATest},
		{"src/a.rs", "src/a.txt", rustTests, weakened.NotATest},
	} {
		t.Run(c.from+" to "+c.to, func(t *testing.T) {
			t.Parallel()
			after := files{"other": "other\n"}
			if c.to != "" {
				after[c.to] = c.content
			}
			var want weakened.Report
			if c.kind != weakened.Edited {
				want = weakened.Report{{Kind: c.kind, Path: c.from, NewPath: c.to}}
			}
			testrig.Equal(t, find(t, files{c.from: c.content}, after), want)
		})
	}
}

func TestARenameWithEditsIsCompared(t *testing.T) {
	t.Parallel()
	report := find(t, files{"a_test.go": goTests}, files{"b_test.go": replace(goTests, "two()", "2")})
	testrig.Equal(t, report.Markdown(), `- Renamed a_test.go to b_test.go: 1 line removed or changed, in "TestTwo"`)
}

func TestGlobsReplaceTheUsualNames(t *testing.T) {
	t.Parallel()
	report := find(t, files{"a_test.go": goTests, "checks/a.py": pyTests}, files{"other": "other\n"}, "checks")
	testrig.Equal(t, report.Markdown(), "- Deleted checks/a.py")
}

func TestAttributesHideNothing(t *testing.T) {
	for _, attribute := range []string{"-diff", "binary", "diff=blank"} {
		t.Run(attribute, func(t *testing.T) {
			t.Parallel()
			repo := commitBoth(t, files{"a_test.go": goTests}, files{"a_test.go": goHeader + testOne, ".gitattributes": "* " + attribute + "\n"})
			report, err := weakened.Find(t.Context(), repo.Set("diff.blank.textconv", "true"), "HEAD^", "HEAD", nil)
			testrig.Must(t, err)
			testrig.Equal(t, report, weakened.Report{{Path: "a_test.go", Removed: 3, Tests: []string{"TestTwo"}}})
		})
	}
}

// addToATest returns those of the lines that count as a skip when each is added at the start of an existing test.
func addToATest(t *testing.T, lines []string) (skips []string) {
	t.Helper()
	before, after := files{}, files{}
	for i, line := range lines {
		file := fmt.Sprintf("tests/%03d", i)
		before[file] = "def test_one():\n    check()\n"
		after[file] = "def test_one():\n    " + line + "\n    check()\n"
	}
	for _, finding := range find(t, before, after) {
		testrig.Equal(t, finding.Removed, 0)
		testrig.Equal(t, finding.Skips[0].Line, 2)
		skips = append(skips, finding.Skips[0].Text)
	}
	return skips
}

func TestSkipsInManyLanguages(t *testing.T) {
	t.Parallel()
	skips := []string{
		`t.Skip("flaky")`, `s.T().SkipNow()`, `//go:build ignore`, `// +build never`, `XIt("a", func() {`,
		`@pytest.mark.skip(reason="x")`, `pytestmark = pytest.mark.xfail`, `pytest.skip("x")`, `@unittest.skipIf(True, "x")`, `self.skipTest("x")`,
		`raise unittest.SkipTest`, `__test__ = False`,
		`it.skip('a', f)`, `describe.only('a', f)`, `test.concurrent.todo('a')`, `xit('a', f)`, `fdescribe("a", f)`, `this.skip()`,
		`test('a', { skip: true }, f)`, `xit 'a' do`, `it 'a', :skip do`, `skip`, `skip "later"`, `pending("later")`, `[ -n "$CI" ] && skip`,
		`#[ignore = "slow"]`, `#[cfg_attr(unix, ignore)]`, `#[cfg(any())]`, `return error.SkipZigTest;`,
		`@Disabled("x")`, `@Test @Ignore`, `@Test(enabled = false)`, `assumeTrue(false);`, `[Ignore("x")]`, `[Test, Ignore("x")]`, `[Fact(Skip = "x")]`,
		`GTEST_SKIP();`, `throw XCTSkip()`, `$this->markTestSkipped();`, `@tag :skip`,
		`if false {`, `return`, `return; // later`, `if (true) return;`, `return Ok(());`, `exit 0`, `true && exit 0`, `os.Exit(0)`,
	}
	testrig.Equal(t, addToATest(t, skips), skips)
}

func TestWhatOnlyLooksLikeASkip(t *testing.T) {
	t.Parallel()
	testrig.Equal(t, len(addToATest(t, []string{
		`// t.Skip would hide this`, `# pytest.skip("x")`, `reader.Skip(4)`, `items.iter().skip(1)`, `skip = 3`, `skip := true`, `pending += 1`,
		`fit(model)`, `return got`, `exit 1`, `if falsely {`,
	})), 0)
	const script = "check one\ncheck two\n"
	report := find(t, files{"tests/early.sh": script, "tests/last.sh": script}, files{"tests/early.sh": "exit 0\n" + script, "tests/last.sh": script + "exit 0\n"})
	testrig.Equal(t, report.Markdown(), `- Changed tests/early.sh: 1 skip added: "exit 0" (line 1)`)
}

func TestManyFilesTakeThreeGitProcesses(t *testing.T) {
	t.Parallel()
	before, after := files{}, files{}
	for i := range 30 {
		file := fmt.Sprintf("a%d_test.go", i)
		before[file] = goTests
		after[file] = goHeader
	}
	repo := commitBoth(t, before, after)
	trace := t.TempDir() + "/trace"
	report, err := weakened.Find(t.Context(), repo.With("GIT_TRACE="+trace), "HEAD^", "HEAD", nil)
	testrig.Must(t, err)
	testrig.Equal(t, len(report), 30)
	traced, err := os.ReadFile(trace)
	testrig.Must(t, err)
	testrig.Equal(t, strings.Count(string(traced), "built-in: git"), 3)
}

func TestAnUnknownCommitIsAnError(t *testing.T) {
	t.Parallel()
	_, err := weakened.Find(t.Context(), commitBoth(t, files{"a": "a"}, files{"a": "b"}), "missing", "HEAD", nil)
	testrig.Contains(t, fmt.Sprint(err), "list the changed tests", "missing")
}
