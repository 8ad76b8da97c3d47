// Package forge is the contract between slotkit and the place where cards and pull requests live.
package forge

import (
	"context"
	"errors"
)

var (
	// ErrNotFound is a card or pull request that does not exist.
	ErrNotFound = errors.New("not found")
	// ErrUnavailable is a forge that gave no usable answer within the retries. It is transient.
	ErrUnavailable = errors.New("the forge is unavailable")
)

// Forge holds cards and pull requests. forgetest states what each method must do.
// Every list is complete, and no write is made twice when its reply is lost.
type Forge interface {
	Info() Info

	// Cards lists cards by rising number. Pull requests are not cards.
	Cards(ctx context.Context, q Query) ([]Card, error)
	// Card reads one card, with all its blockers.
	Card(ctx context.Context, number int) (Card, error)
	// AddCard files a card. It is never visible without its labels and blockers. Missing labels are created.
	AddCard(ctx context.Context, c NewCard) (Card, error)
	// EditCard changes a card. Missing labels are created, and removing an absent one is no error.
	EditCard(ctx context.Context, number int, e Edit) error

	// OpenPull opens a pull request, or returns the open one for that branch unchanged.
	OpenPull(ctx context.Context, p NewPull) (Pull, error)
	// FindPull returns the open pull request for a branch, or ErrNotFound.
	FindPull(ctx context.Context, branch string) (Pull, error)
	// Status reads a pull request with the checks of its current head and its reviews.
	Status(ctx context.Context, number int) (Status, error)
	// Merge merges exactly m.Head, now, or returns a *Refusal. Merging what is already merged is no error.
	Merge(ctx context.Context, m Merge) error
	// Merged lists the merged pull requests that q selects, by rising time of merge.
	Merged(ctx context.Context, q MergedQuery) ([]Pull, error)
}

// Info describes a forge.
type Info struct {
	Kind    string // local, gitea or github
	URL     string // the repository's web page; "" on local
	MaxBody int    // the longest body of a card or pull request, in characters

	Remote         bool // reading cards takes requests over the network, so slots share one poll
	HasChecks      bool // CI reports checks on a pull request's head
	MakesMerges    bool // the forge builds the merge commit itself, and ignores Merge.Onto and Merge.Tree
	BlockersInBody bool // blockers are written into a card's body
	SharedNumbers  bool // cards and pull requests are numbered together, so a blocker can be a pull request
}

// Hosted is all that a forge with people on it adds. Callers do not test for it as a whole: they read a fact from Info,
// or declare the few methods that they need.
type Hosted interface {
	Forge

	// Self returns the account that the token belongs to.
	Self(ctx context.Context) (Account, error)
	// CanWrite reports whether a user has write access. An error means that it cannot be established.
	CanWrite(ctx context.Context, login string) (bool, error)
	// Comments lists the comments on a card or pull request, oldest first.
	Comments(ctx context.Context, number int) ([]Comment, error)
	// PutComment rewrites this account's comment that starts with marker, or adds it. body starts with marker.
	PutComment(ctx context.Context, number int, marker, body string) error
	// ReviewComments lists the inline comments of one review.
	ReviewComments(ctx context.Context, pull int, review int64) ([]Comment, error)
	// CheckLog returns a check's log, up to its last 32 MiB, or "" where the forge's API has none.
	CheckLog(ctx context.Context, c Check) (string, error)
	// Labels lists the labels that the repository can use, its organisation's included.
	Labels(ctx context.Context) ([]string, error)
	// CreateLabels creates those of the labels that are missing.
	CreateLabels(ctx context.Context, names []string) error
	// Requests counts the API requests made so far.
	Requests() int
}

// Account is the user behind a token.
type Account struct {
	Login    string
	CanWrite bool // in this repository
}

// Scheduler is a forge that can be left to merge by itself. Status.Schedule says in which way.
type Scheduler interface {
	// Schedule puts exactly m.Head in the merge queue, or turns on auto-merge for it. It may return a *Refusal.
	Schedule(ctx context.Context, m Merge) error
	// Unschedule undoes Schedule. It is no error when nothing is scheduled.
	Unschedule(ctx context.Context, number int) error
	// Ejection tells why a pull request last left the merge queue. It is zero when it never did.
	Ejection(ctx context.Context, number int) (Ejection, error)
}

// Importer is a forge that can file many cards at once under the numbers that they bring.
type Importer interface {
	// Import stores all the cards or none. It fails if a number is taken.
	Import(ctx context.Context, cards []Card) error
}
