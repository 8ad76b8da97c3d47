package statusline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

const separator = " · "

// part is one fact on a line.
type part struct {
	text  string
	style text.Style
	worth float64 // the least worth is the first to be cut or left out
	least int     // the columns that it may be cut down to; 0 keeps it whole
}

func (p part) narrowest() int {
	if p.least == 0 {
		return text.Width(p.text)
	}
	return min(p.least, text.Width(p.text))
}

// fit joins as many parts as the terminal's width holds.
func fit(terminal text.Terminal, parts []part) string {
	for i := range parts {
		parts[i].text = text.Line(parts[i].text)
	}
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.text == "" })
	if terminal.Columns > 0 {
		parts = squeeze(parts, terminal.Columns)
	}
	words := make([]string, len(parts))
	for i, p := range parts {
		words[i] = terminal.Fit(p.text)
		if p.style != "" {
			words[i] = terminal.Paint(p.style, words[i])
		}
	}
	return strings.Join(words, terminal.Paint(text.Dim, separator))
}

// squeeze admits parts by worth, each at its narrowest, and then shares out the columns that are left.
func squeeze(parts []part, columns int) []part {
	byWorth := make([]*part, len(parts))
	for i := range parts {
		byWorth[i] = &parts[i]
	}
	slices.SortStableFunc(byWorth, func(a, b *part) int { return cmp.Compare(b.worth, a.worth) })
	gap := text.Width(separator)
	spare := columns + gap
	for i, p := range byWorth {
		if need := p.narrowest() + gap; need <= spare || i == 0 {
			spare = max(0, spare-need)
		} else {
			p.text = ""
		}
	}
	for _, p := range byWorth {
		narrowest := p.narrowest()
		more := min(spare, text.Width(p.text)-narrowest)
		p.text = text.Fit(p.text, narrowest+more)
		spare -= more
	}
	return slices.DeleteFunc(parts, func(p part) bool { return p.text == "" })
}
