// Package feedback decides which of the things that people wrote on a pull request call for a round of work, or hold the
// pull request. It does no I/O, and knows nothing of trust.
package feedback

import (
	"crypto/sha256"
	"fmt"
	"maps"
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

// Remarks puts all that was written in order, but for resolved threads.
func Remarks(reviews []forge.Review, threads []forge.Thread, comments []forge.Comment) (all []Remark) {
	inline := inlineByReview(threads)
	for _, review := range reviews {
		own := newRemark(review.Author, review.Body, review.Submitted, review.ID)
		own.Verdict = review.Verdict
		if review.Verdict == forge.ChangesRequested {
			own.Request = review.ID
		}
		all = append(all, own)
		for _, remark := range inline[review.ID] {
			if remark.at.Before(review.Submitted) { // it was a draft until then
				remark.at = review.Submitted
			}
			all = append(all, remark)
		}
		delete(inline, review.ID)
	}
	for _, dismissed := range slices.Sorted(maps.Keys(inline)) {
		all = append(all, inline[dismissed]...)
	}
	for _, comment := range comments {
		all = append(all, newRemark(comment.Author, comment.Body, comment.Created, comment.Created.Unix()))
	}
	slices.SortStableFunc(all, func(a, b Remark) int { return a.at.Compare(b.at) })
	return all
}

func inlineByReview(threads []forge.Thread) map[int64][]Remark {
	inline := map[int64][]Remark{}
	for _, thread := range threads {
		if thread.Resolved {
			continue
		}
		for i, comment := range thread.Comments {
			remark := newRemark(comment.Author, comment.Body, comment.Created, fmt.Sprint(comment.Path, " ", comment.Created.Unix()))
			remark.Thread = &forge.Thread{Comments: thread.Comments[:i+1]}
			inline[comment.Review] = append(inline[comment.Review], remark)
		}
	}
	return inline
}

// scope is what a go-ahead covers: its author's remarks in one thread, or with no thread, all of them.
type scope struct {
	author string
	thread forge.Comment // the first
}

func (r Remark) scope() scope {
	if r.Thread == nil {
		return scope{author: r.Author}
	}
	return scope{r.Author, r.Thread.Comments[0]}
}

// Outstanding sorts out the remarks that still matter. fresh are those that no session has been given, and the requests for
// changes until head moves. held are those that a session has answered, and whose authors must still agree.
func Outstanding(remarks []Remark, ledger Ledger, head string) (fresh, held []Remark) {
	lastApproval, lastGoAhead := map[string]int{}, map[scope]int{}
	for i, r := range remarks {
		if r.Verdict == forge.Approved {
			lastApproval[r.Author] = i
		} else if r.Request == 0 && isGoAhead(r.Body) {
			lastGoAhead[r.scope()] = i
		}
	}
	for i, r := range remarks {
		asksForWork := r.Request != 0 || r.Verdict != forge.Approved && !isCourtesy(r.Body)
		fixed, declined := slices.Contains(ledger.Fixed, r.ID), slices.Contains(ledger.Declined, r.ID)
		switch {
		case !asksForWork, i < lastApproval[r.Author]:
		case ledger.isOpen(r.ID) && (r.Request == 0 || head != ledger.Heads[r.ID]):
		case !fixed && !declined:
			fresh = append(fresh, r)
		case r.Request != 0, declined && i >= max(lastGoAhead[scope{author: r.Author}], lastGoAhead[r.scope()]):
			held = append(held, r)
		}
	}
	return fresh, held
}
