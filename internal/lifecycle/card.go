package lifecycle

import (
	"cmp"
	"fmt"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/text"
)

// The events of a session's card, from its claim until it leaves the session's hands.

// Stage is a step of a card's way. It is only shown.
type Stage string

// The stages.
const (
	StagePlan   Stage = "plan"
	StageBuild  Stage = "build"
	StageReview Stage = "review"
	StagePull   Stage = "pr"
	StageChecks Stage = "checks"
)

// Settlement is how a card left a session's hands.
type Settlement string

// The settlements.
const (
	HandedOff Settlement = "handed-off"
	Released  Settlement = "released"
	Parked    Settlement = "parked"
	Lost      Settlement = "lost"
)

// HookKilled is why there is no card when the prompt hook did not live to say.
const HookKilled = "the prompt hook was killed"

// Claimed is a card that the prompt hook has won. Its worktree is not ready yet.
type Claimed struct {
	Card, PR, Attempt    int
	Title, Branch, Lease string
	Stage                Stage
}

func (e Claimed) apply(t *transition) {
	if t.Card != 0 {
		return
	}
	t.Work = session.Work{Card: e.Card, PR: e.PR, Attempt: e.Attempt, Title: e.Title, Branch: e.Branch, Lease: e.Lease, Cost: t.Cost}
	t.journal(journal.Session, "a session started on the card")
	t.reach(e.Stage)
}

// Briefed says that the worktree and the brief are ready.
type Briefed struct{}

func (Briefed) apply(t *transition) { t.Claiming = false }

// ClaimFailed is a prompt hook that got no card, or could not prepare the one that it got.
type ClaimFailed struct {
	Fault session.ClaimFault
	Why   string
}

func (e ClaimFailed) apply(t *transition) {
	if t.Claiming && t.ClaimError == "" {
		t.ClaimError = e.Why
		t.ClaimFault = e.Fault
	}
}

// StageReached is progress on the card.
type StageReached struct {
	Stage Stage
	PR    int // 0 leaves it as it is
}

func (e StageReached) apply(t *transition) {
	t.PR = cmp.Or(e.PR, t.PR)
	t.reach(e.Stage)
}

func (t *transition) reach(stage Stage) {
	if Stage(t.Stage) != stage {
		t.Stage = string(stage)
		t.journal(journal.Stage, "%s", stage)
	}
}

// PlanApproved is a plan that a person approved in the session. It counts once the spec matches it.
type PlanApproved struct{ Plan string }

func (e PlanApproved) apply(t *transition) { t.Plan = e.Plan }

// PlanRecorded says that the claim has the approval.
type PlanRecorded struct{}

func (PlanRecorded) apply(t *transition) {
	t.Plan = ""
	t.reach(StageBuild)
}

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

// Reviewed is a reviewer's end, after the attempt to write its verdict to the claim.
type Reviewed struct {
	Reviewer   string
	Findings   string
	Passed     bool
	NoVerdict  bool // which counts as a failure
	Failures   int  // in this tenure, this one included
	MaxRounds  int
	WriteError error // why the claim lacks the verdict
}

func (e Reviewed) apply(t *transition) {
	diff := t.Reviews[e.Reviewer]
	if diff == "" {
		return
	}
	t.Reviews[e.Reviewer] = ""
	t.Passed = ""
	if e.Passed {
		t.journal(journal.Verdict, "the review passed")
	} else {
		t.journal(journal.Verdict, "the review failed: %s", e.Findings)
	}
	switch {
	case e.WriteError != nil && e.Passed:
		t.Passed = diff // so that an outage costs no second review
	case e.WriteError != nil:
		t.post(fmt.Sprintf("slotkit: the verdict could not be recorded, so start a new reviewer: %v", e.WriteError))
	case !e.Passed && e.Failures >= e.MaxRounds:
		why := fmt.Sprintf("The review failed %s.\n\nIts last findings:\n\n%s", text.Count(e.Failures, "time"), e.Findings)
		t.Halt = t.Halt.Then(session.Halt{Why: why, Park: true})
	case e.NoVerdict:
		t.post("slotkit: the reviewer did not end with its verdict, which counts as a failure: start a new one.")
	}
}

// ReviewRecorded says that the claim now has the passing review which it lacked.
type ReviewRecorded struct{}

func (ReviewRecorded) apply(t *transition) { t.Passed = "" }

// Settled says that the claim no longer has the card as this session's work.
type Settled struct{ How Settlement }

func (e Settled) apply(t *transition) {
	// The slot can see the claim change before the command that changed it has said how.
	if t.Card != 0 && (t.Settled == "" || Settlement(t.Settled) == Lost) {
		t.Settled = string(e.How)
	}
}

// LeaseLost is the slot's discovery that a lease no longer holds its card.
type LeaseLost struct {
	Lease     string
	Why       string
	HandedOff bool // by this lease, so the session itself let it go
}

func (e LeaseLost) apply(t *transition) {
	switch {
	case e.Lease != t.Lease || !t.Holds():
	case e.HandedOff:
		t.Settled = string(HandedOff)
	default:
		t.Settled = string(Lost)
		t.journal(journal.Session, "the session was told to stop: %s", e.Why)
		message := fmt.Sprintf("slotkit: %s. Stop now: your work is saved, and this session is about to end.", e.Why)
		t.emit(Send{message, MailPosted{message}})
	}
}
