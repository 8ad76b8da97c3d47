package landing

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/change"
	"github.com/slotkit/slotkit/internal/landing/standing"
)

// look observes one pull request, and settles it unless it is a candidate.
func (t *turn) look(ctx context.Context) error {
	t.lookedIn = t.round
	t.Seen = time.Now()
	t.Error = ""
	if err := t.reload(ctx); err != nil {
		return err
	}
	q := t.Queue
	t.seen = sighting{claim: t.claim, baseName: t.base.name, hasRemote: q.Shared.Remote != "", isManual: q.Config.Land.Mode == "manual",
		wasUnpaid: t.isStill(forCI)}
	if done, err := t.finishIfClosed(ctx); done || err != nil {
		return err
	}
	if err := t.sight(ctx); err != nil {
		return err
	}
	found := t.seen.triage()
	if t.seen.triageBranch() == candidate && found != holdsRemoved && t.seen.lacksConsent() {
		if err := StopAutoMerge(ctx, q, t.seen.status); err != nil {
			return err
		}
	}
	return t.handle(ctx, found)
}

// sight fills in the sighting, as far as it can be known.
func (t *turn) sight(ctx context.Context) (err error) {
	q, s := t.Queue, &t.seen
	if s.tip, err = q.Shared.Tip(ctx, t.claim.Branch); err != nil || s.triageBranch() != candidate {
		return err
	}
	if s.removed, err = q.FindRemoved(ctx, t.claim, t.base.commit, s.tip); err != nil || s.removed.Count > 0 {
		return err
	}
	if s.Standing, err = standing.Assess(ctx, q, t.claim, s.status, t.base.commit); err != nil {
		return err
	}
	s.Pending = s.Checks.Expecting(t.memory.expectedOf(s.tip), !standing.LandsByGate(q))
	s.isInBase = !q.Forge.Info().MakesMerges && s.Tree == t.base.tree
	if s.isCurrent, err = q.Repo.Contains(ctx, s.tip, t.base.commit); err != nil {
		return err
	}
	if s.protected, err = q.ProtectedChanges(ctx, t.claim, t.base.commit, s.tip); err != nil {
		return err
	}
	for _, sightMore := range []func(context.Context) error{t.sightSenior, t.sightEjection, t.sightMerges, t.sightPriority, t.sightFork, t.recordOwnChecks} {
		if err := sightMore(ctx); err != nil {
			return err
		}
	}
	return nil
}

// sightPriority reads the card only where its priority matters.
func (t *turn) sightPriority(ctx context.Context) error {
	if t.base.health.Red == nil {
		return nil
	}
	e, err := t.Queue.Get(ctx, t.Card)
	t.seen.isUrgent = e.Priority == 0
	return err
}

// sightFork finds the base's tree with which a head has failed its checks.
func (t *turn) sightFork(ctx context.Context) error {
	if !t.seen.failsCI() || t.seen.isCurrent {
		return nil
	}
	fork, err := change.Fork(ctx, t.Queue.Repo, t.base.commit, t.seen.tip)
	if err == nil {
		t.seen.oldBase, err = t.Queue.Repo.Resolve(ctx, fork+"^{tree}")
	}
	return err
}

// recordOwnChecks adds the result of the head's checks to the history of its tree.
func (t *turn) recordOwnChecks(ctx context.Context) (err error) {
	s := t.seen
	hasPassed := s.Checks.HasCI() && s.Pending.IsZero() && len(s.Checks.NotStarted)+len(s.Checks.Failed) == 0
	if !s.failsCI() && !hasPassed {
		return nil
	}
	if t.seen.headTree, err = t.Queue.Repo.Resolve(ctx, s.tip+"^{tree}"); err != nil {
		return err
	}
	return t.recordCI(ciKey(t.seen.headTree), t.seen.headTree, t.Card, runOf(s.tip, s.Checks))
}

// handle does what a finding calls for.
func (t *turn) handle(ctx context.Context, found finding) error {
	s := t.seen
	switch found {
	case candidate:
		return nil
	case retargeted:
		return t.leaveRetargeted(ctx, s.status.Pull)
	case branchDeleted:
		return t.returnCard(ctx, "Its branch was deleted after the hand-off.")
	case pushNotSeen:
		return t.await(ctx, t.waitForChecks(s.tip), standing.Pending{Note: "the forge has not seen the last push yet"})
	case branchMoved:
		return t.returnCard(ctx, "Its branch got commits after the hand-off.")
	case holdsRemoved:
		return t.leaveOutRemoved(ctx)
	case needsConsent:
		return t.askConsent(ctx)
	case conflicts:
		return t.returnForConflict(ctx, t.faults(ctx))
	case reviewed:
		return t.returnForReview(ctx)
	case faulty:
		return t.returnCard(ctx, t.faults(ctx))
	case unscheduled:
		return t.handleUnscheduled(ctx)
	case inQueue:
		t.settle(Pending, queued)
		return nil
	case mergedByHand:
		return t.mergeOne(ctx, s.Tree)
	}
	if err := t.withdraw(ctx); err != nil {
		return err
	}
	return t.handleWait(ctx, found)
}

func (t *turn) handleWait(ctx context.Context, found finding) error {
	s := t.seen
	switch found {
	case yields:
		t.begin(wait{kind: forSenior})
		t.settle(Pending, fmt.Sprintf("#%d has lost twice on the same files, and lands first", s.senior))
	case rerunning:
		return t.await(ctx, t.waitForChecks(s.tip), standing.Pending{Note: rerunNote, Checks: s.Pending.Checks})
	case notStarted:
		return t.awaitCI(s.Checks.NotStarted, func() error { return t.restart(ctx, s.Checks.NotStarted) })
	case notRestarted:
		t.awaitPerson(forCI, "CI has yet to start "+standing.Names(s.Checks.Running))
	case blockedByRule:
		t.awaitPerson(forRule, s.status.Blocked)
	default:
		t.awaitPerson(forPerson, s.personMust())
	}
	return nil
}

// faults says all that the card's next session must fix.
func (t *turn) faults(ctx context.Context) string {
	reason := strings.Join(t.seen.Faults(ctx, t.Queue), "\n\n")
	if len(t.seen.Checks.Failed) == 0 {
		return reason
	}
	return withAdvice(reason, t.gateAdvice(ctx))
}
