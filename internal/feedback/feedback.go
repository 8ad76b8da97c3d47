// Package feedback decides which of the things that people wrote on a pull request call for a round of work, or hold the
// pull request. It does no I/O, and knows nothing of trust.
package feedback

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/slotkit/slotkit/forge"
)

// Remark is a review's own text, a comment on a line, or a comment on the whole pull request.
type Remark struct {
	Ref
	Body    string
	Verdict forge.Verdict // of the review whose own text it is; "" for a comment

	// Thread is that of a comment on a line, with the comments up to this one.
	Thread *forge.Thread
	at     time.Time
}

// Ref is what a claim keeps of a remark.
type Ref struct {
	ID     string `json:"id"` // changes with its text
	Author string `json:"author"`
	// Request is the id of a review that requests changes.
	Request int64 `json:"request,omitempty"`
}

// Review returns the id of the request for changes or of the review that the remark is part of, or 0.
func (r Remark) Review() int64 {
	if r.Thread != nil {
		return r.Thread.Comments[len(r.Thread.Comments)-1].Review
	}
	return r.Request
}

func newRemark(author, body string, at time.Time, origin any) Remark {
	id := fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, author, "\x00", origin, "\x00", body)))
	return Remark{Ref: Ref{ID: id, Author: author}, Body: body, at: at}
}

// Remarks puts all that was written in order. Resolved threads are left out, and so are the comments of a review that is
// dismissed or not yet submitted.
func Remarks(reviews []forge.Review, threads []forge.Thread, comments []forge.Comment) (all []Remark) {
	for _, review := range reviews {
		own := newRemark(review.Author, review.Body, review.Submitted, review.ID)
		own.Verdict = review.Verdict
		if review.Verdict == forge.ChangesRequested {
			own.Request = review.ID
		}
		all = append(append(all, own), inlineOf(review, threads)...)
	}
	for _, comment := range comments {
		all = append(all, newRemark(comment.Author, comment.Body, comment.Created, comment.Created.Unix()))
	}
	slices.SortStableFunc(all, func(a, b Remark) int { return a.at.Compare(b.at) })
	return all
}

func inlineOf(review forge.Review, threads []forge.Thread) (inline []Remark) {
	for _, thread := range threads {
		for i, comment := range thread.Comments {
			if thread.Resolved || comment.Review != review.ID {
				continue
			}
			at := review.Submitted // Gitea also files later replies under the review
			if comment.Created.After(at) {
				at = comment.Created
			}
			remark := newRemark(comment.Author, comment.Body, at, fmt.Sprint(comment.Path, " ", comment.Created.Unix()))
			remark.Thread = &forge.Thread{Comments: thread.Comments[:i+1]}
			inline = append(inline, remark)
		}
	}
	return inline
}

// Outstanding sorts out the remarks that still matter. fresh are those that no session has been given, and the requests for
// changes until head moves. held are those that a session has answered, and whose authors must still agree.
func Outstanding(remarks []Remark, ledger Ledger, head string) (fresh, held []Remark) {
	lastApproval, lastGoAhead := map[string]int{}, map[string]int{}
	for i, r := range remarks {
		if r.Verdict == forge.Approved {
			lastApproval[r.Author] = i
		} else if r.Request == 0 && isGoAhead(r.Body) {
			lastGoAhead[r.Author] = i
		}
	}
	for i, r := range remarks {
		asksForWork := r.Request != 0 || r.Verdict != forge.Approved && !isCourtesy(r.Body)
		fixed, declined := slices.Contains(ledger.Fixed, r.ID), slices.Contains(ledger.Declined, r.ID)
		switch {
		case !asksForWork, i < lastApproval[r.Author]:
		case ledger.isOpen(r.ID) && (r.Request == 0 || head != ledger.Head):
		case !fixed && !declined:
			fresh = append(fresh, r)
		case r.Request != 0, declined && i >= lastGoAhead[r.Author]:
			held = append(held, r)
		}
	}
	return fresh, held
}
