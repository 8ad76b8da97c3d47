package landing

import (
	"context"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/landing/standing"
)

// askConsent raises the ask for protected changes that nobody has allowed. Where the gate decides, the card stays a
// candidate until that has passed once, and not again each time that the base moves.
func (t *turn) askConsent(ctx context.Context) error {
	s := t.seen
	isChecked := t.Wait == wait{kind: forConsent}.id() || !standing.LandsByGate(t.Queue)
	if !t.claim.Allows(s.protected) {
		asked, err := t.Queue.AskConsent(ctx, t.claim, s.protected, t.base.commit, s.tip)
		if err != nil {
			return err
		}
		t.claim = asked
		t.Seen = time.Now()
	}
	if isChecked {
		t.awaitConsent()
	}
	return nil
}

func (t *turn) awaitConsent() {
	t.awaitPerson(forConsent, "it changes protected files, and `"+invoked.Name()+" asks "+t.claim.Ask.ID+"` asks to allow that")
}

// StopAutoMerge saves the request on a forge that tells whether a merge is scheduled.
func StopAutoMerge(ctx context.Context, q *card.Queue, status forge.Status) error {
	if _, tells := q.Forge.(forge.Scheduler); tells && !status.Scheduled {
		return nil
	}
	return q.StopAutoMerge(ctx, status.Number)
}
