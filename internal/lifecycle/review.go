package lifecycle

import (
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/text"
)

// The events of a card's review.

// ReviewRequested names, by its hash, the diff that the next reviewer is given.
type ReviewRequested struct{ Diff string }

func (e ReviewRequested) apply(t *transition) {
	t.Packet = e.Diff
	t.reach(StageReview)
}

// ReviewerStarted binds a reviewer to its diff. One that is sent a later message starts again with none, since by
// then it has heard the session's side.
type ReviewerStarted struct{ Reviewer string }

func (e ReviewerStarted) apply(t *transition) {
	if _, known := t.Reviews[e.Reviewer]; known {
		return
	}
	if t.Reviews == nil {
		t.Reviews = map[string]string{}
	}
	t.Reviews[e.Reviewer] = t.Packet
}

// HandoutRead is a part of its handout that a reviewer has read.
type HandoutRead struct {
	Reviewer string
	Excerpt  review.Excerpt
}

func (e HandoutRead) apply(t *transition) {
	if t.Reviews[e.Reviewer] == "" {
		return
	}
	if t.Read == nil {
		t.Read = map[string]review.Coverage{}
	}
	t.Read[e.Reviewer] = append(slices.Clip(t.Read[e.Reviewer]), e.Excerpt)
}

// Reviewed is a reviewer's end, after the attempt to write its round to the claim.
type Reviewed struct {
	Reviewer   string
	Round      review.Round
	Failures   int // in this tenure, this one included
	MaxRounds  int
	WriteError error // why the claim lacks the round
}

func (e Reviewed) apply(t *transition) {
	if t.Reviews[e.Reviewer] == "" {
		return
	}
	t.Reviews[e.Reviewer] = ""
	delete(t.Read, e.Reviewer)
	if e.WriteError != nil { // so that an outage neither costs a second review nor wipes out a failed one
		t.Unwritten = append(slices.Clip(t.Unwritten), e.Round)
	}
	if e.Round.Verdict == review.Pass {
		t.journal(journal.Verdict, "the review passed")
		return
	}
	findings, void := e.Round.Findings, whyVoid(e.Round.Verdict)
	if void != "" {
		findings = fmt.Sprintf("(%s)\n%s", void, findings)
	}
	t.journal(journal.Verdict, "the review failed: %s", findings)
	switch {
	case e.WriteError == nil && e.Failures >= e.MaxRounds:
		why := fmt.Sprintf("The review failed %s.\n\nIts last findings:\n\n%s", text.Count(e.Failures, "time"), findings)
		t.Halt = t.Halt.Then(session.Halt{Why: why, Park: true})
	case void != "":
		t.post(fmt.Sprintf("slotkit: %s, which counts as a failure: start a new one.", void))
	}
}

func whyVoid(verdict review.Verdict) string {
	switch verdict {
	case review.NoVerdict:
		return "the reviewer did not end with its verdict"
	case review.Unread:
		return "the reviewer passed the change without reading all of its handout"
	}
	return ""
}

// ReviewsRecorded says that the claim now has these reviews, which it lacked.
type ReviewsRecorded struct{ Rounds review.Rounds }

func (e ReviewsRecorded) apply(t *transition) {
	t.Passed = ""
	t.Unwritten = slices.DeleteFunc(slices.Clone(t.Unwritten), e.Rounds.Has)
}
