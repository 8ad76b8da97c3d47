package spec_test

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

func cite(t *testing.T, r *testrig.Repo, rev, content string, globs ...string) spec.Citations {
	t.Helper()
	c, err := spec.Cite(t.Context(), open(t, r), rev, parse(t, content), globs)
	testrig.Must(t, err)
	return c
}

func TestCitationsInManyLanguages(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo", specPath, sample,
		"a_test.go", "func TestOther(t *testing.T) {\n}\n\n// R12.1: empty\nfunc TestR12_1Empty(t *testing.T) {\n}\n\n"+
			"func TestName(t *testing.T) {\n\tif x {\n\t\t// R12.2\n\t}\n}\n",
		"b.test.ts", "describe('files', () => {\r\n  it(\"refuses (R12.1)\", () => {})\r\n})\r\n",
		"c/FileTest.java", "class FileTest {\n  // R12.1\n  @Test\n  public void refusesEmpty() {}\n}\n",
		"d/lib.rs", "// R12.2 is here\nfn real() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn r12_1_empty() {\n    }\n}\n\n// R12.9\nfn later() {}\n",
		"e/test_files.py", "async def test_r12_1_empty():\n    r12_7 = user12_2 + VAR12_2 + 'R12.2.1' + R112_2\n",
		"f/files_spec.rb", "  it 'R12.1 refuses' do\n",
		"tests/run.sh", "# R12.1\nexit 0\n",
		"tests/README.md", "R12.8", "main.go", "// R12.2, R12.8\n")
	for _, rev := range []string{"", "HEAD"} {
		c := cite(t, r, rev, sample)
		testrig.Must(t, c.Err())
		testrig.Equal(t, c.String(), strings.Join([]string{"R12.1  An empty file is refused.",
			"    a_test.go:4 TestR12_1Empty", "    b.test.ts:2 refuses (R12.1)", "    c/FileTest.java:2 refusesEmpty", "    d/lib.rs:7 r12_1_empty",
			"    e/test_files.py:1 test_r12_1_empty", "    f/files_spec.rb:1 R12.1 refuses", "    tests/run.sh:1",
			"R12.2  The error names the `file`.", "    a_test.go:10 TestName"}, "\n"))
	}
	testrig.Contains(t, cite(t, r, "HEAD", sample).Markdown(), "<br>and 2 more |")
	refused(t, cite(t, r, "", sample, "*.go", "docs").Err(), "main.go:1 cites R12.8")
}

func TestUncitedRulesAndUnknownIDsFail(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo", specPath, sample, ".gitignore", "vendor\n")
	r.Write("a_test.go", "// R12.1 R12.21 R13.5\n", "vendor/b_test.go", "// R12.2\n")
	err := cite(t, r, "", sample).Err()
	refused(t, err, "no test cites R12.2", "a_test.go:1 cites R12.21, an unknown id")
	testrig.Lacks(t, err.Error(), "no test cites R12.1", "R13")
	refused(t, cite(t, r, "HEAD", sample, "**").Err(), "no test cites R12.1", "no test cites R12.2")
}

func TestTheTableKeepsTextAsText(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo", "a|b_test.js", "it('R12.1 fixes #9 <details>', f)\n")
	c := cite(t, r, "", "## Rules\n- R12.1: a | b <img> *closes* #8\n## Paths\n- a")
	testrig.Equal(t, strings.Split(c.Markdown(), "\n")[2], `| R12.1 | a \| b \<img> \*closes issue \* #8 | a\|b_test.js:1 R12.1 fixes issue #9 \<details> |`)
}
