package card

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

const maxHistory = 20

// Tenure is one holder's time with a card, and the landing that follows it. An older slotkit keeps only Started, By,
// Outcome and Usage when it writes, so any other field may be missing.
type Tenure struct {
	Started time.Time `json:"started"`
	By      string    `json:"by"`
	Outcome string    `json:"outcome,omitempty"`
	Usage

	// Tokens are those of the agents that report no dollars. They count against no budget, and so are no part of Usage.
	Tokens int64 `json:"tokens,omitempty"`

	Agent     string    `json:"agent,omitempty"` // the kind of its latest session
	Lease     string    `json:"lease,omitempty"`
	Clone     string    `json:"clone,omitempty"`
	Slot      int       `json:"slot,omitempty"`
	Session   string    `json:"session,omitempty"` // the latest one
	Attempt   int       `json:"attempt,omitempty"` // the one that it began with
	PR        int       `json:"pr,omitempty"`
	HandedOff time.Time `json:"handed_off,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	Ending    Ending    `json:"ending,omitempty"`
	Forgiven  bool      `json:"forgiven,omitempty"` // its usage no longer counts against the card's budgets
}

// Ending is how a tenure ended: handed-off, released, revoked, failed, expired, returned, conflict, reviewed, parked, merged or closed.
type Ending string

const (
	endHandedOff Ending = "handed-off" // replaced when the card leaves landing
	endReleased  Ending = "released"
	endRevoked   Ending = "revoked"
	endFailed    Ending = "failed"
	endExpired   Ending = "expired"
	endReturned  Ending = "returned"
	endConflict  Ending = "conflict" // returned, at no cost in attempts
	endReviewed  Ending = "reviewed" // the same, for people's remarks
	endParked    Ending = "parked"
	endMerged    Ending = "merged"
	endClosed    Ending = "closed"
)

// These words in Tenure.Outcome are part of format 1. They are all that tells the ending once Ending was dropped.
const (
	outcomeHandedOff = "handed off"
	outcomeParked    = "parked: " // and the reason
)

// Usage is working time and cost.
type Usage struct {
	Seconds int     `json:"seconds"`
	Cost    float64 `json:"cost_usd"`
}

// Time is the working time.
func (u Usage) Time() time.Duration { return time.Duration(u.Seconds) * time.Second }

func (u Usage) plus(v Usage) Usage { return Usage{u.Seconds + v.Seconds, u.Cost + v.Cost} }

// minus rounds the cost, so that equal sums of floats leave no remainder.
func (u Usage) minus(v Usage) Usage {
	return Usage{u.Seconds - v.Seconds, max(0, math.Round((u.Cost-v.Cost)*1e6)/1e6)}
}

// Spent is the usage that counts against the card's budget.
func (c Claim) Spent() Usage {
	var total Usage
	for _, tenure := range c.History {
		total = total.plus(tenure.Usage)
	}
	return total.minus(c.Forgiven)
}

// nameLastTenure copies the claim's lease to a tenure that an older slotkit left without one.
func (c *Claim) nameLastTenure() {
	if last := len(c.History) - 1; last >= 0 && c.History[last].Lease == "" {
		c.History[last].Lease = c.Lease
	}
}

// isUnderWay reports whether the card is held or handed off.
func (c Claim) isUnderWay() bool { return c.State == Working || c.AwaitsLanding() }

// openTenure returns the tenure of a card that is held or handed off, or nil.
func (c *Claim) openTenure() *Tenure {
	if len(c.History) == 0 || !c.isUnderWay() {
		return nil
	}
	c.nameLastTenure()
	return &c.History[len(c.History)-1]
}

// tenureOf returns the tenure that a lease names, or nil.
func (c *Claim) tenureOf(lease string) *Tenure {
	c.nameLastTenure()
	i := slices.IndexFunc(c.History, func(t Tenure) bool { return t.Lease == lease })
	if i < 0 || lease == "" {
		return nil
	}
	return &c.History[i]
}

// indexByStart returns the tenure that started at exactly this time, or -1.
func (c Claim) indexByStart(at time.Time) int {
	return slices.IndexFunc(c.History, func(t Tenure) bool { return t.Started.Equal(at) })
}

// completedTenure returns a tenure with the fields that an older slotkit dropped, as far as the claim implies them.
func (c Claim) completedTenure(i int) Tenure {
	t := c.History[i]
	if t.Outcome == "" || !t.Ended.IsZero() {
		return t
	}
	if i+1 < len(c.History) {
		t.Ended = c.History[i+1].Started.Add(-time.Nanosecond)
	} else {
		t.Ended = cmp.Or(c.Since, t.Started)
		t.PR = c.PR
	}
	switch ending := Ending(t.Outcome); {
	case ending == endMerged, ending == endClosed, ending == endRevoked:
		t.Ending = ending
	case t.Outcome == outcomeHandedOff:
		t.Ending = endHandedOff
		t.HandedOff = t.Ended
	case strings.HasPrefix(t.Outcome, outcomeParked):
		t.Ending = endParked
	}
	return t
}

// book raises the usage of the lease's tenure and sets its session and agent. It reports whether that changed anything.
func (c *Claim) book(l Lease) bool {
	tenure := c.tenureOf(l.Token)
	if tenure == nil {
		return false
	}
	before := *tenure
	tenure.Seconds = max(tenure.Seconds, l.Spent.Seconds)
	tenure.Cost = max(tenure.Cost, l.Spent.Cost)
	tenure.Tokens = max(tenure.Tokens, l.Tokens)
	tenure.Session = cmp.Or(l.Session, tenure.Session)
	tenure.Agent = cmp.Or(l.Agent, tenure.Agent)
	if tenure.Forgiven {
		c.Forgiven = c.Forgiven.plus(tenure.minus(before.Usage))
	}
	return *tenure != before
}

// inherit puts the tenures and notes of the card's earlier, archived claim before the claim's own. Their usage does
// not count against its budgets. Inheriting twice adds nothing.
func (c *Claim) inherit(earlier Claim) {
	if slices.ContainsFunc(earlier.History, func(t Tenure) bool { return c.indexByStart(t.Started) >= 0 }) {
		return
	}
	earlier.History = slices.Clone(earlier.History)
	earlier.nameLastTenure()
	var tenures []Tenure
	for i := range earlier.History {
		tenure := earlier.completedTenure(i)
		tenure.Forgiven = true
		tenures = append(tenures, tenure)
		c.Forgiven = c.Forgiven.plus(tenure.Usage)
	}
	c.History = append(tenures, c.History...)
	notes := slices.Concat(earlier.Notes, c.Notes)
	c.Notes = nil
	for _, note := range notes {
		c.note(note)
	}
	c.Title = cmp.Or(c.Title, earlier.Title)
	c.URL = cmp.Or(c.URL, earlier.URL)
	c.Highlights = slices.Concat(earlier.Highlights, c.Highlights)
	c.sources = slices.Concat(c.sources, earlier.sources)
}

// trimHistory drops the oldest tenures past maxHistory, and adds their usage to the oldest that stays.
func trimHistory(history []Tenure) []Tenure {
	for len(history) > maxHistory {
		history[1].Usage = history[1].plus(history[0].Usage)
		history[1].Tokens += history[0].Tokens
		history = history[1:]
	}
	return history
}
