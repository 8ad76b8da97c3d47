// Package markdown parses the structure of Markdown that people wrote, and escapes their text for use in Markdown.
package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
)

// Document is parsed Markdown, with what a reader of the rendered page would see on each line.
type Document struct {
	Lines  []Line
	Fences []Fence // those outside block quotes
}

// Line is one line of a document.
type Line struct {
	Number  int
	Text    string // without HTML comments
	Hidden  bool   // it held nothing but a comment
	Code    bool   // it lies between the fences of a code block
	Heading int    // the level of the heading that it belongs to, where that is in no list or quote
	Topic   string // of a heading's first line: see Topic
}

// Fence is a fenced code block.
type Fence struct {
	Line int
	Info []string // the words after the opening fence, in lower case
	Text string
}

// Tree parses CommonMark with LF line ends. It leaves emphasis and the definitions of links as text.
func Tree(src string) ast.Node { return Structure(src).Root }

// Structure is Tree, for a caller that must know whether a limit was reached.
func Structure(src string) Parsed { return commonMark().Parse(src) }

var commonMark = sync.OnceValue(func() Parser { return NewParser(parser.DefaultBlockParsers(), Inlines(), nil) })

var blocksOnly = sync.OnceValue(func() Parser { return NewParser(parser.DefaultBlockParsers(), nil, nil) })

// parserFor saves Parse the inline marks, which it needs only to tell a comment from one that is quoted as code.
func parserFor(src string) Parser {
	if strings.Contains(src, "<!--") && strings.Contains(src, "`") {
		return commonMark()
	}
	return blocksOnly()
}

// Each calls visit for every node, in the order of the text.
func Each(root ast.Node, visit func(ast.Node)) {
	visit(root)
	for child := root.FirstChild(); child != nil; child = child.NextSibling() {
		Each(child, visit)
	}
}

// Parse reads Markdown with LF line ends.
func Parse(src string) Document {
	raw := []byte(src)
	var starts []int
	whole, at := strings.Split(src, "\n"), 0
	for _, line := range whole {
		starts = append(starts, at)
		at += len(line) + 1
	}
	doc := Document{Lines: make([]Line, len(starts))}
	index := func(offset int) int {
		i, _ := slices.BinarySearch(starts, offset+1)
		return i - 1
	}
	inCode := make([]bool, len(src))
	mark := func(s source.Segment) {
		for i := s.Start; i < s.Stop; i++ {
			inCode[i] = true
		}
	}
	Each(parserFor(src).Parse(src).Root, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				mark(n.Segment)
			}
		case *ast.CodeBlock: // a template's indented hint is meant as a comment, but an open one hides nothing
			code := string(n.Lines().Value(raw))
			if strings.LastIndex(code, "<!--") > strings.LastIndex(code, "-->") {
				for i := range n.Lines().Len() {
					mark(n.Lines().At(i))
				}
			}
		case *ast.FencedCodeBlock:
			for i := range n.Lines().Len() {
				mark(n.Lines().At(i))
				doc.Lines[index(n.Lines().At(i).Start)].Code = true
			}
			if n.Info != nil {
				mark(n.Info.Segment)
			}
			if n.Info != nil && !quoted(n) {
				doc.Fences = append(doc.Fences, Fence{index(n.Info.Segment.Start) + 1, Info(n, raw), string(n.Lines().Value(raw))})
			}
		case *ast.Heading:
			if n.Parent().Kind() != ast.KindDocument || n.Lines().Len() == 0 {
				return
			}
			start := n.Lines().At(0).Start
			first := index(start)
			last := first
			if strings.TrimSpace(src[starts[first]:start]) == "" { // underlined
				last = min(first+n.Lines().Len(), len(starts)-1)
			}
			for i := first; i <= last; i++ {
				doc.Lines[i].Heading = n.Level
			}
			doc.Lines[first].Topic = Topic(string(n.Lines().Value(raw)))
		}
	})
	for i, shown := range strings.Split(withoutComments(src, inCode), "\n") {
		line := &doc.Lines[i]
		line.Number = i + 1
		line.Text = shown
		line.Hidden = shown != whole[i] && strings.TrimSpace(shown) == ""
	}
	return doc
}

// Info returns the words after an opening fence, in lower case.
func Info(n *ast.FencedCodeBlock, src []byte) []string {
	if n.Info == nil {
		return nil
	}
	return strings.Fields(strings.ToLower(string(n.Info.Segment.Value(src))))
}

func quoted(n ast.Node) bool {
	return n != nil && (n.Kind() == ast.KindBlockquote || quoted(n.Parent()))
}

// withoutComments keeps the line ends, so that lines keep their numbers.
func withoutComments(src string, inCode []bool) string {
	var out strings.Builder
	lastClose := strings.LastIndex(src, "-->")
	for i := 0; i < len(src); i++ {
		opens := strings.HasPrefix(src[i:], "<!--") && !inCode[i] && (i == 0 || src[i-1] != '\\')
		// A comment that is never closed hides the rest only where it starts a line.
		if !opens || lastClose < i+2 && i > 0 && src[i-1] != '\n' {
			out.WriteByte(src[i])
			continue
		}
		comment, _, _ := strings.Cut(src[i+2:], "-->")
		out.WriteString(strings.Repeat("\n", strings.Count(comment, "\n")))
		i += len(comment) + len("<!-->") - 1
	}
	return out.String()
}

var aside = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)<!--.*?-->|<[^<>]*>|\([^()]*\)|:[a-z_]+:`)
})

// Topic reduces a heading to its letters in lower case, without remarks in brackets, comments, tags and emoji:
// "2. :memo: **Change log** (required)" is "changelog".
func Topic(heading string) string {
	// Each comment that is never closed would be searched to the end.
	unclosed := max(strings.LastIndex(heading, "-->"), 0)
	heading = heading[:unclosed] + strings.ReplaceAll(heading[unclosed:], "<!--", "<")
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, aside().ReplaceAllString(heading, ""))
}

// Under returns the lines after the heading that starts at Lines[i], up to the next of the same or a higher level.
func (d Document) Under(i int) []Line {
	level, rest := d.Lines[i].Heading, d.Lines[i+1:]
	for len(rest) > 0 && rest[0].Heading == level && rest[0].Topic == "" {
		rest = rest[1:]
	}
	if end := slices.IndexFunc(rest, func(l Line) bool { return l.Heading > 0 && l.Heading <= level }); end >= 0 {
		return rest[:end]
	}
	return rest
}
