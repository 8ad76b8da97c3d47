package feedback

import (
	"cmp"
	"slices"
)

// Ledger is what sessions have done about a pull request's remarks. A claim stores it.
type Ledger struct {
	// Open are the remarks that the card's present or next session is given, and has yet to answer.
	Open []Ref `json:"open,omitempty"`
	// Head is the commit that was reviewed, until there is an answer.
	Head     string   `json:"head,omitempty"`
	Fixed    []string `json:"fixed,omitempty"`    // answered with a change
	Declined []string `json:"declined,omitempty"` // answered with none
	Rounds   int      `json:"rounds,omitempty"`   // how often landing has returned the card for remarks
}

func (l Ledger) isOpen(id string) bool {
	return slices.ContainsFunc(l.Open, func(r Ref) bool { return r.ID == id })
}

// Give records that a session gets remarks on the commit head.
func (l *Ledger) Give(remarks []Ref, head string) {
	for _, r := range remarks {
		if !l.isOpen(r.ID) {
			l.Open = append(l.Open, r)
		}
	}
	l.Head = cmp.Or(l.Head, head)
}

// Answer closes the open remarks. changed is whether the pull request differs from what was reviewed.
func (l *Ledger) Answer(changed bool) {
	for _, r := range l.Open {
		if changed {
			l.Fixed = append(l.Fixed, r.ID)
		} else {
			l.Declined = append(l.Declined, r.ID)
		}
	}
	l.Open = nil
	l.Head = ""
}

// Reviewers names the authors of the open remarks.
func (l Ledger) Reviewers() (logins []string) {
	for _, r := range l.Open {
		if !slices.Contains(logins, r.Author) {
			logins = append(logins, r.Author)
		}
	}
	return logins
}
