package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/state"
)

var (
	formatMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*<!--\s*spec-format:\s*(\d+)`) })
	todo       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^[*_`]*TODO[*_`]*(?::|$)") })
	// bullet is a list item's marker with its checkbox.
	bullet = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[-*+•]|\d+[.)])(?:[\s\pZ]+\[[ xX]\])?(?:[\s\pZ]+|$)`)
	})
)

// Parse reads the text of a card's spec, as Find or an Approval gives it.
func Parse(path, content string, card int) (Spec, error) {
	s := Spec{Card: card, Path: path, Text: content}
	doc := outline(content)
	for i, raw := range strings.Split(content, "\n") {
		if mark := formatMark().FindStringSubmatch(raw); mark != nil && !doc.Lines[i].Code {
			version, _ := strconv.Atoi(mark[1]) // out of range gives the largest int
			if err := state.CheckVersion(path, version, format); err != nil {
				return Spec{}, err
			}
		}
	}
	err := checkFilledIn(doc)
	if err == nil {
		s.Rules, s.Untestable, err = rulesOf(doc, card)
	}
	if err == nil {
		s.Paths, err = pathsOf(doc)
	}
	if err != nil {
		return Spec{}, fmt.Errorf("%s:%w", path, err)
	}
	return s, nil
}

// outline parses a spec. It first replaces no-break spaces, which are common in pasted text and would break a heading.
func outline(content string) markdown.Document {
	return markdown.Parse(strings.ReplaceAll(content, "\u00a0", " "))
}

func atLine(line int, format string, args ...any) error {
	return fmt.Errorf("%d: %s", line, fmt.Sprintf(format, args...))
}

func checkFilledIn(doc markdown.Document) error {
	for _, line := range doc.Lines {
		content, _ := item(line)
		if _, stated, ok := cutID(content); ok {
			content = stated
		}
		if !line.Code && todo().MatchString(content) {
			return atLine(line.Number, "the template is not filled in: replace this TODO")
		}
	}
	return nil
}

// item returns a line's text without its list marker, and whether it had one.
func item(line markdown.Line) (content string, listed bool) {
	content = strings.TrimSpace(line.Text)
	marker := bullet().FindString(content)
	return content[len(marker):], marker != ""
}

// section returns the lines under every heading on one of the topics, and the line number of the first such heading. If
// there is none, it returns the last line's number, which is where the section should be added.
func section(doc markdown.Document, topics ...string) (lines []markdown.Line, at int) {
	at = len(doc.Lines)
	for i, line := range doc.Lines {
		if slices.Contains(topics, line.Topic) && (len(lines) == 0 || line.Number > lines[len(lines)-1].Number) {
			lines = append(lines, doc.Under(i)...)
			at = min(at, line.Number)
		}
	}
	return lines, at
}
