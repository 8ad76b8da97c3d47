package page

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"github.com/slotkit/slotkit/internal/markdown"
)

// A person approves the source, which is what an agent reads. So only the marks of a heading, a rule, a fence, a table,
// a code span and bold words become formatting. Every other character is shown as it was typed.

const (
	maxMarkdown = 128 << 10 // bytes
	// formatting holds the characters of those marks, and white space.
	formatting = "#-_*`~|:\\ \t\n"
)

// renderMarkdown returns false if the text should be shown as source instead: it exceeds a limit, or rendering would
// hide something.
func renderMarkdown(src string) (node, bool) {
	if len(src) > maxMarkdown {
		return node{}, false
	}
	src = strings.TrimSuffix(src, "\n") + "\n" // goldmark drops the last character of a fence that ends the text
	parsed := newParser().Parse(src)
	if parsed.Simplified {
		return node{}, false
	}
	document := convert(parsed.Root, []byte(src))
	var shown strings.Builder
	document.writeText(&shown)
	return document, withoutFormatting(shown.String()) == withoutFormatting(src)
}

// newParser returns a parser of blocks alone. It knows no quotes, since "> 5" and "> out.txt" mean something else, and
// no HTML, link definitions or underlined headings.
func newParser() markdown.Parser {
	blocks := []util.PrioritizedValue{
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(markdown.KeepOpening(parser.NewListItemParser()), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(markdown.KeepOpening(parser.NewATXHeadingParser()), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	}
	return markdown.NewParser(blocks, nil, nil)
}

func convert(block ast.Node, src []byte) node {
	var children []node
	for child := block.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
		children = append(children, convert(child, src))
	}
	switch block := block.(type) {
	case *ast.Document:
		return node{Tag: "div", Class: "prose", Children: children}
	case *ast.Heading:
		return heading(block)
	case *ast.ThematicBreak:
		return node{Tag: "hr"}
	case *ast.CodeBlock:
		return node{Tag: "pre", Text: string(block.Lines().Value(src))}
	case *ast.FencedCodeBlock:
		return fence(block, src)
	case *ast.List:
		if block.IsOrdered() {
			return node{Tag: "ol", Children: children}
		}
		return node{Tag: "ul", Children: children}
	case *ast.ListItem:
		// A browser would renumber the items, and give the + and - of a pasted diff the same bullet.
		marker := node{Tag: "span", Class: "marker", Text: strings.Fields(markdown.OpeningOf(block))[0]}
		return node{Tag: "li", Children: []node{marker, {Tag: "div", Children: children}}}
	}
	return paragraph(linesOf(block, src))
}

func heading(block *ast.Heading) node {
	line := markdown.OpeningOf(block)
	words := strings.TrimSpace(line[block.Level:])
	if words == "" {
		return node{Tag: "p", Text: line}
	}
	tag := []string{"h3", "h4", "h5"}[min(block.Level, 3)-1] // h1 and h2 belong to the page and the ask
	return node{Tag: tag, Children: inline(words)}
}

func fence(block *ast.FencedCodeBlock, src []byte) node {
	code := node{Tag: "pre", Children: []node{{Text: string(block.Lines().Value(src))}}}
	if block.Info != nil {
		code.Children = slices.Insert(code.Children, 0, node{Tag: "small", Text: string(block.Info.Value(src))})
	}
	return code
}

func paragraph(lines []string) node {
	if isTable(lines) {
		return table(lines)
	}
	p := node{Tag: "p", Children: inline(strings.Join(lines, "\n"))}
	if len(lines) > 0 && strings.HasPrefix(lines[0], "> ") {
		p.Class = "quote"
	}
	return p
}

// linesOf returns a paragraph's lines, each indented as far as it is beyond the first.
func linesOf(block ast.Node, src []byte) (lines []string) {
	margin := 0
	for i := range block.Lines().Len() {
		line := block.Lines().At(i)
		column := line.Start - bytes.LastIndexByte(src[:line.Start], '\n') - 1
		if i == 0 {
			margin = column
		}
		lines = append(lines, strings.TrimRight(string(src[line.Start-max(0, column-margin):line.Stop]), " \n"))
	}
	return lines
}

func (n node) writeText(out *strings.Builder) {
	out.WriteString(n.Text)
	for _, child := range n.Children {
		child.writeText(out)
	}
}

func withoutFormatting(s string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(formatting, r) {
			return -1
		}
		return r
	}, s)
}
