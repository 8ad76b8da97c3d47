package note

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTheSectionsOfABodyAddUpToNoMoreThanIt(t *testing.T) {
	for _, unit := range []string{"Changelog\n--\n", "Changelog\n---\nCloses #1\n\n", "## Changelog\n### Fixed\n", "Release notes: x\n- y\n"} {
		body := strings.Repeat(unit, 300) + "Last\n---\n"
		read := 0
		doc := markdown.Parse(body)
		for _, p := range append(places(doc), labelled(doc)...) {
			read += len(p.text)
		}
		if read > len(body) {
			t.Errorf("%q: %d bytes of sections in a body of %d", unit, read, len(body))
		}
	}
}

func TestIntricateMarkdownIsFencedAndReadBack(t *testing.T) {
	n := Note{Text: strings.Repeat("> ", 100) + "## Changelog"}
	testrig.Equal(t, Inert(n.Text), markdown.Fenced("text", n.Text))
	back, err := Parse("## Changelog\n\n" + n.Markdown())
	testrig.Must(t, err)
	testrig.Equal(t, back, n)
}
