package note_test

import (
	"bytes"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/slotkit/slotkit/pr/note"
)

var pieces = []string{"\n", "\n", "\n", "\n\n", "\n\n", "\r\n", "\r", " ", " ", "    ", "\t", "word", "é", "\u00a0", "\u2060",
	"\uFEFF", "\\", "`", "```", "````", "~~~", "*", "_", "|",
	"# ", "## ", "> ", "- ", "1. ", "---", "===", "[", "]", "](", ")", "]: ", "\"", "<", ">", "&#35;", ":", "Changelog", "## Changelog",
	"Release notes", "Release notes:", "**Release note**", "Bumps a from 1", "<summary>", "release-note", "```release-note",
	"<!--", "-->", "<details>", "</details>", "<pre>", "<script", "<?", "<![CDATA[", "<!X", "None", "TODO", "Closes", "fixes ",
	"Resolved: ", "#9", "o/r#9", "GH-9", "https://h.test/o/r/issues/9",
	"Closes #9", "Signed-off-by: w", "🤖 Generated with x", "### Added"}

func jumble(r *rand.Rand) string {
	var s strings.Builder
	for range r.IntN(16) {
		s.WriteString(pieces[r.IntN(len(pieces))])
	}
	return s.String()
}

var (
	closing = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:#|GH-|[\w.-]+/[\w.-]+#|https://\S+/issues/)\d+`)
	tag     = regexp.MustCompile(`<[^>]*>`)
	page    = goldmark.New(goldmark.WithExtensions(extension.Strikethrough))
)

// holds checks a body as the note's parser, a commit message and a rendered page each present it.
func holds(t *testing.T, summary, given string) {
	t.Helper()
	n, err := note.FromFlag(given)
	if err != nil {
		n = note.Note{None: true}
	}
	body := note.Inert(summary) + "\n\nCloses #1\n\n## Changelog\n\n" + n.Markdown() + "\n"
	for _, sent := range []string{body, strings.ReplaceAll(body, "\n", "\r\n"), body + "\n🤖 Generated with [a tool](https://tool.test)\n"} {
		if got, err := note.Parse(sent); err != nil || got != n {
			t.Fatalf("summary %q, note %q\nbody %q\nread %+v, %v", summary, given, sent, got, err)
		}
	}
	var rendered bytes.Buffer
	if err := page.Convert([]byte(body), &rendered); err != nil || !strings.Contains(rendered.String(),
		"<p>Closes #1</p>\n<h2>Changelog</h2>") || strings.Contains(rendered.String(), "<!-- raw HTML") {
		t.Fatalf("summary %q, note %q\nrenders as %q, %v", summary, given, &rendered, err)
	}
	for _, view := range []string{body, html.UnescapeString(tag.ReplaceAllString(strings.ReplaceAll(rendered.String(), "\n<", "\n.<"), ""))} {
		if closed := closing.FindAllString(view, -1); len(closed) != 1 || closed[0] != "Closes #1" {
			t.Fatalf("summary %q, note %q\n%q closes %q", summary, given, view, closed)
		}
	}
}

func TestANoteIsReadBackWhateverTheSummary(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		holds(t, jumble(r), jumble(r))
	}
}

func FuzzParse(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add(jumble(r)+"\n## Changelog\n"+jumble(r), jumble(r))
	}
	f.Fuzz(func(t *testing.T, body, given string) {
		if len(body) > note.MaxNote {
			return
		}
		if n, err := note.Parse(body); err == nil && n.None == (n.Text != "") {
			t.Fatalf("%q gives %+v", body, n)
		}
		holds(t, body, given)
	})
}
