package page

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
)

// Tables and bare links are implemented here, since goldmark's extensions compile their regexps at program start, which
// would slow down every hook.
var (
	tableRule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ :|-]*(-[ :]*\||\|[ :]*-)[ :|-]*\n?$`) })
	address   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s<>"()\[\]]*[^\s<>"()\[\].,;:!?']`) })
)

// joinText joins adjacent text nodes, which the parser splits at every punctuation mark.
func joinText(nodes []node) (joined []node) {
	var run strings.Builder
	for i, n := range nodes {
		if n.Tag != "" {
			joined = append(joined, n)
			continue
		}
		run.WriteString(n.Text)
		if i+1 == len(nodes) || nodes[i+1].Tag != "" {
			joined = append(joined, node{Text: run.String()})
			run.Reset()
		}
	}
	return joined
}

// linkText turns each URL in the text into a link. A link's text is therefore always its target.
func linkText(nodes []node) (linked []node) {
	for _, n := range nodes {
		if n.Tag == "" {
			done := 0
			for _, at := range address().FindAllStringIndex(n.Text, -1) {
				linked = append(linked, node{Text: n.Text[done:at[0]]}, node{Tag: "a", Text: n.Text[at[0]:at[1]]})
				done = at[1]
			}
			n.Text = n.Text[done:]
		}
		linked = append(linked, n)
	}
	return linked
}

func isTable(n ast.Node, src []byte) bool {
	if n.Kind() != ast.KindParagraph || n.Lines().Len() < 2 {
		return false
	}
	second := n.Lines().At(1)
	return tableRule().Match(second.Value(src))
}

// table makes a table of a paragraph's content. Unlike GitHub's, it keeps a row's surplus cells.
func table(content []node) node {
	t := node{Tag: "table"}
	for _, line := range split(content, "\n") {
		if len(line) == 1 && line[0].Tag == "" && len(t.Children) == 1 && tableRule().MatchString(line[0].Text) {
			continue
		}
		row, cells := node{Tag: "tr"}, split(line, "|")
		for i, cell := range cells {
			cell[0].Text = strings.TrimLeft(cell[0].Text, " ")
			cell[len(cell)-1].Text = strings.TrimRight(cell[len(cell)-1].Text, " ")
			blank := !slices.ContainsFunc(cell, func(n node) bool { return n.Tag != "" || n.Text != "" })
			if outside := i == 0 || i == len(cells)-1; !outside || !blank {
				row.Children = append(row.Children, node{Tag: "td", Children: linkText(cell)})
			}
		}
		t.Children = append(t.Children, row)
	}
	return t
}

// split cuts at each separator in the text between elements. No part is empty.
func split(nodes []node, separator string) [][]node {
	parts := [][]node{nil}
	for _, n := range nodes {
		for i, text := range strings.Split(n.Text, separator) {
			if i > 0 {
				parts = append(parts, nil)
			}
			n.Text = text
			parts[len(parts)-1] = append(parts[len(parts)-1], n)
		}
	}
	return parts
}
