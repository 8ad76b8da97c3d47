package forge

import "time"

// Card is an issue.
type Card struct {
	Number  int
	Title   string
	Body    string
	Labels  []string
	Closed  bool
	Author  string // "" on local
	URL     string
	Created time.Time

	// Links are the cards that block this one by the forge's own dependency links, open or closed.
	Links []int
	// Foreign names the open blockers in other repositories, as owner/name#N.
	Foreign []string
	// Partial is set by Cards when Links and Foreign may be incomplete. Card then tells.
	Partial bool
	// OpenLinks is set on a Partial card when the listing says that a blocker is open, but not which.
	OpenLinks bool `json:",omitempty"`

	// Assignees are the logins of those to whom the issue is assigned.
	Assignees []string `json:",omitempty"`
	// OpenSubIssues counts its sub-issues that are not closed, in any repository. Only GitHub has them.
	OpenSubIssues int `json:",omitempty"`
}

// Query selects cards.
type Query struct {
	Label  string // only cards with this label, in any letter case
	Closed bool   // closed cards too
}

// NewCard is a card to file.
type NewCard struct {
	Title     string
	Body      string
	Labels    []string
	BlockedBy []int
}

// Edit is a change to a card. What is nil stays as it is.
type Edit struct {
	Title        *string
	Body         *string
	Closed       *bool
	AddLabels    []string
	RemoveLabels []string
	Block        []int
	Unblock      []int
}
