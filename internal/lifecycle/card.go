package lifecycle

import (
	"cmp"
	"fmt"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/journal"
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
	t.Work = session.Work{Card: e.Card, PR: e.PR, Attempt: e.Attempt, Title: e.Title, Branch: e.Branch, Lease: e.Lease,
		Cost: t.Cost, Tokens: t.Tokens}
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

// PlanPresented is the spec that a plan dialog is about to show.
type PlanPresented session.Presented

func (e PlanPresented) apply(t *transition) { t.Presented = session.Presented(e) }

// PlanApproved is the text that a person approved in the session.
type PlanApproved struct{ Plan string }

func (e PlanApproved) apply(t *transition) { t.Plan = e.Plan }

// PlanRecorded says that the claim has the approval.
type PlanRecorded struct{}

func (PlanRecorded) apply(t *transition) {
	t.Plan = ""
	t.reach(StageBuild)
}

// BaseJudged says whether the base explains how the gate has just ended.
type BaseJudged struct{ RedTree string }

func (e BaseJudged) apply(t *transition) { t.RedBase = e.RedTree }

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
