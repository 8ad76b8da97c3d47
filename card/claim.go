// Package card is the queue: which card is next, who holds it, and what its session is told.
package card

import (
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/aside"
	"github.com/slotkit/slotkit/internal/feedback"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/news"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/pr/note"
	"github.com/slotkit/slotkit/spec"
)

// State is where a card stands.
type State string

// The states of a card.
const (
	Draft     State = "draft"
	Ready     State = "ready"
	Blocked   State = "blocked"
	Working   State = "working"
	HandedOff State = "handed-off"
	Parked    State = "parked"
	Done      State = "done"

	// free is the stored state of a claim that nobody holds.
	free State = ""
)

// Claim is all that slotkit remembers of a card. It is the message of a parentless commit on a shared ref, and every
// change to it is a compare-and-swap, so the git server picks the one winner.
type Claim struct {
	Version int    `json:"version"`
	Card    int    `json:"card"`
	State   State  `json:"state,omitempty"` // Working, HandedOff, Parked or Done; empty while nobody holds it
	Nonce   string `json:"nonce"`

	// Title and URL are the issue's, as of the last claim or park, so that a list can name the card without the forge.
	Title string `json:"title,omitempty"`
	URL   string `json:"url,omitempty"`

	Owner   Owner     `json:"owner,omitzero"`
	Lease   string    `json:"lease,omitempty"`  // names one tenure, from claim to release
	Since   time.Time `json:"since,omitzero"`   // when State began
	Expires time.Time `json:"expires,omitzero"` // a person's claim has no end
	Waiting bool      `json:"waiting,omitempty"`

	Attempts  int       `json:"attempts"`
	NotBefore time.Time `json:"not_before,omitzero"`
	Reason    string    `json:"reason,omitempty"`   // why it was released, returned or parked
	Returned  bool      `json:"returned,omitempty"` // back from landing or from an answer, so ahead of new cards
	For       Owner     `json:"for,omitzero"`       // the slot that it was revoked to

	Branch      string  `json:"branch,omitempty"`
	Head        string  `json:"head,omitempty"`      // the branch as last pushed
	Delivered   string  `json:"delivered,omitempty"` // the commit that was handed off
	PR          int     `json:"pr,omitempty"`
	Scheduled   bool    `json:"scheduled,omitempty"`    // left to the forge's merge queue or auto-merge
	SeenReviews []int64 `json:"seen_reviews,omitempty"` // the requests for changes that a session has been given
	SeenAt      string  `json:"seen_at,omitempty"`      // Head at that time

	Feedback feedback.Ledger `json:"feedback,omitzero"`
	// Given marks the card's text, comments and notes that its holder has had.
	Given news.Marks `json:"given,omitempty"`

	Reverts Reverted `json:"reverts,omitzero"`

	Fork string `json:"fork,omitempty"` // the base's commit that Head builds on
	// Conflicts are the times at which landing returned the card for a conflict alone.
	Conflicts []time.Time `json:"conflicts,omitempty"`
	Reruns    []Rerun     `json:"reruns,omitempty"`   // since the hand-off
	RedBase   string      `json:"red_base,omitempty"` // the base's tree whose failure last ended a session

	Pin      string          `json:"pin,omitempty"` // the text that a maintainer made ready, hashed
	Approval *spec.Approval  `json:"approval,omitempty"`
	Referral review.Referral `json:"referral,omitzero"`
	// StartedOn is the base's commit when the card was claimed with an approval from before. The approval must have
	// been fresh there.
	StartedOn string `json:"started_on,omitempty"`
	Review    Review `json:"review,omitzero"`
	// Rounds are the card's reviews. Review repeats the last, for releases that know no more.
	Rounds  review.Rounds `json:"rounds,omitempty"`
	Consent aside.Consent `json:"consent,omitzero"`

	// A parked card waits for the answer to Ask, or for its Children to land, or else for whatever Reason says.
	Ask      *aside.Ask     `json:"ask,omitempty"`
	Children []int          `json:"children,omitempty"`
	Answers  []aside.Answer `json:"answers,omitempty"` // the latest few
	// Unlabelled is set once a parked card is known to have lost the ready label, so that the label's return is a person's doing.
	Unlabelled bool `json:"unlabelled,omitempty"`

	Notes      []Note      `json:"notes,omitempty"`
	History    []Tenure    `json:"history,omitempty"`
	Extensions []Extension `json:"extensions,omitempty"`
	Forgiven   Usage       `json:"forgiven,omitzero"` // what was spent before a person last made it ready

	// Highlights are the latest of the journal's events that a report in any clone needs, without their text.
	Highlights []journal.Event `json:"highlights,omitempty"`
	// Released is the release note with which the card was merged.
	Released *note.Note `json:"released,omitempty"`

	commit string // "" when the ref does not exist
	err    error  // set when the ref cannot be read; it is then never written
	// elsewhere is set when it cannot be this clone's, even if a record that was copied here has its lease.
	elsewhere bool

	merged  bool            // it is, or goes, in the archive as merged
	sources []string        // the JSON that it was read from, for the fields that this release does not know
	events  []journal.Event // of the transitions since it was read
}

// Owner is a slot, or with Slot 0 a person, in one clone.
type Owner struct {
	Clone string `json:"clone"`
	Host  string `json:"host"`
	Slot  int    `json:"slot,omitempty"`
}

const personPrefix = "a person on "

func (o Owner) String() string {
	if o.Slot == 0 {
		return personPrefix + o.Host
	}
	return fmt.Sprintf("slot %d on %s", o.Slot, o.Host)
}

// Review is the latest verdict of the fresh-context review.
type Review struct {
	Diff     string `json:"diff"` // the diff that was reviewed, hashed
	Passed   bool   `json:"passed"`
	Failures int    `json:"failures,omitempty"` // in this tenure
}

// Reviews returns Rounds, with the one that a release which keeps only Review may have added.
func (c Claim) Reviews() review.Rounds {
	if c.Review.Diff == "" || slices.ContainsFunc(c.Rounds, func(r review.Round) bool { return r.Diff == c.Review.Diff }) {
		return c.Rounds
	}
	return c.Rounds.With(review.Round{Diff: c.Review.Diff, Verdict: review.VerdictOf(c.Review.Passed)})
}

// Rerun is a failure of a handed-off card's checks that was run again.
type Rerun struct {
	At   time.Time `json:"at"`
	Run  string    `json:"run"`  // identifies the failure
	Head string    `json:"head"` // the commit that is checked again
}

// Note is one line of a card's ledger.
type Note struct {
	At   time.Time `json:"at"`
	By   string    `json:"by"`
	Text string    `json:"text"`
}

// Extension is more time for a card.
type Extension struct {
	At      time.Time `json:"at"`
	Seconds int       `json:"seconds"`
	Reason  string    `json:"reason"`
}

// describe copies what names the card.
func (c *Claim) describe(card forge.Card) {
	c.Title = firstLine(card.Title)
	c.URL = card.URL
}

// Err says why the claim could not be read, in which case it has only its Card.
func (c Claim) Err() error { return c.err }

// Expired reports whether a lease has run out.
func (c Claim) Expired(now time.Time) bool {
	return c.State == Working && !c.Expires.IsZero() && now.After(c.Expires)
}

// blank reports whether there is nothing to remember, so that the ref can go.
func (c Claim) blank() bool {
	unused := c.State == free && c.Attempts == 0 && c.Head == "" && c.PR == 0 && c.Reason == "" && c.Reverts.Card == 0
	unreserved := c.For == Owner{} && c.NotBefore.IsZero()
	noRecords := c.Pin == "" && c.Approval == nil && len(c.Notes) == 0 && len(c.Extensions) == 0 && len(c.History) == 0
	noVerdicts := len(c.Rounds) == 0 && c.Referral.Text == ""
	return unused && unreserved && noRecords && noVerdicts && !slices.ContainsFunc(c.sources, hasUnknownFields)
}
