package feedback

import (
	"maps"
	"slices"
)

// Ledger is what sessions have done about a pull request's remarks. A claim stores it.
type Ledger struct {
	// Open are the remarks that the card's present or next session is given, and has yet to answer.
	Open []Ref `json:"open,omitempty"`
	// Heads has, by id, the commit at which each remark that lacks an answer was first seen.
	Heads    map[string]string `json:"heads,omitempty"`
	Fixed    []string          `json:"fixed,omitempty"`    // answered with a change
	Declined []string          `json:"declined,omitempty"` // answered with none
	Rounds   int               `json:"rounds,omitempty"`   // how often landing has returned the card for remarks
}

func (l Ledger) isOpen(id string) bool {
	return slices.ContainsFunc(l.Open, func(r Ref) bool { return r.ID == id })
}

// Give records that a session gets remarks while the pull request is at head.
func (l *Ledger) Give(remarks []Ref, head string) {
	heads := map[string]string{}
	for _, r := range remarks {
		if !l.isOpen(r.ID) {
			l.Open = append(l.Open, r)
		}
		heads[r.ID] = head
	}
	maps.Copy(heads, l.Heads)
	l.Heads = heads
}

// Answer closes the open remarks. fixed are the ids of those after which the pull request has changed.
func (l *Ledger) Answer(fixed []string) {
	for _, r := range l.Open {
		if slices.Contains(fixed, r.ID) {
			l.Fixed = append(l.Fixed, r.ID)
		} else {
			l.Declined = append(l.Declined, r.ID)
		}
	}
	l.Open = nil
	l.Heads = nil
}

// Authors names who wrote the remarks, once each.
func Authors(remarks []Ref) (logins []string) {
	for _, r := range remarks {
		if !slices.Contains(logins, r.Author) {
			logins = append(logins, r.Author)
		}
	}
	return logins
}
