package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/sheet"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/timesheet"
)

// rowMaker makes a report's sections.
type rowMaker struct {
	Report
	whole bool
}

func (r rowMaker) sections() []section {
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

func (r rowMaker) askSection() section {
	part := section{title: fmt.Sprint("Needs you · ", len(r.Asks))}
	for _, ask := range r.Asks {
		cells := []sheet.Cell{sheet.Plain(ask.ID), sheet.Dim(stamp(ask.At, r.Until))}
		part.rows = append(part.rows, sheet.Row{Marked: true, Cells: cells, Rest: ask.Why})
	}
	return part
}

func (r rowMaker) cardSection(title string, cards []Card) section {
	part := section{title: fmt.Sprint(title, " · ", len(cards))}
	for _, c := range cards {
		var pull, worked string
		if c.PR != 0 {
			pull = fmt.Sprint("PR #", c.PR)
		}
		if c.Seconds > 0 {
			worked = text.Span(time.Duration(c.Seconds) * time.Second)
		}
		cost := text.Cost(c.Cost, c.Tokens)
		cells := []sheet.Cell{sheet.Plain(fmt.Sprint("#", c.Card)), sheet.Dim(stamp(c.At, r.Until)), sheet.Dim(pull), sheet.Dim(worked), sheet.Dim(cost)}
		part.rows = append(part.rows, sheet.Row{Marked: c.Ask != "", Cells: cells, Rest: r.titled(c.Title, cmp.Or(c.Why, c.Note))})
		part.cards = append(part.cards, c.Card)
	}
	return part
}

// maxTitle is the limit on a title that a reason or a note follows, in columns.
const maxTitle = 40

func (r rowMaker) titled(title, rest string) string {
	switch {
	case rest == "":
		return title
	case r.whole:
		return title + " · " + rest
	}
	return text.Fit(title, maxTitle) + " · " + rest
}

var awaitedWords = map[Awaitable]string{
	Person: "for you", Resume: "for `" + invoked.Name() + " resume`", Base: "for a green base", Landing: "to land", Blocker: "for a blocker", Turn: "for a slot",
}

func (r rowMaker) waitingSection() section {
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

func (r rowMaker) setbackSection() section {
	part := section{title: fmt.Sprint("Came back or began again · ", len(r.Setbacks))}
	for _, s := range r.Setbacks {
		cells := []sheet.Cell{sheet.Plain(fmt.Sprint("#", s.Card)), sheet.Dim(stamp(s.At, r.Until))}
		part.rows = append(part.rows, sheet.Row{Cells: cells, Rest: r.titled(s.Title, s.Why)})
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

func (r rowMaker) timeSection() section {
	part := section{title: "Time · " + text.Count(len(r.Slots), "slot")}
	for _, slot := range r.Slots {
		name := fmt.Sprint("slot ", slot.Slot)
		if slot.Host != "" {
			name += " on " + slot.Host
		}
		row := sheet.Row{Cells: []sheet.Cell{sheet.Plain(name)}, Rest: slot.Seconds.words(false)}
		if slot.Death == "" {
			part.rows = append(part.rows, row)
			continue
		}
		row.Rest = "dead: " + slot.Death + " · " + row.Rest
		part.rows = slices.Insert(part.rows, 0, row) // where no cut reaches it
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
