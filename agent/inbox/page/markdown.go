package page

import (
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Limits on the input. Parse time is quadratic in the nesting depth and in a paragraph's emphasis marks.
const (
	maxMarkdown = 128 << 10 // bytes
	maxMarks    = 1000
	maxDepth    = 32
)

// renderMarkdown returns false if the text should be shown as source instead: it exceeds a limit, or rendering would
// hide a word.
func renderMarkdown(markdown string) (node, bool) {
	crowded := func(paragraph string) bool {
		return strings.Count(paragraph, "*")+strings.Count(paragraph, "_") > maxMarks
	}
	if len(markdown) > maxMarkdown || slices.ContainsFunc(strings.Split(markdown, "\n\n"), crowded) {
		return node{}, false
	}
	src := []byte(markdown)
	document := convert(newParser().Parse(text.NewReader(src)), src, 0)
	return document, document.letters() == letters(markdown)
}

// depthLimited is a parser that opens no quote or list past maxDepth.
type depthLimited struct{ parser.BlockParser }

func (s depthLimited) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) > maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// newParser returns a parser without HTML, images, link texts or link definitions, so those are shown as typed.
func newParser() parser.Parser {
	blocks := []parser.BlockParser{parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), depthLimited{parser.NewListParser()},
		parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(),
		depthLimited{parser.NewBlockquoteParser()}, parser.NewParagraphParser()}
	p := parser.NewParser(parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 0), util.Prioritized(parser.NewEmphasisParser(), 1)))
	for priority, block := range blocks {
		p.AddOptions(parser.WithBlockParsers(util.Prioritized(block, priority)))
	}
	return p
}

func convert(n ast.Node, src []byte, depth int) (out node) {
	switch n := n.(type) {
	case *ast.Text:
		out.Text = string(util.UnescapePunctuations(n.Value(src)))
		if n.IsRaw() {
			out.Text = string(n.Value(src))
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			out.Text += "\n"
		}
	case *ast.CodeBlock:
		out = node{Tag: "pre", Text: string(n.Lines().Value(src))}
	case *ast.FencedCodeBlock:
		out = node{Tag: "pre", Children: []node{{Text: string(n.Lines().Value(src))}}}
		if n.Info != nil {
			out.Children = slices.Insert(out.Children, 0, node{Tag: "small", Text: string(n.Info.Value(src))})
		}
	case *ast.Document:
		out = node{Tag: "div", Class: "prose"}
	case *ast.Heading:
		out.Tag = []string{"h3", "h4", "h5"}[min(n.Level, 3)-1] // h1 and h2 belong to the page and the ask
	case *ast.Emphasis:
		out.Tag = []string{"em", "strong"}[n.Level-1]
	case *ast.List:
		out.Tag = "ul"
		if n.IsOrdered() {
			out.Tag, out.Start = "ol", n.Start
		}
	default:
		out.Tag = map[ast.NodeKind]string{ast.KindParagraph: "p", ast.KindTextBlock: "div", ast.KindBlockquote: "blockquote", ast.KindListItem: "li",
			ast.KindThematicBreak: "hr", ast.KindCodeSpan: "code"}[n.Kind()]
	}
	for child := n.FirstChild(); child != nil && depth < maxDepth; child = child.NextSibling() {
		out.Children = append(out.Children, convert(child, src, depth+1))
	}
	if isTable(n, src) {
		return table(joinText(out.Children))
	} else if n.HasChildren() {
		out.Children = linkText(joinText(out.Children))
	}
	return out
}

func (n node) letters() int {
	count := letters(n.Text)
	for _, child := range n.Children {
		count += child.letters()
	}
	return count
}

func letters(s string) (count int) {
	for _, r := range s {
		if unicode.IsLetter(r) {
			count++
		}
	}
	return count
}
