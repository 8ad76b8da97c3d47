package card

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/text"
)

// Log returns a card's events in order: those in this clone's journal, and what its claim and the archive add.
func (q *Queue) Log(ctx context.Context, number int) ([]journal.Event, error) {
	e, err := q.Get(ctx, number)
	if err = cmp.Or(err, e.Claim.err); err != nil { // without the claim, the log would pass for complete
		return nil, err
	}
	events, err := q.journalOf(number)
	if err != nil {
		return nil, err
	}
	return fillIn(events, e.Claim), nil
}

func (q *Queue) journalOf(card int) ([]journal.Event, error) {
	events, err := journal.Read(q.State)
	return slices.DeleteFunc(events, func(e journal.Event) bool { return e.Card != card }), err
}

// restoreLeases names the tenures whose lease an older slotkit dropped. A claim event has its tenure's exact start.
func (c *Claim) restoreLeases(events []journal.Event) {
	c.nameLastTenure()
	for _, e := range events {
		i := c.indexByStart(e.At)
		if e.Kind == journal.Claim && i >= 0 && c.History[i].Lease == "" {
			c.History[i].Lease = e.Lease
		}
	}
}

// fillIn adds to a card's journal the events that its claim shows and the journal lacks.
func fillIn(events []journal.Event, c Claim) (log []journal.Event) {
	c.History = slices.Clone(c.History)
	c.restoreLeases(events)
	byTenure := map[int][]journal.Event{}
	for _, e := range events {
		i := c.tenureIndex(e)
		byTenure[i] = append(byTenure[i], e)
	}
	// Collected tenure by tenure, so that a takeover, which ends one and begins the next at one time, stays in order.
	for i := range c.History {
		log = slices.Concat(log, byTenure[i], c.completedTenure(i).missingEvents(byTenure[i]))
	}
	log = append(log, byTenure[noTenure]...)
	for _, e := range c.otherEvents() {
		if !slices.ContainsFunc(log, e.Is) {
			log = append(log, e)
		}
	}
	slices.SortStableFunc(log, func(a, b journal.Event) int { return a.At.Compare(b.At) })
	for i := range log {
		log[i].Card = c.Card
	}
	return log
}

const noTenure = -1

// tenureIndex returns the tenure that an event belongs to, or noTenure. When its lease names none, its time decides.
func (c Claim) tenureIndex(e journal.Event) int {
	if e.Lease == "" {
		return noTenure
	}
	if i := slices.IndexFunc(c.History, func(t Tenure) bool { return t.Lease == e.Lease }); i >= 0 {
		return i
	}
	for i, tenure := range slices.Backward(c.History) {
		if tenure.Lease == "" && !e.At.Before(tenure.Started) {
			return i
		}
	}
	// The oldest tenure of a full history holds the cost of those that were trimmed.
	if e.Kind == journal.Cost && len(c.History) >= maxHistory {
		return 0
	}
	return noTenure
}

// missingEvents returns the tenure's events that are not among those that the journal has of it.
func (t Tenure) missingEvents(journaled []journal.Event) (missing []journal.Event) {
	lacks := func(kinds ...journal.Kind) bool {
		return !slices.ContainsFunc(journaled, func(e journal.Event) bool { return slices.Contains(kinds, e.Kind) })
	}
	if lacks(journal.Claim) {
		missing = append(missing, t.claimEvent())
	}
	if !t.HandedOff.IsZero() && lacks(journal.HandOff) {
		missing = append(missing, t.handOffEvent())
	}
	var counted Usage
	tokens := t.Tokens
	latest := t.Started
	for _, e := range journaled {
		counted.Cost += e.Cost
		tokens -= e.Tokens
		latest = e.At
	}
	if rest := t.minus(counted).Cost; rest > 0 || tokens > 0 {
		booked := fmt.Sprintf("%s, as booked for %s of work", text.Cost(rest, tokens), text.Span(t.Time()))
		cost := t.event(journal.Cost, booked, cmp.Or(t.HandedOff, t.Ended, latest))
		cost.Cost = rest
		cost.Tokens = max(0, tokens)
		missing = append(missing, cost)
	}
	ended := !t.Ended.IsZero() && t.Ending != endHandedOff
	if ended && lacks(journal.Release, journal.Return, journal.Park, journal.Landing, journal.Close) {
		missing = append(missing, t.endEvent(t.Outcome))
	}
	return missing
}

// otherEvents returns what a claim shows outside its tenures: retries, what people and the plan's checker decided, and a
// park or an end with no holder.
func (c Claim) otherEvents() (events []journal.Event) {
	for _, note := range c.Notes {
		if note.By == retryAuthor {
			events = append(events, journal.Event{At: note.At, Kind: journal.Retry, Text: retryText(note), Slot: c.slotAt(note.At)})
		}
	}
	if c.Approval != nil {
		events = append(events, journal.Event{At: c.Approval.At, Kind: journal.Plan, Text: approvalText(*c.Approval)})
	}
	if c.Referral.Text != "" {
		events = append(events, journal.Event{At: c.Referral.At, Kind: journal.Plan, Text: referralText(c.Referral)})
	}
	if c.Consent.ID != "" {
		events = append(events, journal.Event{At: c.Consent.At, Kind: journal.HandOff, Text: consentText(c.Consent)})
	}
	for _, round := range c.Rounds {
		if round.By != "" {
			events = append(events, journal.Event{At: round.At, Kind: journal.Verdict, Text: roundText(round)})
		}
	}
	last := Tenure{Ended: c.Since, PR: c.PR}
	switch {
	case c.Since.IsZero():
		return events
	case c.State == Parked:
		last.Ending = endParked
	case c.State == Done && c.merged:
		last.Ending = endMerged
	case c.State == Done:
		last.Ending = endClosed
	default:
		return events
	}
	return append(events, last.endEvent(outcomeParked+firstLine(c.Reason)))
}

// slotAt returns the slot of the latest tenure to have started by then, or 0.
func (c Claim) slotAt(at time.Time) int {
	for _, tenure := range slices.Backward(c.History) {
		if !tenure.Started.After(at) {
			return tenure.Slot
		}
	}
	return 0
}
