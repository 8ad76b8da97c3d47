package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/sheet"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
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
	sections := r.sections()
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
	if limit := r.UsageLimit; !limit.Until.IsZero() {
		s.Wrap(text.Yellow, " ", strings.Fields(fmt.Sprintf("No session starts here before %s: %s", stamp(limit.Until, r.Until), limit.Why)))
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
		s.Add(sheet.Dim("`mage report --all` shows every row."))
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
	leftOut := sheet.Dim(fmt.Sprintf("  … %d more %s", len(part.rows)-len(shown), ranges(part.cards[min(len(shown), len(part.cards)):])))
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
	forYou := len(waitingFor(r.Waiting, Person))
	totals := []string{fmt.Sprint(len(r.Landed), " landed"), fmt.Sprint(len(r.Failed), " failed"), fmt.Sprint(forYou+len(r.Asks), " waiting for you")}
	for _, more := range []struct {
		cards int
		are   string
	}{{len(r.Waiting) - forYou, "waiting otherwise"}, {len(r.Working), "in progress"}, {len(r.Closed), "closed"}} {
		if more.cards > 0 {
			totals = append(totals, fmt.Sprint(more.cards, " ", more.are))
		}
	}
	if len(r.Slots) == 0 {
		totals = append(totals, "no slot ran")
	}
	return append(totals, dollars(r.Cost))
}

func (r Report) sections() []section {
	return []section{
		r.askSection(),
		r.cardSection("Failed", r.Failed),
		r.waitingSection(),
		r.cardSection("In progress", r.Working),
		r.cardSection("Landed", r.Landed),
		r.cardSection("Closed", r.Closed),
		r.setbackSection(),
		tallySection("Flaky", r.Flaky),
		tallySection("Denied", r.Denied),
		r.timeSection(),
	}
}

func (r Report) askSection() section {
	part := section{title: fmt.Sprint("Needs you · ", len(r.Asks))}
	for _, ask := range r.Asks {
		cells := []sheet.Cell{sheet.Plain(ask.ID), sheet.Dim(stamp(ask.At, r.Until))}
		part.rows = append(part.rows, sheet.Row{Marked: true, Cells: cells, Rest: ask.Why})
	}
	return part
}

func (r Report) cardSection(title string, cards []Card) section {
	part := section{title: fmt.Sprint(title, " · ", len(cards))}
	for _, c := range cards {
		var pull, worked, cost string
		if c.PR != 0 {
			pull = fmt.Sprint("PR #", c.PR)
		}
		if c.Seconds > 0 {
			worked = text.Span(time.Duration(c.Seconds) * time.Second)
		}
		if c.Cost > 0 {
			cost = dollars(c.Cost)
		}
		cells := []sheet.Cell{sheet.Plain(fmt.Sprint("#", c.Card)), sheet.Dim(stamp(c.At, r.Until)), sheet.Dim(pull), sheet.Dim(worked), sheet.Dim(cost)}
		part.rows = append(part.rows, sheet.Row{Marked: c.Ask != "", Cells: cells, Rest: titled(c.Title, cmp.Or(c.Why, c.Note))})
		part.cards = append(part.cards, c.Card)
	}
	return part
}

// maxTitle is the limit on a title that a reason or a note follows, in columns.
const maxTitle = 40

func titled(title, rest string) string {
	if rest == "" {
		return title
	}
	return text.Fit(title, maxTitle) + " · " + rest
}

var awaitedWords = map[Awaitable]string{
	Person: "for you", Resume: "for `mage resume`", Base: "for a green base", Landing: "to land", Blocker: "for a blocker", Turn: "for a slot",
}

func (r Report) waitingSection() section {
	cards := slices.Clone(r.Waiting)
	for i, c := range cards {
		cards[i].Why = cmp.Or(c.Why, "waits "+awaitedWords[c.For])
	}
	part := r.cardSection("Waiting", cards)
	part.title = "Waiting" // and how many for what
	for _, awaited := range Awaitables {
		if count := len(waitingFor(r.Waiting, awaited)); count > 0 {
			part.title += fmt.Sprintf(" · %d %s", count, awaitedWords[awaited])
		}
	}
	return part
}

func waitingFor(cards []Card, awaited Awaitable) []Card {
	return slices.DeleteFunc(slices.Clone(cards), func(c Card) bool { return c.For != awaited })
}

func (r Report) setbackSection() section {
	part := section{title: fmt.Sprint("Came back or began again · ", len(r.Setbacks))}
	for _, s := range r.Setbacks {
		cells := []sheet.Cell{sheet.Plain(fmt.Sprint("#", s.Card)), sheet.Dim(stamp(s.At, r.Until))}
		part.rows = append(part.rows, sheet.Row{Cells: cells, Rest: titled(s.Title, s.Why)})
		part.cards = append(part.cards, s.Card)
	}
	return part
}

func tallySection(title string, tallies []Tally) section {
	part := section{title: title}
	for _, t := range tallies {
		cells := []sheet.Cell{sheet.Plain(fmt.Sprint(t.Times, "×")), sheet.Dim(text.Fit(ranges(t.Cards), 24))}
		part.rows = append(part.rows, sheet.Row{Cells: cells, Rest: t.What})
	}
	return part
}

var activityWords = map[timesheet.Activity]string{timesheet.CI: "waiting for CI", timesheet.Person: "waiting for a person"}

func (r Report) timeSection() section {
	part := section{title: "Time · " + text.Count(len(r.Slots), "slot")}
	for _, slot := range r.Slots {
		name := fmt.Sprint("slot ", slot.Slot)
		if slot.Host != "" {
			name += " on " + slot.Host
		}
		rest := slot.Seconds.words(false)
		if slot.Death != "" {
			rest = "dead: " + slot.Death + " · " + rest
		}
		part.rows = append(part.rows, sheet.Row{Cells: []sheet.Cell{sheet.Plain(name)}, Rest: rest})
	}
	if len(r.Slots) > 0 {
		part.after = []string{r.Seconds.words(true)}
	}
	return part
}

// words leaves out what took no time. A total has shares, and always names the activities that every night has.
func (s Seconds) words(isTotal bool) string {
	sum := 0
	for _, seconds := range s {
		sum += seconds
	}
	var parts []string
	for _, activity := range timesheet.Activities {
		name := cmp.Or(activityWords[activity], string(activity))
		switch {
		case s[activity] == 0 && (!isTotal || activity == timesheet.Paused || activity == timesheet.Dead):
		case isTotal:
			parts = append(parts, fmt.Sprintf("%s %.0f%%", name, 100*float64(s[activity])/float64(max(1, sum))))
		default:
			parts = append(parts, name+" "+text.Span(time.Duration(s[activity])*time.Second))
		}
	}
	return cmp.Or(strings.Join(parts, " · "), "under a second")
}

func dollars(cost float64) string { return fmt.Sprintf("$%.2f", cost) }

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
