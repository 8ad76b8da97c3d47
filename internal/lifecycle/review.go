package lifecycle

import (
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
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
	void := whyVoid(e.Round.Verdict)
	findings := e.Round.Findings
	if void != "" {
		findings = fmt.Sprintf("(%s)\n%s", void, findings)
	}
	if parks := t.endRound(e, findings); !parks && void != "" {
		t.post(fmt.Sprintf("slotkit: %s, which counts as a failure: start a new one.", void))
	}
}

// ReviewedByCommand is Reviewed for `mage pr review`, which has no Reviewer to bind, and tells the model itself.
type ReviewedByCommand Reviewed

func (e ReviewedByCommand) apply(t *transition) {
	t.clearOutage()
	t.endRound(Reviewed(e), e.Round.Findings)
}

// endRound reports whether that was the last round that may fail.
func (t *transition) endRound(e Reviewed, findings string) (parks bool) {
	t.ReviewOutages = 0
	if e.WriteError != nil { // so that an outage neither costs a second review nor wipes out a failed one
		t.Unwritten = append(slices.Clip(t.Unwritten), e.Round)
	}
	t.journal(journal.Verdict, "%s", VerdictLine(e.Round, findings))
	if e.Round.Verdict == review.Pass || e.WriteError != nil || e.Failures < e.MaxRounds {
		return false
	}
	why := fmt.Sprintf("The review failed %s.\n\nIts last findings:\n\n%s", text.Count(e.Failures, "time"), findings)
	t.Halt = t.Halt.Then(session.Halt{Why: why, Park: true})
	return true
}

// VerdictLine is the journal's text for an agent's round.
func VerdictLine(round review.Round, findings string) string {
	subject := "the review"
	if round.Agent != "" {
		subject += " by " + round.Agent
	}
	if round.Verdict == review.Pass {
		return subject + " passed"
	}
	return subject + " failed: " + findings
}

// maxReviewOutages is how many sessions in a row may stop for want of a review. The slot starts none before the reviewer
// has answered a small task, so by then it is this review that it cannot finish.
const maxReviewOutages = 3

// stopForOutage ends a session whose model has stopped after an outage.
func (t *transition) stopForOutage() {
	t.Failure = session.Failure{Cause: driver.Unavailable, Kind: OutageCode, Message: t.Outage}
	if t.OutageOf.Reviewer == "" || t.OutageOf.Resets {
		return
	}
	t.ReviewOutages++
	if t.ReviewOutages >= maxReviewOutages {
		why := fmt.Sprintf("The reviewer answers, but has not finished this card's review in %d tries. The last: %s", t.ReviewOutages, t.Outage)
		t.Halt = t.Halt.Then(session.Halt{Why: why, Park: true})
	}
}

// AwaitedReviewer returns the kind of agent for whose outage a session has stopped, or "".
func AwaitedReviewer(r session.Record) string {
	if r.Failure.Kind != OutageCode {
		return ""
	}
	return r.OutageOf.Reviewer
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
