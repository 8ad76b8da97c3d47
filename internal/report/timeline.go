package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/timesheet"
)

// Slot is one row of the timeline.
type Slot struct {
	Slot    int     `json:"slot"`
	Host    string  `json:"host,omitempty"`  // set for a slot of another clone
	Death   string  `json:"death,omitempty"` // why it is dead now
	Seconds Seconds `json:"seconds"`
	Spans   []Span  `json:"spans"` // in order; there is none for a time in which it did not run
}

// Span is a stretch of a slot's time, with the card that it had.
type Span struct {
	timesheet.Span
	Card int `json:"card,omitempty"`
}

// Seconds is time by activity.
type Seconds map[timesheet.Activity]int

func noSeconds() Seconds {
	none := Seconds{}
	for _, activity := range timesheet.Activities {
		none[activity] = 0
	}
	return none
}

// evidence is what is known of one slot's time.
type evidence struct {
	tenures []Span           // from the claims
	waits   []timesheet.Span // within those, from the claims too
	sheet   []timesheet.Span // from the slot's own timesheet, which only its clone has
	death   string
}

func (f facts) slots() []Slot {
	all := map[card.Owner]*evidence{}
	of := func(owner card.Owner) *evidence {
		if all[owner] == nil {
			all[owner] = &evidence{}
		}
		return all[owner]
	}
	own := func(slot int) *evidence { return of(card.Owner{Clone: f.me.Clone, Slot: slot}) }
	for _, e := range f.entries {
		for _, tenure := range e.Claim.Tenures() {
			holder := f.holderOf(tenure)
			end := f.endOfWork(e.Claim, tenure)
			if tenure.Outcome == "" && holder.Clone != f.me.Clone { // only the claim can show that slot to be dead
				end = f.until
			}
			if holder.Slot != 0 {
				of(holder).addTenure(e.Claim, tenure, end)
			}
		}
	}
	for _, event := range f.events {
		if event.Kind == journal.Time {
			own(event.Slot).sheet = append(own(event.Slot).sheet, timesheet.SpanOf(event))
		}
	}
	for _, row := range f.board.Slots {
		if row.Host == "" {
			own(row.Slot).addLatest(f.latest[row.Slot], row.State != "stopped", f)
		}
	}
	slots := []Slot{}
	for _, owner := range slices.SortedFunc(maps.Keys(all), compareOwners) {
		spans := all[owner].spans(owner.Clone == f.me.Clone, f.since, f.until)
		if len(spans) > 0 {
			slots = append(slots, Slot{Slot: owner.Slot, Host: owner.Host, Death: all[owner].death, Seconds: total(spans), Spans: spans})
		}
	}
	return slots
}

func compareOwners(a, b card.Owner) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Clone, b.Clone), a.Slot-b.Slot)
}

// holderOf returns a tenure's slot, with no Host if it is this clone's. An older slotkit keeps only By.
func (f facts) holderOf(tenure card.Tenure) (holder card.Owner) {
	_, _ = fmt.Sscanf(tenure.By, "slot %d on %s", &holder.Slot, &holder.Host) // a person's has no slot
	holder.Clone = tenure.Clone
	if tenure.Clone == f.me.Clone || tenure.Clone == "" && holder.Host == f.me.Host {
		return card.Owner{Clone: f.me.Clone, Slot: holder.Slot}
	}
	return holder
}

func (e *evidence) addTenure(c card.Claim, tenure card.Tenure, end time.Time) {
	held := timesheet.Span{Activity: timesheet.Working, From: tenure.Started, To: end}
	e.tenures = append(e.tenures, Span{held, c.Card})
	accounted := tenure.Started.Add(tenure.Time())
	for _, shared := range c.Highlights {
		wait := timesheet.SpanOf(shared)
		if shared.Kind != journal.Time || !overlap(wait, held) {
			continue
		}
		wait = clip(wait, held.From, held.To)
		e.waits = append(e.waits, wait)
		if wait.Activity != timesheet.Gate && wait.Activity != timesheet.CI { // which count as working time
			accounted = accounted.Add(wait.To.Sub(wait.From))
		}
	}
	if tenure.Ending == "expired" || tenure.Ended.IsZero() && c.Expired(end) {
		e.waits = append(e.waits, timesheet.Span{Activity: timesheet.Dead, From: accounted, To: held.To})
	}
}

// addLatest adds what a slot of this clone has not put in the journal yet.
func (e *evidence) addLatest(latest timesheet.Latest, isRunning bool, f facts) {
	if latest.IsOpen() {
		if isRunning {
			latest.To = f.until
		}
		e.sheet = append(e.sheet, latest.Span)
	}
	if !isRunning && latest.Death() != "" && f.within(latest.To) {
		e.death = latest.Death()
		e.sheet = append(e.sheet, timesheet.Span{Activity: timesheet.Dead, From: latest.To, To: f.until})
	}
}

// spans joins the evidence for a period. A slot's own timesheet decides where it has one. Another clone's slot is taken
// to be idle between its cards.
func (e *evidence) spans(isOwn bool, since, until time.Time) []Span {
	var layers []timesheet.Span
	slices.SortFunc(e.tenures, func(a, b Span) int { return a.From.Compare(b.From) })
	tenures := slices.DeleteFunc(e.tenures, func(t Span) bool { return t.To.Before(since) })
	if len(tenures) > 0 && !isOwn {
		layers = append(layers, timesheet.Span{Activity: timesheet.Idle, From: tenures[0].From, To: tenures[len(tenures)-1].To})
	}
	for _, tenure := range tenures {
		during := func(s timesheet.Span) bool { return overlap(s, tenure.Span) }
		if !slices.ContainsFunc(e.sheet, during) {
			layers = append(layers, tenure.Span)
			layers = append(layers, slices.DeleteFunc(slices.Clone(e.waits), func(s timesheet.Span) bool { return !during(s) })...)
		}
	}
	return flatten(append(layers, e.sheet...), tenures, since, until)
}

// flatten lays each layer over those before it, and gives each stretch the card of the tenure that it is in.
func flatten(layers []timesheet.Span, tenures []Span, since, until time.Time) (spans []Span) {
	var cuts []time.Time
	for _, layer := range layers {
		cuts = append(cuts, layer.From, layer.To)
	}
	for _, tenure := range tenures {
		cuts = append(cuts, tenure.From, tenure.To)
	}
	cuts = append(slices.DeleteFunc(cuts, func(at time.Time) bool { return at.Before(since) || at.After(until) }), since, until)
	slices.SortFunc(cuts, time.Time.Compare)
	cuts = slices.CompactFunc(cuts, time.Time.Equal)
	pieces := make([]Span, len(cuts)-1)
	each := func(s timesheet.Span, change func(*Span)) {
		first, _ := slices.BinarySearchFunc(cuts, s.From, time.Time.Compare)
		for i := first; i < len(pieces) && cuts[i].Before(s.To); i++ {
			change(&pieces[i])
		}
	}
	for _, layer := range layers {
		each(layer, func(piece *Span) { piece.Activity = layer.Activity })
	}
	for _, tenure := range tenures {
		each(tenure.Span, func(piece *Span) { piece.Card = tenure.Card })
	}
	for i, piece := range pieces {
		piece.From = cuts[i].UTC()
		piece.To = cuts[i+1].UTC()
		switch last := len(spans) - 1; {
		case piece.Activity == "":
		case last >= 0 && spans[last].Activity == piece.Activity && spans[last].Card == piece.Card && spans[last].To.Equal(piece.From):
			spans[last].To = piece.To
		default:
			spans = append(spans, piece)
		}
	}
	return spans
}

func overlap(a, b timesheet.Span) bool { return a.From.Before(b.To) && b.From.Before(a.To) }

func clip(s timesheet.Span, from, to time.Time) timesheet.Span {
	if s.From.Before(from) {
		s.From = from
	}
	if s.To.After(to) {
		s.To = to
	}
	return s
}

func total(spans []Span) Seconds {
	exact := map[timesheet.Activity]time.Duration{}
	for _, span := range spans {
		exact[span.Activity] += span.To.Sub(span.From)
	}
	seconds := noSeconds()
	for activity, spent := range exact {
		seconds[activity] = int(spent.Round(time.Second).Seconds())
	}
	return seconds
}
