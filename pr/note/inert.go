package note

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

// Inert returns Markdown that reads like s but, placed at the start of a line with a blank line after it, closes no
// card and can neither add a release note nor hide one. HTML is shown as text.
func Inert(s string) string {
	s = markdown.Defuse(strings.TrimRight(text.Safe(strings.ReplaceAll(s, "\uFEFF", "")), " \t\n"))
	var out strings.Builder
	done := 0
	for _, h := range hazards(s, treeWithoutHTML) {
		out.WriteString(s[done:h.at] + h.cure)
		done = h.at
	}
	cured := out.String() + s[done:]
	if swallows(cured) {
		cured += "\n" + openFence(cured)
	}
	if len(hazards(cured, markdown.Structure)) > 0 || swallows(cured) {
		return markdown.Fenced("text", s)
	}
	return cured
}

// hazard is a place in Markdown that is made harmless by inserting cure.
type hazard struct {
	at   int
	cure string
}

// hazards finds, in the order of the text, the note's headings, labels and fences and all that is or may become HTML.
// Text that is too intricate to parse in full is a hazard with no cure.
func hazards(s string, parse func(string) markdown.Parsed) (found []hazard) {
	raw, parsed := []byte(s), parse(s)
	if parsed.Simplified {
		return []hazard{{}}
	}
	markdown.Each(parsed.Root, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Heading:
			if markdown.IsNoteTopic(markdown.Topic(string(n.Lines().Value(raw)))) {
				found = append(found, hazard{n.Lines().At(0).Start, "About the "})
			} else {
				found = append(found, labelHazards(n, raw)...)
			}
		case *ast.Paragraph, *ast.TextBlock:
			found = append(found, labelHazards(n, raw)...)
		case *ast.FencedCodeBlock:
			if isFence(markdown.Info(n, raw)) {
				found = append(found, hazard{n.Info.Segment.Start, "text "})
			}
		case *ast.HTMLBlock, *ast.RawHTML:
			found = append(found, hazard{})
		case *ast.Text:
			for i := n.Segment.Start; i < n.Segment.Stop && n.Parent().Kind() != ast.KindCodeSpan; i++ {
				if opensTag(s, i) {
					found = append(found, hazard{i, `\`})
				}
			}
		}
	})
	slices.SortStableFunc(found, func(a, b hazard) int { return a.at - b.at })
	return found
}

func labelHazards(block ast.Node, raw []byte) (found []hazard) {
	for i := range block.Lines().Len() {
		line := block.Lines().At(i)
		if _, isLabel := markdown.CutNoteLabel(strings.TrimSpace(string(line.Value(raw)))); isLabel {
			found = append(found, hazard{line.Start, "About the "})
		}
	}
	return found
}

func opensTag(s string, i int) bool {
	if s[i] != '<' || i+1 == len(s) {
		return false
	}
	escapes := i - len(strings.TrimRight(s[:i], `\`))
	return escapes%2 == 0 && (strings.IndexByte("/!?", s[i+1]) >= 0 || s[i+1]|0x20 >= 'a' && s[i+1]|0x20 <= 'z')
}

// treeWithoutHTML parses Markdown as it will be read once its tags are escaped.
func treeWithoutHTML(s string) markdown.Parsed { return withoutHTML().Parse(s) }

var withoutHTML = sync.OnceValue(func() markdown.Parser {
	isHTML := func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	}
	return markdown.NewParser(slices.DeleteFunc(parser.DefaultBlockParsers(), isHTML), slices.DeleteFunc(markdown.Inlines(), isHTML), nil)
})

// swallows reports whether s leaves a block open that would take in what follows.
func swallows(s string) bool {
	return markdown.Tree(s+"\n\n# next").LastChild().Kind() != ast.KindHeading
}

// openFence returns the fence that starts the last block of s.
func openFence(s string) string {
	last := markdown.Tree(s).LastChild()
	if last.Kind() != ast.KindFencedCodeBlock {
		return ""
	}
	opening := strings.TrimLeft(s[last.Pos():], " ")
	return opening[:len(opening)-len(strings.TrimLeft(opening, opening[:1]))]
}
