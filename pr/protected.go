package pr

import (
	"context"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
)

// awaitConsent ends the turn of a pull request whose protected changes nobody has allowed. One that needs a fix goes
// back all the same, which saves the person an answer.
func (t *turn) awaitConsent(ctx context.Context, s standing) (ended bool, err error) {
	q := t.Queue
	protected, err := q.ProtectedChanges(ctx, t.claim, t.base, t.status.Head)
	if err != nil || t.claim.State == card.HandedOff && t.claim.Allows(protected) || t.mergedByHand(ctx, s.tree) {
		return false, err
	}
	if err := stopAutoMerge(ctx, q, t.status); err != nil || len(s.faults) > 0 {
		return false, err
	}
	// Once, and not again each time that the base moves.
	if t.Wait != (wait{kind: forPerson}).id() && landsByGate(q.Forge.Info(), q.Config.Land) {
		if passed, err := t.gateOrReturn(ctx, s.tree); !passed {
			return true, err
		}
	}
	if !t.claim.Allows(protected) {
		asked, err := q.AskConsent(ctx, t.claim, protected, t.base, t.status.Head)
		if err != nil {
			return true, err
		}
		t.claim = asked
	}
	t.set(Person, "it changes protected files, and `mage asks "+t.claim.Ask.ID+"` asks to allow that")
	return true, nil
}

// stopAutoMerge saves the request on a forge that tells whether a merge is scheduled.
func stopAutoMerge(ctx context.Context, q *card.Queue, status forge.Status) error {
	if _, tells := q.Forge.(forge.Scheduler); tells && !status.Scheduled {
		return nil
	}
	return q.StopAutoMerge(ctx, status.Number)
}

// guardChecks keeps the forge from merging unallowed changes to protected files the moment that their checks pass.
func guardChecks(ctx context.Context, q *card.Queue, c card.Claim, status forge.Status, base string) error {
	if !q.Forge.Info().MakesMerges {
		return nil
	}
	protected, err := q.ProtectedChanges(ctx, c, base, status.Head)
	if err != nil || c.Allows(protected) {
		return err
	}
	return stopAutoMerge(ctx, q, status)
}
