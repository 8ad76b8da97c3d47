package issuetext

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"

	"github.com/slotkit/slotkit/internal/markdown"
)

const (
	// hidden stands for each byte of a comment or a code block. Unlike a space, it does not indent what follows.
	hidden = 0
	// inlineCode stands for each byte of a code span, which reads as a word without meaning.
	inlineCode = 1
)

// mask returns text of the same length, without its code and comments and with LF line ends.
func mask(text string) string {
	masked := []byte(text)
	for i, c := range masked {
		if c == '\r' && strings.HasPrefix(text[i+1:], "\n") {
			masked[i] = ' '
		} else if c == '\r' {
			masked[i] = '\n'
		}
	}
	maskCode(masked)
	maskHTML(masked)
	// slotkit appends its own lines to any text, also to one that leaves a code fence or a comment open.
	tail := ownTail(text)
	copy(masked[tail:], text[tail:])
	return string(masked)
}

func fill(stretch []byte, with byte) {
	for i, c := range stretch {
		if c != '\n' {
			stretch[i] = with
		}
	}
}

func maskCode(masked []byte) {
	text := string(masked)
	if !strings.ContainsAny(text, "`\t") && !strings.Contains(text, "~~~") && !strings.Contains(text, "    ") {
		return
	}

	markdown.Each(markdown.Tree(text), func(node ast.Node) {
		switch n := node.(type) {
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				fill(masked[n.Segment.Start:n.Segment.Stop], inlineCode)
			}
		case *ast.FencedCodeBlock:
			if n.Info != nil && strings.TrimSpace(text[n.Info.Segment.Start:n.Info.Segment.Stop]) == "[tasklist]" {
				return // GitHub once showed such a block as a task list
			}
			if n.Info != nil {
				fill(masked[n.Info.Segment.Start:n.Info.Segment.Stop], hidden)
			}
		}
		if node.Kind() == ast.KindFencedCodeBlock || node.Kind() == ast.KindCodeBlock {
			for i := range node.Lines().Len() {
				line := node.Lines().At(i)
				fill(masked[line.Start:line.Stop], hidden)
			}
		}
	})
}

// maskHTML hides comments, and code in tags. What is never closed hides the rest only where it starts a line.
func maskHTML(masked []byte) {
	for _, pair := range [][2]string{{"<!--", "-->"}, {"<pre>", "</pre>"}, {"<code>", "</code>"}} {
		opener := []byte(pair[0])
		closer := []byte(pair[1])
		lastCloser := bytes.LastIndex(masked, closer)
		for at := 0; ; {
			offset := bytes.Index(masked[at:], opener)
			if offset < 0 {
				break
			}
			start := at + offset
			switch {
			case start+2 <= lastCloser:
				at = start + 2 + bytes.Index(masked[start+2:], closer) + len(closer)
				fill(masked[start:at], hidden)
			case start == 0 || masked[start-1] == '\n':
				at = len(masked)
				fill(masked[start:], hidden)
			default:
				at = start + len(opener)
			}
		}
	}
}

var strikeMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`~+|</?(?:del|s|strike)>|\n[ \t]*\n`)
})

// struckBytes tells for each byte whether it is struck through. It is nil for most texts in which none is.
func struckBytes(masked string) []bool {
	if !strings.Contains(masked, "~") && !strings.Contains(masked, "<del>") && !strings.Contains(masked, "<s") {
		return nil
	}
	struck := make([]bool, len(masked))
	opened := map[string]int{}
	closeAt := func(mark string, end int) {
		if start, ok := opened[mark]; ok {
			for i := start; i < end; i++ {
				struck[i] = true
			}
			delete(opened, mark)
		}
	}
	for _, at := range strikeMark().FindAllStringIndex(masked, -1) {
		mark := masked[at[0]:at[1]]
		before := byteAt(masked, at[0]-1)
		after := byteAt(masked, at[1])
		switch {
		case mark[0] == '\n':
			delete(opened, "~")
			delete(opened, "~~")
		case strings.HasPrefix(mark, "</"):
			closeAt("<", at[1])
		case mark[0] == '<':
			opened["<"] = at[0]
		case len(mark) > 2:
		case !isSpace(before) && !isAlphanumeric(after) && after != '#' && after != '[':
			closeAt(mark, at[1])
		case !isSpace(after):
			opened[mark] = at[0]
		}
	}
	return struck
}

// byteAt returns a space outside the text.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return ' '
	}
	return s[i]
}

func isSpace(c byte) bool        { return c == ' ' || c == '\t' || c == '\n' || c == hidden }
func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isLetter(c byte) bool       { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
