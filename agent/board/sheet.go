package board

import (
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/text"
)

// minRestWidth is the fewest columns in which a row's free text is shown beside its cells.
const minRestWidth = 30

// sheet lays out lines that are no wider than its terminal. All text passes through line, which removes control
// characters.
type sheet struct {
	text.Terminal
	now   time.Time
	lines []string
}

type cell struct {
	text  string
	style text.Style
}

// row holds aligned cells followed by free text. In a narrow terminal the text moves to its own line.
type row struct {
	marked   bool
	cells    []cell
	rest     string
	wrapRest bool   // wrap rest instead of truncating it
	note     string // on a further line
}

func (s *sheet) line(cells ...cell) (line string) {
	room := s.Columns
	for _, c := range cells {
		shown := strings.NewReplacer("\n", " ", "\t", " ").Replace(text.Safe(c.text))
		if s.Columns > 0 {
			shown = text.Fit(shown, room)
			room = max(0, room-text.Width(c.text))
		}
		if c.style != "" && strings.TrimSpace(shown) != "" {
			shown = s.Paint(c.style, shown)
		}
		line += shown
	}
	return strings.TrimRight(line, " ")
}

func (s *sheet) add(cells ...cell) { s.lines = append(s.lines, s.line(cells...)) }

func (s *sheet) heading(title string) {
	if len(s.lines) > 0 {
		s.add()
	}
	s.add(cell{title, text.Bold})
}

func (s *sheet) age(since time.Time) string {
	if since.IsZero() {
		return ""
	}
	return text.Span(s.now.Sub(since))
}

// wrap joins words on as many indented lines as they take.
func (s *sheet) wrap(style text.Style, between string, words []string) {
	s.wrapAt("  ", style, between, words)
}

func (s *sheet) wrapAt(indent string, style text.Style, between string, words []string) {
	for len(words) > 0 {
		line := indent + text.Line(words[0])
		for words = words[1:]; len(words) > 0 && s.fits(line+between+text.Line(words[0])); words = words[1:] {
			line += between + text.Line(words[0])
		}
		width := 0
		for i, r := range line { // one word, such as a path, may be longer than a line
			width += text.Width(string(r))
			if i > len(indent) && width > s.Columns && s.Columns > 0 {
				line, words = line[:i], append([]string{line[i:]}, words...)
				break
			}
		}
		s.add(cell{line, style})
	}
}

func (s *sheet) fits(line string) bool { return s.Columns == 0 || text.Width(line) <= s.Columns }

func (s *sheet) table(rows []row) {
	const gap, indent = 2, "    "
	widths := map[int]int{}
	used := gap
	longest := 0
	for _, r := range rows {
		longest = max(longest, text.Width(text.Line(r.rest)))
		for i, c := range r.cells {
			if w := text.Width(c.text); w > 0 && w+gap > widths[i] {
				used, widths[i] = used+w+gap-widths[i], w+gap
			}
		}
	}
	beside := s.Columns == 0 || s.Columns-used >= min(minRestWidth, longest)
	for _, r := range rows {
		cells, rest := []cell{{"  ", ""}}, text.Line(r.rest)
		if r.marked {
			cells[0] = cell{mark + " ", text.Yellow}
		}
		for i, c := range r.cells {
			cells = append(cells, c, cell{strings.Repeat(" ", widths[i]-text.Width(c.text)), ""})
		}
		last := len(cells) - 1
		switch {
		case rest == "":
			s.add(cells[:last]...)
		case beside && (!r.wrapRest || s.fits(strings.Repeat(" ", used)+rest)):
			s.add(append(cells, cell{rest, ""})...)
		case r.wrapRest:
			s.add(cells[:last]...)
			s.wrapAt(indent, "", " ", strings.Fields(rest))
		default:
			s.add(cells[:last]...)
			s.add(cell{indent + rest, ""})
		}
		if r.note != "" {
			s.add(cell{indent + text.Line(r.note), text.Dim})
		}
	}
}
