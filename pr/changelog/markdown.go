package changelog

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/pr/note"
)

// Markdown returns the release as one section of a Keep a Changelog file.
func (r Release) Markdown() string {
	var out strings.Builder
	name, dated := "Unreleased", ""
	if tag := cmp.Or(r.Version, r.Until); tag != "" {
		name, dated = markdown.Escape(version(tag)), " - "+r.Date
	}
	fmt.Fprintf(&out, "## [%s]%s\n", name, dated)
	for i, e := range r.Entries {
		if i == 0 || r.Entries[i-1].Kind != e.Kind {
			fmt.Fprintf(&out, "\n### %s\n\n", e.Kind)
		}
		out.WriteString(e.item())
	}
	if r.Compare != "" {
		fmt.Fprintf(&out, "\n[%s]: %s\n", name, r.Compare)
	}
	return out.String()
}

// version turns the tag v1.2.0 into 1.2.0.
func version(tag string) string {
	if len(tag) > 1 && tag[0] == 'v' && tag[1] >= '0' && tag[1] <= '9' {
		return tag[1:]
	}
	return tag
}

// item returns a list item that nothing in the note can break out of.
func (e Entry) item() string {
	item := e.around(note.Inert(e.Text))
	twice := markdown.WithDefinitions(item + item)
	list := twice.Root.FirstChild()
	// A link definition would reach the whole file.
	if twice.Simplified || twice.Definitions > 0 || list.NextSibling() != nil || list.ChildCount() != 2 || !endsInText(list.FirstChild()) {
		return e.around(markdown.Fenced("text", markdown.Defuse(text.Safe(e.Text))))
	}
	return item
}

func endsInText(item ast.Node) bool {
	last := item.LastChild()
	return last != nil && (last.Kind() == ast.KindParagraph || last.Kind() == ast.KindTextBlock)
}

// around puts the entry's areas and link around Markdown.
func (e Entry) around(said string) string {
	link := fmt.Sprintf("(#%d)", e.PR)
	if e.URL != "" {
		link = fmt.Sprintf("([#%d](%s))", e.PR, e.URL)
	}
	blocks, areas := markdown.Tree(said), ""
	if len(e.Areas) > 0 {
		areas = "**" + markdown.Escape(strings.Join(e.Areas, ", ")) + ":**"
	}
	if areas != "" || blocks.FirstChild() == nil || blocks.FirstChild().Kind() != ast.KindParagraph {
		areas += gap(blocks.FirstChild())
	}
	lines := strings.Split(strings.TrimPrefix(areas+said+gap(blocks.LastChild())+link, "\n"), "\n")
	for i, line := range lines[1:] {
		if line != "" {
			lines[i+1] = "  " + line
		}
	}
	return "- " + strings.Join(lines, "\n") + "\n"
}

// gap returns what must stand between a block and the text next to it.
func gap(block ast.Node) string {
	if block != nil && block.Kind() == ast.KindParagraph {
		return " "
	}
	return "\n\n"
}

func inURL(ref string) string { return strings.ReplaceAll(url.PathEscape(ref), "%2F", "/") }
