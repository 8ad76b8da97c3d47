package changelog_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	source "github.com/yuin/goldmark/text"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/pr/changelog"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// project is a repository on the local forge.
type project struct {
	*testrig.Repo
	ws     *workspace.Workspace
	forge  forge.Forge
	merged int
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{Repo: testrig.New(t).Init("repo")}
	p.Publish()
	var err error
	p.ws, err = workspace.Open(t.Context(), p.Root)
	testrig.Must(t, err)
	p.forge, err = connect.Open(t.Context(), p.ws)
	testrig.Must(t, err)
	return p
}

func (p *project) merge(title, body string, labels ...string) {
	p.merged++
	branch, onto := fmt.Sprint("card/", p.merged), p.Git("rev-parse", "origin/main")
	p.Write("count.txt", fmt.Sprint(p.merged))
	p.Git("add", "count.txt")
	head := p.Git("commit-tree", "-p", onto, "-m", title, p.Git("write-tree"))
	p.Git("push", "-q", "origin", head+":refs/heads/"+branch)
	pull, err := p.forge.OpenPull(p.T.Context(), forge.NewPull{Title: title, Body: body, Labels: labels, Branch: branch, Base: "main"})
	testrig.Must(p.T, err)
	testrig.Must(p.T, p.forge.Merge(p.T.Context(), forge.Merge{Number: pull.Number, Head: head, Method: "squash", Onto: onto,
		Tree: p.Git("rev-parse", head+"^{tree}")}))
}

func TestALabelGivesAnEntryAndABotsUpstreamNotesNone(t *testing.T) {
	p := newProject(t)
	p.merge("Update lib", "### Release Notes\n\n<details>\n<summary>acme/lib</summary>\n\n## Changelog\n\n- Fixed theirs.\n</details>\n")
	p.merge("Two", "Release Notes:\n\n- Fixed ours.\n\nA screenshot follows.")
	got := p.Clone("elsewhere").Run("slotkit", "changelog")
	testrig.Equal(t, got.Stdout, "## [Unreleased]\n\n### Fixed\n\n- Fixed ours. (#2)\n")
	testrig.Contains(t, got.Stderr, "Update lib", "no Changelog heading")
}

func TestNotesByKindAndArea(t *testing.T) {
	p := newProject(t)
	p.merge("One", "## Changelog\nFixed a crash.", "area:web", "Area: api")
	p.merge("Two", "## Changelog\n### Added\n- Dark mode.\n- Themes,\n  wrapped.\n### Security\nFixed a leak.")
	p.merge("Three", "## Changelog\nNone")
	p.merge("Bump a dependency", "By a bot.")
	p.merge("Five", "```release-note\n**Removed:** `--old`.\n```")
	p.merge("Six", "## Changelog\nLinks open again.", "kind/bug")
	p.merge("feat(cli): colours", "## Changelog\nOutput has colour.")
	p.merge("Eight", "## Changelog\n- Bug reports name the version.\n- BREAKING: Go 1.26 is needed.")
	got := p.Clone("elsewhere").Run("slotkit", "changelog")
	testrig.Equal(t, got.Stdout, `## [Unreleased]

### Added

- Dark mode. (#2)
- Themes,
  wrapped. (#2)
- Output has colour. (#7)

### Changed

- Bug reports name the version. (#8)
- BREAKING: Go 1.26 is needed. (#8)

### Removed

- `+"`--old`"+`. (#5)

### Fixed

- Links open again. (#6)
- **api, web:** Fixed a crash. (#1)

### Security

- Fixed a leak. (#2)
`)
	testrig.Contains(t, got.Stderr, "Left out #4, Bump a dependency: the body has no Changelog heading")
	testrig.Contains(t, p.Slotkit("changelog", "--json"),
		`{"kind":"Fixed","areas":["api","web"],"text":"Fixed a crash.","pr":1,"url":""}`, `"left_out":[{"pr":4,`)
}

func TestHistoryDecidesWhatIsInARelease(t *testing.T) {
	p := newProject(t)
	for _, word := range []string{"First", "Second", "Third"} {
		p.merge(word, "## Changelog\n"+word)
	}
	p.Git("tag", "v1.0.0", "origin/main~2")
	p.With("GIT_COMMITTER_DATE=2031-02-03T12:00:00Z").Git("tag", "-am", "Made later", "v1.1.0", "origin/main~")
	testrig.Equal(t, p.Slotkit("changelog"), "## [Unreleased]\n\n### Changed\n\n- Third (#3)")
	testrig.Equal(t, p.Slotkit("changelog", "--since", "v1.0.0"), "## [Unreleased]\n\n### Changed\n\n- Second (#2)\n- Third (#3)")
	testrig.Equal(t, p.Slotkit("changelog", "--until", "v1.1.0"), "## [1.1.0] - 2031-02-03\n\n### Changed\n\n- Second (#2)")
	testrig.Contains(t, p.Slotkit("changelog", "--until", "v1.0.0"), "- First (#1)")
	p.Refused(0, "No release notes since origin/main", "changelog", "--since", "origin/main")
	p.Refused(2, `(did you mean "v1.0.0"?)`, "changelog", "--since", "1.0.0")
	p.Refused(2, "no tag or commit", "changelog", "--since=--all")
	p.Refused(2, "swap --since and --until", "changelog", "--since", "v1.1.0", "--until", "v1.0.0")

	p.Git("push", "-q", "--tags")
	// The cards' branches make a shallow clone deepen itself.
	p.Git("clone", "-q", "--depth=2", "file://"+p.Root+".git", "../deepened")
	testrig.Equal(t, p.At(p.Path("deepened")).Slotkit("changelog", "--until", "v1.1.0"), "## [1.1.0] - 2031-02-03\n\n### Changed\n\n- Second (#2)")
	p.At(p.Root+".git").OK("sh", "-c", "git for-each-ref --format='delete %(refname)' refs/heads/card | git update-ref --stdin")
	p.Git("clone", "-q", "--depth=2", "file://"+p.Root+".git", "../shallow")
	shallow := p.At(p.Path("shallow"))
	testrig.Contains(t, shallow.Slotkit("changelog"), "- Third (#3)")
	shallow.Refused(1, "git fetch --unshallow", "changelog", "--until", "v1.1.0")

	p.Git("push", "-qf", "origin", p.Git("commit-tree", "-p", "v1.1.0^{}", "-m", "Rewritten", "main^{tree}")+":main")
	p.Refused(0, "Left out #3, Third: the history of main does not hold its merge", "changelog")
}

// onTheWeb gives a forge the addresses that a hosted one has.
type onTheWeb struct{ forge.Forge }

func (onTheWeb) Info() forge.Info { return forge.Info{URL: "https://forge.test/o/r"} }

func (f onTheWeb) Merged(ctx context.Context, q forge.MergedQuery) ([]forge.Pull, error) {
	pulls, err := f.Forge.Merged(ctx, q)
	for i, p := range pulls {
		pulls[i].URL = fmt.Sprint("https://forge.test/o/r/pull/", p.Number)
	}
	return pulls, err
}

func TestLinks(t *testing.T) {
	p := newProject(t)
	p.Git("tag", "app/v1#2")
	p.merge("One", "## Changelog\nRun:\n\n```sh\nmake\n```", "area:*")
	release, err := changelog.Collect(t.Context(), p.ws, onTheWeb{p.forge}, "", "")
	testrig.Must(t, err)
	testrig.Equal(t, release.Markdown(), "## [Unreleased]\n\n### Changed\n\n- **\\*:** Run:\n\n  ```sh\n  make\n  ```\n\n  ([#1](https://forge.test/o/r/pull/1))\n\n"+
		"[Unreleased]: https://forge.test/o/r/compare/app/v1%232...main\n")
}

func TestANoteStaysInsideItsItem(t *testing.T) {
	pieces := []string{"\n", "\n", "\n\n", " ", "    ", "\t", "word", "`", "```", "~~~", "## ", "- ", "--", "> ", "1. ", "===", "<!--",
		"<pre>", "[Unreleased]: x", "\\", "\x1b"}
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var said strings.Builder
		for range 1 + r.IntN(10) {
			said.WriteString(pieces[r.IntN(len(pieces))])
		}
		e := changelog.Entry{Kind: "Added", Areas: []string{"a"}[:r.IntN(2)], Text: strings.TrimSpace(said.String() + "x"), PR: 1, URL: "u"}
		page := changelog.Release{Entries: []changelog.Entry{e, e}, Compare: "compare"}.Markdown()
		tree, links := goldmark.DefaultParser().Parse(source.NewReader([]byte(page))), ""
		markdown.Each(tree, func(n ast.Node) {
			if link, ok := n.(*ast.Link); ok {
				links += string(link.Destination) + " "
			}
		})
		if list := tree.FirstChild().NextSibling().NextSibling(); list.Kind() != ast.KindList || list.ChildCount() != 2 ||
			strings.ReplaceAll(links, "compare ", "") != "u u " {
			t.Fatalf("%q gives the links %q in\n%s", e.Text, links, page)
		}
	}
}
