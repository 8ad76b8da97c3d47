package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/sheet"
	"github.com/slotkit/slotkit/internal/text"
)

// The screen that a report fits where the terminal's size is not known.
const (
	defaultRows    = 40
	defaultColumns = 120
)

// Print writes the report. Unless whole is set, it fits a screen: each list is cut to the same length, the longest that
// fits, and names the cards that it leaves out.
func (r Report) Print(w io.Writer, whole bool) error {
	_, err := fmt.Fprintln(w, strings.Join(r.lines(text.TerminalOf(w), whole), "\n"))
	return err
}

func (r Report) lines(terminal text.Terminal, whole bool) []string {
	sections := rowMaker{r, whole}.sections()
	if whole {
		return r.layOut(terminal, sections, 0)
	}
	terminal.Columns = cmp.Or(terminal.Columns, defaultColumns)
	height := cmp.Or(terminal.Rows, defaultRows) - 1 // for the prompt
	for most := height; ; most-- {
		if lines := r.layOut(terminal, sections, most); len(lines) <= height || most <= 1 {
			return lines
		}
	}
}

// section is a list under a heading.
type section struct {
	title string
	rows  []sheet.Row
	cards []int    // those of the rows, where each has one
	after []string // lines that sum up what has no row
}

// layOut shows at most so many rows of each section. With 0, it shows all and cuts none short.
func (r Report) layOut(terminal text.Terminal, sections []section, most int) []string {
	s := sheet.Sheet{Terminal: terminal, Now: r.Until}
	s.Heading(fmt.Sprintf("Since %s (%s)", stamp(r.Since, r.Until), s.Age(r.Since)))
	s.Wrap("", " · ", r.totals())
	if r.Paused != nil {
		s.Wrap(text.Yellow, " ", strings.Fields(fmt.Sprintf("Claiming and landing are %s.", r.Paused)))
	}
	for _, limit := range slices.Insert(slices.Clone(r.OtherLimits), 0, r.UsageLimit) {
		if !limit.Until.IsZero() { // Fields drops the gap where no agent is named
			s.Wrap(text.Yellow, " ", strings.Fields(fmt.Sprintf("No %s session starts here before %s: %s", limit.Agent, stamp(limit.Until, r.Until), limit.Why)))
		}
	}
	for _, warning := range r.Warnings {
		s.Wrap(text.Red, " ", strings.Fields("Warning: "+warning))
	}
	isCut := false
	for _, part := range sections {
		if len(part.rows)+len(part.after) == 0 {
			continue
		}
		isCut = part.addTo(&s, most) || isCut
	}
	if isCut {
		s.Add(sheet.Dim("`" + invoked.Name() + " report --all` shows every row."))
	}
	return s.Lines
}

// addTo reports whether it left rows out. With room for one row only, the heading says which.
func (part section) addTo(s *sheet.Sheet, most int) (isCut bool) {
	shown := slices.Clone(part.rows)
	if most > 0 && len(shown) > most {
		shown = shown[:max(1, most-1)]
	}
	for i := range shown {
		shown[i].WrapRest = most == 0
	}
	isCut = len(shown) < len(part.rows)
	cardsLeft := ranges(part.cards[min(len(shown), len(part.cards)):])
	leftOut := sheet.Dim(strings.TrimRight(fmt.Sprintf("  … %d more %s", len(part.rows)-len(shown), cardsLeft), " "))
	heading := []sheet.Cell{sheet.Styled(part.title, text.Bold)}
	if isCut && most == 1 {
		heading = append(heading, leftOut)
	}
	if most == 0 || most > 2 {
		s.Add()
	}
	s.Add(heading...)
	s.Table(shown)
	if isCut && most > 1 {
		s.Add(leftOut)
	}
	for _, line := range part.after {
		s.Add(sheet.Plain("  " + line))
	}
	return isCut
}

func (r Report) totals() []string {
	totals := []string{fmt.Sprint(len(r.Landed), " landed"), fmt.Sprint(len(r.Failed), " failed"), fmt.Sprint(len(r.Waiting), " waiting")}
	if len(r.Working) > 0 {
		totals = append(totals, fmt.Sprint(len(r.Working), " in progress"))
	}
	if len(r.Closed) > 0 {
		totals = append(totals, fmt.Sprint(len(r.Closed), " closed"))
	}
	if len(r.Slots) == 0 && len(r.Warnings) == 0 {
		totals = append(totals, "no slot ran")
	}
	totals = append(totals, cmp.Or(text.Cost(r.Cost, r.Tokens), "$0.00"))
	if r.OpenAsks > 0 {
		totals = append(totals, text.Count(r.OpenAsks, "ask")+" for you")
	}
	return totals
}

// stamp gives a local time, with as much of its date as tells it from now.
func stamp(at, now time.Time) string {
	at = at.Local()
	switch {
	case at.IsZero():
		return ""
	case at.Format(time.DateOnly) == now.Local().Format(time.DateOnly):
		return at.Format("15:04")
	case now.Sub(at) < 6*24*time.Hour:
		return at.Format("Mon 15:04")
	}
	return at.Format("2006-01-02 15:04")
}

// ranges names cards, with each run of numbers as a range: "#1–4 #9".
func ranges(cards []int) string {
	cards = slices.Compact(slices.Sorted(slices.Values(cards)))
	var runs []string
	for first := 0; first < len(cards); {
		last := first
		for last+1 < len(cards) && cards[last+1] == cards[last]+1 {
			last++
		}
		run := fmt.Sprint("#", cards[first])
		if last > first {
			run += fmt.Sprint("–", cards[last])
		}
		runs = append(runs, run)
		first = last + 1
	}
	return strings.Join(runs, " ")
}
