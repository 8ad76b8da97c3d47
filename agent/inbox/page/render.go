package page

import (
	"strings"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/text"
)

// node is an HTML element, or plain text if Tag is empty. The page builds its DOM from nodes, so an agent's text
// appears only in Text and is never parsed as HTML.
type node struct {
	Tag      string `json:"tag,omitempty"`
	Class    string `json:"class,omitempty"`
	Text     string `json:"text,omitempty"` // for a link, also its target
	Children []node `json:"children,omitempty"`
}

// render returns the whole of an ask's detail, or nil when there is none.
func render(format inbox.Format, detail string) *node {
	if strings.TrimSpace(detail) == "" {
		return nil
	}
	switch format {
	case inbox.Markdown:
		if document, ok := renderMarkdown(escapeInvisible(text.LF(detail))); ok {
			return &document
		}
	case inbox.Diff:
		return &node{Tag: "pre", Class: "diff", Children: diffRuns(escapeInvisible(withoutUniformCR(detail)))}
	case inbox.Command:
		return &node{Tag: "pre", Class: "command", Text: escapeInvisible(detail)}
	}
	return &node{Tag: "pre", Class: "plain", Text: escapeInvisible(text.LF(detail))}
}

// withoutUniformCR hides the line ends of a file that has CRLF throughout. Where they differ, they may be the change.
func withoutUniformCR(diff string) string {
	_, hunks, _ := strings.Cut(diff, "@@")
	for line := range strings.Lines(hunks) {
		if (line[0] == '+' || line[0] == '-') && strings.HasSuffix(line, "\n") && !strings.HasSuffix(line, "\r\n") {
			return diff
		}
	}
	return strings.ReplaceAll(diff, "\r\n", "\n")
}

// diffRuns groups a diff's lines by their kind, so that a long new file is one element.
func diffRuns(diff string) (runs []node) {
	inHunk := false
	from, at := 0, 0
	for line := range strings.Lines(diff) {
		inHunk = inHunk && !strings.HasPrefix(line, "diff --git ") || strings.HasPrefix(line, "@@")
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
