package text

import (
	"io"
	"os"
	"strconv"

	"golang.org/x/term"
)

// Terminal is what a stream can show.
type Terminal struct {
	Live    bool // a terminal, on which a line can be redrawn
	Colour  bool
	Columns int // 0 when unknown
	Rows    int // 0 when unknown
}

// TerminalOf detects what a stream can show. Colour is only for terminals, and never with NO_COLOR.
func TerminalOf(w io.Writer) Terminal {
	var t Terminal
	t.Columns, _ = strconv.Atoi(os.Getenv("COLUMNS"))
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		t.Live = os.Getenv("TERM") != "dumb"
		t.Colour = t.Live && os.Getenv("NO_COLOR") == ""
		if columns, rows, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			t.Columns, t.Rows = columns, rows
		}
	}
	return t
}

// Style is an SGR attribute.
type Style string

// The styles in use.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Paint returns s in a style, where the terminal has colour.
func (t Terminal) Paint(style Style, s string) string {
	if !t.Colour {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

// Fit cuts a line to the terminal's width, where that is known.
func (t Terminal) Fit(line string) string {
	if t.Columns <= 0 {
		return line
	}
	return Fit(line, t.Columns)
}
