package landing

import (
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing/standing"
)

// sighting is one look at an open pull request. What follows tip is known only if the branch is in order.
type sighting struct {
	claim     card.Claim
	status    forge.Status
	baseName  string
	hasRemote bool
	isManual  bool
	wasUnpaid bool   // its checks did not start at the last look
	tip       string // of its branch

	removed git.Removed
	standing.Standing
	headTree  string // once its checks have ended
	oldBase   string // the tree of the earlier base with which its checks have failed
	isCurrent bool   // its head contains the base
	isInBase  bool   // the base of a local pull request holds all of it
	protected change.Diff
	senior    int // a card that has lost twice on the same files, and goes first
	ejection  forge.Ejection
	ejected   standing.Tally // the checks of the merge queue's commit
	hasMerges bool           // its branch has merge commits, which a rebase would leave out
	holdsWork bool           // one of them has changes of its own
	isUrgent  bool
}

// finding is what a sighting calls for.
type finding int

const (
	candidate finding = iota // the planner decides
	retargeted
	branchDeleted
	pushNotSeen
	branchMoved
	holdsRemoved
	needsConsent
	yields
	conflicts
	reviewed
	faulty
	rerunning
	unscheduled
	inQueue
	mergedByHand
	notStarted
	notRestarted
	needsPerson
	blockedByRule
)

// triage decides whether a pull request is a candidate for landing, and if not, why. It does no I/O.
func (s sighting) triage() finding {
	if found := s.triageBranch(); found != candidate {
		return found
	}
	switch {
	case s.removed.Count > 0:
		return holdsRemoved
	case s.lacksConsent() && !s.IsFaulty(): // one that needs a fix goes back first, which saves the person an answer
		return needsConsent
	case len(s.Requests) > 0:
		return reviewed
	case s.Conflict == "" && len(s.Checks.Failed) > 0 && !s.failsCI():
		return faulty
	case s.senior != 0:
		return yields
	case s.Conflict != "":
		return conflicts
	case s.isRerunning():
		return rerunning
	case s.failsCI(), s.wasEjected():
		return candidate
	case s.claim.Scheduled && !s.status.Scheduled:
		return unscheduled
	case s.status.Scheduled && s.usesQueue():
		return inQueue
	case s.isInBase:
		return mergedByHand
	}
	return s.triageWait()
}

func (s sighting) triageBranch() finding {
	switch {
	case s.status.Base != s.baseName:
		return retargeted
	case s.tip == "":
		return branchDeleted
	case s.tip != s.status.Head:
		return pushNotSeen
	case !s.hasRemote && s.tip != s.claim.Head: // with a remote, only a push by someone with write access moves it
		return branchMoved
	}
	return candidate
}

func (s sighting) triageWait() finding {
	switch {
	case len(s.Checks.NotStarted) > 0:
		return notStarted
	case s.wasUnpaid && s.Checks.AllQueued(): // whether the trouble is over shows only when they get a runner
		return notRestarted
	case s.personMust() != "":
		return needsPerson
	case s.status.Blocked != "" && s.Pending.IsZero():
		return blockedByRule
	}
	return candidate
}

func (s sighting) usesQueue() bool { return s.status.Schedule == forge.MergeQueue }

func (s sighting) lacksConsent() bool {
	return !s.isInBase && (s.claim.State != card.HandedOff || !s.claim.Allows(s.protected))
}

// failsCI reports whether a check fails that the base or chance could be at fault for.
func (s sighting) failsCI() bool { return standing.Tally{All: s.Checks.Failed}.HasCI() }

// wasEjected reports whether the merge queue has dropped the pull request for a failure.
func (s sighting) wasEjected() bool {
	unpaid := len(s.ejected.NotStarted) > 0 && len(s.ejected.Failed) == 0
	return s.usesQueue() && s.claim.Scheduled && !s.status.Scheduled && !s.ejection.Merged && !s.ejection.ByPerson && !unpaid
}

// isRerunning reports whether the head's checks were asked for again, and have not ended.
func (s sighting) isRerunning() bool {
	if len(s.claim.Reruns) == 0 {
		return false
	}
	last := s.claim.Reruns[len(s.claim.Reruns)-1]
	if last.Head != s.status.Head {
		return false
	}
	if len(s.Checks.Failed) > 0 {
		return last.Run == s.Checks.RunID(s.status.Head)
	}
	return !s.Pending.IsZero() && len(s.Checks.NotStarted) == 0
}

// personMust says what a person must do before the pull request may land, or "".
func (s sighting) personMust() string {
	switch {
	case s.isManual:
		return "land.mode is manual, so a person merges it"
	case s.status.Draft:
		return "it is a draft"
	case len(s.Objections) > 0:
		return s.Objections[0]
	case s.status.AwaitsReview:
		return "it needs an approving review"
	}
	return ""
}
