// Package sheet lays out headings, tables and wrapped words for a terminal.
package sheet

import (
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/text"
)

// minRestWidth is the fewest columns in which a row's free text is shown beside its cells.
const minRestWidth = 30

// Mark means "needs you". Nothing else uses this symbol.
const Mark = "●"

// Sheet collects lines that are no wider than its terminal. All text passes through Line, which removes control
// characters.
type Sheet struct {
	text.Terminal
	Now   time.Time
	Lines []string
}

// Cell is text in one style.
type Cell struct {
	text  string
	style text.Style
}

// Plain returns a cell with no style.
func Plain(words string) Cell { return Cell{words, ""} }

// Dim returns a cell that stands back.
func Dim(words string) Cell { return Cell{words, text.Dim} }

// Styled returns a cell in a style.
func Styled(words string, style text.Style) Cell { return Cell{words, style} }

// Row holds aligned cells followed by free text. In a narrow terminal the text moves to its own line.
type Row struct {
	Marked   bool
	Cells    []Cell
	Rest     string
	WrapRest bool   // wrap Rest instead of truncating it
	Note     string // on a further line
}

// Line returns cells as one line, cut to fit.
func (s *Sheet) Line(cells ...Cell) (line string) {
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

// Add adds cells as one line.
func (s *Sheet) Add(cells ...Cell) { s.Lines = append(s.Lines, s.Line(cells...)) }

// Heading starts a section.
func (s *Sheet) Heading(title string) {
	if len(s.Lines) > 0 {
		s.Add()
	}
	s.Add(Cell{title, text.Bold})
}

// Age is the time from since until Now, or "" for the zero time.
func (s *Sheet) Age(since time.Time) string {
	if since.IsZero() {
		return ""
	}
	return text.Span(s.Now.Sub(since))
}

// Wrap joins words on as many indented lines as they take.
func (s *Sheet) Wrap(style text.Style, between string, words []string) {
	s.wrapAt("  ", style, between, words)
}

func (s *Sheet) wrapAt(indent string, style text.Style, between string, words []string) {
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
		s.Add(Cell{line, style})
	}
}

func (s *Sheet) fits(line string) bool { return s.Columns == 0 || text.Width(line) <= s.Columns }

// Table adds rows with their cells aligned.
func (s *Sheet) Table(rows []Row) {
	const gap, indent = 2, "    "
	widths := map[int]int{}
	used := gap
	longest := 0
	for _, r := range rows {
		longest = max(longest, text.Width(text.Line(r.Rest)))
		for i, c := range r.Cells {
			if w := text.Width(c.text); w > 0 && w+gap > widths[i] {
				used, widths[i] = used+w+gap-widths[i], w+gap
			}
		}
	}
	beside := s.Columns == 0 || s.Columns-used >= min(minRestWidth, longest)
	for _, r := range rows {
		cells, rest := []Cell{{"  ", ""}}, text.Line(r.Rest)
		if r.Marked {
			cells[0] = Cell{Mark + " ", text.Yellow}
		}
		for i, c := range r.Cells {
			cells = append(cells, c, Cell{strings.Repeat(" ", widths[i]-text.Width(c.text)), ""})
		}
		last := len(cells) - 1
		switch {
		case rest == "":
			s.Add(cells[:last]...)
		case beside && (!r.WrapRest || s.fits(strings.Repeat(" ", used)+rest)):
			s.Add(append(cells, Cell{rest, ""})...)
		case r.WrapRest:
			s.Add(cells[:last]...)
			s.wrapAt(indent, "", " ", strings.Fields(rest))
		default:
			s.Add(cells[:last]...)
			s.Add(Cell{indent + rest, ""})
		}
		if r.Note != "" {
			s.Add(Cell{indent + text.Line(r.Note), text.Dim})
		}
	}
}
