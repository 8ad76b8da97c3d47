package page

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/text"
)

// node is an HTML element, or plain text if Tag is empty. The page builds its DOM from nodes, so an agent's text
// appears only in Text and is never parsed as HTML.
type node struct {
	Tag      string `json:"tag,omitempty"`
	Class    string `json:"class,omitempty"`
	Start    int    `json:"start,omitempty"` // of a numbered list
	Text     string `json:"text,omitempty"`  // for a link, also its target
	Children []node `json:"children,omitempty"`
}

// render returns the whole of an ask's detail, or nil when there is none.
func render(format inbox.Format, detail string) *node {
	if strings.TrimSpace(detail) == "" {
		return nil
	}
	switch format {
	case inbox.Markdown:
		if document, ok := renderMarkdown(text.Safe(detail)); ok {
			return &document
		}
	case inbox.Diff:
		return &node{Tag: "pre", Class: "diff", Children: diffRuns(escapeInvisible(strings.ReplaceAll(detail, "\r\n", "\n")))}
	case inbox.Command:
		return &node{Tag: "pre", Class: "command", Text: escapeInvisible(detail)}
	}
	return &node{Tag: "pre", Class: "plain", Text: text.Safe(detail)}
}

// escapeInvisible replaces invisible characters with their code points, so that a person sees all that a program would
// read.
func escapeInvisible(code string) string {
	var out strings.Builder
	for _, r := range code {
		if r != '\n' && r != '\t' && r != ' ' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z) {
			fmt.Fprintf(&out, "‹%U›", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// diffRuns groups a diff's lines by their kind, so that a long new file is one element.
func diffRuns(diff string) (runs []node) {
	inHunk := false
	from, at := 0, 0
	for line := range strings.Lines(diff) {
		inHunk = inHunk || strings.HasPrefix(line, "@@")
		class := "head"
		if inHunk {
			class = map[byte]string{'+': "added", '-': "removed", '@': "head"}[line[0]]
		}
		if len(runs) == 0 || runs[len(runs)-1].Class != class {
			runs = append(runs, node{Tag: "span", Class: class})
			from = at
		}
		at += len(line)
		runs[len(runs)-1].Text = diff[from:at]
	}
	return runs
}
