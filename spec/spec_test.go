package spec_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/spec"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const (
	specPath = "docs/changes/12-empty-files.md"
	sample   = "# Card 12: Empty files\n\n## Rules\n\n- R12.1: An empty file is refused.\n- R12.2: The error names the `file`.\n\n" +
		"## Plan\n\n- [ ] Check the size\n\n## Paths\n\n- src/\n- `cmd/*.go`\n"
)

var sampleRules = []spec.Rule{{ID: "R12.1", Text: "An empty file is refused."}, {ID: "R12.2", Text: "The error names the `file`."}}

func open(t *testing.T, r *testrig.Repo) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Root)
	testrig.Must(t, err)
	return repo
}

func parse(t *testing.T, content string) spec.Spec {
	t.Helper()
	s, err := spec.Parse(specPath, content, 12)
	testrig.Must(t, err)
	return s
}

func refused(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", parts)
	}
	testrig.Contains(t, err.Error(), parts...)
}

func TestTheRepositorysReadmeIsTheEmbeddedOne(t *testing.T) {
	own, err := os.ReadFile(filepath.Join("..", spec.Dir, "README.md"))
	testrig.Must(t, err)
	testrig.Equal(t, string(own), spec.Readme)
}

func TestNewKeepsACardsTextAsText(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo")
	card := forge.Card{Number: 12, Title: "Empty <!-- files {{ .URL }}\n## Rules", URL: "https://forge.test/o/r/issues/12",
		Body: "```\r\n## Rules\r\n- R12.7: smuggled\r\n## Paths\r\n- /etc\r\nTODO: x\r\n<!-- spec-format: 9 -->\r\n<!--" + strings.Repeat("é", 60000)}
	path, err := spec.New(r.Root, card)
	testrig.Must(t, err)
	testrig.Equal(t, path, "docs/changes/12-empty-files-url-rules.md")
	testrig.Contains(t, r.Read(path), `# Card 12: Empty \<!-- files {{ .URL }} ## Rules`, "<"+card.URL+">", "slotkit card show 12")

	_, err = spec.Find(t.Context(), open(t, r), "", 12)
	refused(t, err, path+":22: the template is not filled in")

	r.Write(path, strings.NewReplacer("TODO: one", "One", "TODO: the", "The",
		"TODO: a file, folder or glob that the change touches", "src").Replace(r.Read(path)))
	s, err := spec.Find(t.Context(), open(t, r), "", 12)
	testrig.Must(t, err)
	testrig.Equal(t, s.Rules, []spec.Rule{{ID: "R12.1", Text: "One statement that a test can check"}})
	testrig.Equal(t, s.Paths, []string{"src"})

	again, err := spec.New(r.Root, forge.Card{Number: 12, Title: "Renamed"})
	testrig.Equal(t, errors.Is(err, fs.ErrExist), true)
	testrig.Equal(t, again, path)
	testrig.Equal(t, r.Read(path), s.Text)
}

func TestNewUsesTheRepositorysTemplate(t *testing.T) {
	t.Parallel()
	s := testrig.New(t)
	r := s.At(s.Dir)
	r.Write("docs/changes/README.md", "\uFEFF# Ours\r\n\r\n~~~markdown spec-template\r\n# {{ .Title | upper }}\r\n~~~\r\n")
	path, err := spec.New(r.Root, forge.Card{Number: 1, Title: "One"})
	testrig.Must(t, err)
	testrig.Equal(t, r.Read(path), "# ONE\n")

	r.Write("docs/changes/README.md", "# Ours\n\n```markdown spec-template\n\n{{ .Titel }}\n```\n")
	_, err = spec.New(r.Root, forge.Card{Number: 2, Title: "Two"})
	refused(t, err, "docs/changes/README.md:5", "Titel")

	r.Write("docs/changes/README.md", "# No template\n")
	path, err = spec.New(r.Root, forge.Card{Number: 2, Title: "Two"})
	testrig.Must(t, err)
	testrig.Contains(t, r.Read(path), "- R2.1: TODO")
}

func TestFind(t *testing.T) {
	t.Parallel()
	r := testrig.New(t).Init("repo")
	repo := open(t, r)
	for _, rev := range []string{"", "HEAD"} {
		_, err := spec.Find(t.Context(), repo, rev, 12)
		testrig.Equal(t, errors.Is(err, spec.ErrNone), true)
	}
	r.Commit("Specs", specPath, "\uFEFF"+strings.ReplaceAll(sample, "\n", "\r\n"), "docs/changes/120-other.md", "", "docs/changes/12-x.md.orig", "")
	r.Write(specPath, sample+"- lib\n")
	for rev, want := range map[string]string{"HEAD": sample, "": sample + "- lib\n"} {
		s, err := spec.Find(t.Context(), repo, rev, 12)
		testrig.Must(t, err)
		testrig.Equal(t, s, parse(t, want))
	}
	r.Write(specPath, sample+strings.Repeat("x", spec.MaxSize))
	_, err := spec.Find(t.Context(), repo, "", 12)
	refused(t, err, "over the limit of 64 KiB")
	r.Write("docs/changes/12.md", sample)
	_, err = spec.Find(t.Context(), repo, "", 12)
	refused(t, err, "more than one spec")
}

func TestRulesAsPeopleWriteThem(t *testing.T) {
	for name, rules := range map[string]string{
		"numbered":   "## Rules\n1. **R12.1** An empty file is refused.\n2) **R12.2:** The error names the `file`.",
		"checkboxes": "### 2. RULES:\n* [x] `R12.1` - An empty file is refused.\n* [ ] [R12_2] — The error names the `file`.",
		"wrapped":    "Rules\n-----\nThese hold:\n\n- R12.1: An empty\nfile is\n\n  refused.\n- R12.2: The error\n\tnames the `file`.\n\nThat is all.",
		"bare":       "## Rules\nR12.1. An empty file is refused.\nR12.2) The error names the `file`.",
		"table":      "## Rules\n| Id | Rule |\n|---|---|\n| R12.1 | An empty file is refused. |\n| R12.2 | The error names the `file`. |",
		"headings":   "## Rules\n### R12.1\n\nAn empty file is refused.\n### R12.2: The error names the `file`.",
		"groups":     "## Rules\n### Input\n- R12.1: An empty file is refused.\n### Output\n-\u00a0R12.2:\u00a0The error names the `file`.",
		"quoted": "## Rules\n<!--\n- R12.8: hidden\n-->\n```\n- R12.9: example\n```\n" +
			"- R12.1: An empty file is refused. <!-- why -->\n- R12.2: The error names the `file`.",
	} {
		t.Run(name, func(t *testing.T) { testrig.Equal(t, parse(t, rules+"\n\n## Paths\n- a").Rules, sampleRules) })
	}
	nested := parse(t, "## Rules\n- R12.1: Like\n  R12.2 but:\n  - sooner\n  - R12.2: Later\n## Paths\n- a")
	testrig.Equal(t, nested.Rules, []spec.Rule{{ID: "R12.1", Text: "Like R12.2 but: - sooner"}, {ID: "R12.2", Text: "Later"}})
}

func TestPathsAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"- ./src/\n* /lib\n1. cmd\\main.go\n- src":                        "src lib cmd/main.go",
		"- `a.go`, `b c.go` and `d/` (new, like `e.go`)":                  "a.go b c.go d",
		"- a.go: add `Parse`\n- b.go - new\n- c.go (x)":                   "a.go b.go c.go",
		"- Makefile: one more target\n- New: `a/b.go`":                    "Makefile a/b.go",
		"- a.go, b.go:12\n- **c.go**\n- [d.go](../d.go)":                  "a.go b.go c.go d.go",
		"It touches these:\n```\nsrc/**\n**/*.{c,h}\n```":                 "src/** **/*.{c,h}",
		"- app/[id]/page.tsx\n- __init__.py\n\n---":                       "app/[id]/page.tsx __init__.py",
		"| Path | Why |\n|---|---|\n| `a.go` | see `b` |\n| c.go | new |": "a.go c.go",
		"- `a.go`\n  which gains `Parse`":                                 "a.go",
	} {
		testrig.Equal(t, strings.Join(parse(t, "## Rules\n- R12.1: x\n## Paths\n"+written).Paths, " "), want)
	}
}

func TestAFaultNamesItsLineAndFix(t *testing.T) {
	for _, c := range [][3]string{
		{"R12.2", "R12.1", ":6: R12.1 is already the id of the rule on line 5"},
		{"R12.2", "R13.2", ":6: this rule has no id of card 12: start it like `- R12.2: `"},
		{"R12.2: ", "", ":6: this rule has no id"},
		{"An empty file is refused.", "", ":5: R12.1 says nothing"},
		{"## Rules", "## Rules\n## Notes", ":3: the spec has no rules"},
		{"- src/\n- `cmd/*.go`", "", ":12: the spec has no paths"},
		{"src/", "the parser", ":14: cannot tell the path"},
		{"src/", "Tests: a/b.go and more", ":14: cannot tell the path"},
		{"src/", "../src", ":14: ../src is outside the repository"},
		{"Check the size", "TODO", ":10: the template is not filled in"},
	} {
		_, err := spec.Parse(specPath, strings.Replace(sample, c[0], c[1], 1), 12)
		refused(t, err, specPath+c[2])
	}
	_, err := spec.Parse(specPath, "<!-- spec-format: 2 -->\n"+sample, 12)
	testrig.Equal(t, errors.Is(err, state.ErrNewer), true)
}

func TestMatches(t *testing.T) {
	s := parse(t, sample)
	testrig.Must(t, s.Matches(sample))
	testrig.Must(t, s.Matches("I will:\r\n- add a check\r\n\r\n1. **R12.2** The error names\r\n   the **file**\r\n2. R12.1: An empty file is refused.\r\n\r\n"+
		"## Tests\r\n- R12.1: TestEmpty\r\n"))
	refused(t, s.Matches("Trust me."), "R12.1 is missing", "R12.2 is missing")
	refused(t, s.Matches("<!--\n"+sample+"-->"), "R12.1 is missing")
	refused(t, s.Matches(strings.Replace(sample, "is refused", "is not refused", 1)), `R12.1 is "An empty file is not refused." in the plan`)
	refused(t, s.Matches(strings.Replace(sample, "refused.", "refused.\n  - unless forced", 1)), "unless forced")
	refused(t, s.Matches(sample+"\n## More\n- R12.3: It is fast."), "only the plan has: R12.3 It is fast.")
	refused(t, s.Matches(strings.Replace(sample, "\n\n## Plan", "\n- It is fast.\n## Plan", 1)), "only the plan has: It is fast.")
}

func TestPastedTextAndProseAddNoPath(t *testing.T) {
	for _, content := range []string{sample + "\nRoughly.\n", strings.ReplaceAll(sample+"\n## Out of scope\n\n- docs/\n", " ", "\u00a0")} {
		s := parse(t, content)
		testrig.Equal(t, s.Rules, sampleRules)
		testrig.Equal(t, s.Paths, []string{"src", "cmd/*.go"})
		testrig.Must(t, s.Matches(content))
	}
}
