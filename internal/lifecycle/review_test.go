package lifecycle

import (
	"errors"
	"slices"
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestAReviewByCommandCountsAsASubagentsDoes(t *testing.T) {
	failed := review.Round{Diff: "diff", Verdict: review.Fail, Findings: "It leaks.", Agent: "Other"}
	r, _, entries := play(working(ReviewedByCommand{Round: failed, Failures: 1, MaxRounds: 2})...)
	testrig.Equal(t, entries[len(entries)-1].Text, "the review by Other failed: It leaks.")
	testrig.Equal(t, r.Halt.Park, false)

	r, _, _ = play(working(ReviewedByCommand{Round: failed, Failures: 2, MaxRounds: 2})...)
	testrig.Equal(t, r.Halt.Park, true)
	testrig.Contains(t, r.Halt.Why, "It leaks.")

	r, _, _ = play(working(ReviewedByCommand{Round: failed, WriteError: errors.New("the remote is down")})...)
	testrig.Equal(t, !r.Halt.Park && review.Rounds(r.Unwritten).Has(failed), true)

	r, _, _ = play(working(ReviewedByCommand{Round: review.Round{Verdict: review.NoVerdict}, Failures: 1, MaxRounds: 2})...)
	testrig.Equal(t, len(r.Mail), 0) // there is no subagent to start again
}

func TestAReviewersOutageCostsTheCardNothing(t *testing.T) {
	down := CommandRan{Outage: "it is down", Of: session.ReviewOutage{Reviewer: "other"}}
	limited := CommandRan{Outage: "its limit holds", Of: session.ReviewOutage{Reviewer: "other", Resets: true}}
	passed := ReviewedByCommand{Round: review.Round{Verdict: review.Pass}}
	stop := []Event{TurnEnded{}, Exited{"signal: terminated"}}
	next := []Event{OutcomeApplied{}, Launched{ID: "b", PID: 8, Task: driver.Resume, Nudges: 1, Carry: &Carry{Attempt: 1}}, started}
	sessions := func(all ...[]Event) record {
		events := working()
		for i, session := range all {
			if i > 0 {
				events = append(events, next...)
			}
			events = slices.Concat(events, session, stop)
		}
		r, _, _ := play(events...)
		return r
	}
	for name, c := range map[string]struct {
		record  record
		action  Action
		awaited string
	}{
		"once":                      {sessions([]Event{down}), Resume, "other"},
		"with a note after it":      {sessions([]Event{down, CommandRan{}}), Resume, "other"},
		"and then the forge's":      {sessions([]Event{down, outage}), Resume, ""},
		"three times":               {sessions([]Event{down}, []Event{down}, []Event{down}), Park, "other"},
		"with a review in between":  {sessions([]Event{down}, []Event{down}, []Event{passed, down}), Resume, "other"},
		"three limits that all end": {sessions([]Event{limited}, []Event{limited}, []Event{limited}), Resume, "other"},
	} {
		d := Outcome(c.record, Circumstances{Attempts: 1})
		if d.Action != c.action || d.Charged || c.record.Nudges != 1 || AwaitedReviewer(c.record) != c.awaited {
			t.Errorf("%s: %+v, %d nudges left, and it awaits %q", name, d, c.record.Nudges, AwaitedReviewer(c.record))
		}
	}
	testrig.Equal(t, sessions([]Event{down, passed}).Nudges, 0) // it has stopped for another reason
}
