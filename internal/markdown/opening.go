package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
)

const openingAttribute = "opening"

// KeepOpening makes a parser keep the line that opens a block, since goldmark drops an item's marker and a heading's
// last #.
func KeepOpening(p parser.BlockParser) parser.BlockParser { return keepingOpening{p} }

type keepingOpening struct{ parser.BlockParser }

func (p keepingOpening) Open(parent ast.Node, reader source.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	block, state := p.BlockParser.Open(parent, reader, pc)
	if block != nil {
		block.SetAttributeString(openingAttribute, string(bytes.TrimSpace(line)))
	}
	return block, state
}

// OpeningOf returns the line that KeepOpening has kept.
func OpeningOf(block ast.Node) string {
	value, _ := block.AttributeString(openingAttribute)
	line, _ := value.(string)
	return line
}
