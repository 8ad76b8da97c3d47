package supervisor

import (
	"context"
	"errors"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/trouble"
	"github.com/slotkit/slotkit/internal/work"
)

// slowPolls is how many of the queue's polls pass between a working slot's checks that its card was not closed, held or edited.
const slowPolls = 4

// keeper renews the lease of the slot's card for as long as the slot lives: in a session, in a pause, and while the
// person is asked. It goes by the wall clock, so that a laptop that has slept renews at once.
type keeper struct {
	slot        *slot
	lease       string // the tenure that the other fields are about
	claim       card.Claim
	changed     time.Time // the queue's, when claim was read
	checked     time.Time // when the forge was last asked
	mayHaveNews bool      // since the card was last read for them
	retryAt     time.Time
	seemsLost   error // why, at the last poll
}

func (s *slot) keepLease(ctx context.Context) {
	k := keeper{slot: s}
	for clock.Sleep(ctx, k.pollDelay()) == nil {
		if live, _ := work.Read(s.Slot); live.Holds() { // the slot's loop reports an unreadable record
			k.poll(ctx, live)
		}
	}
}

// pollDelay is the wait for the next poll. After the claim first seems lost it is a full interval, since a hand-off
// writes the claim before session.json.
func (k *keeper) pollDelay() time.Duration {
	interval := max(time.Millisecond, min(time.Second, k.slot.queue().Config.Cards.Lease.Duration/6))
	if k.seemsLost != nil {
		return interval
	}
	return k.slot.untilNext(interval)
}

func (k *keeper) poll(ctx context.Context, live *work.Session) {
	q := k.slot.queue()
	if k.lease != live.Lease {
		*k = keeper{slot: k.slot, lease: live.Lease, checked: time.Now().Round(0)}
	}
	lost := k.seemsLost
	k.seemsLost = nil
	if lost != nil && live.Proof().Check(k.claim) != nil { // seen twice
		handedOff := k.claim.Lease == live.Lease && k.claim.AwaitsLanding()
		live.Try(lifecycle.LeaseLost{Lease: live.Lease, Why: lost.Error(), HandedOff: handedOff})
		return
	}
	if time.Now().After(k.retryAt) {
		switch err := k.renew(ctx, live); {
		case errors.Is(err, card.ErrClaimLost):
			k.seemsLost = err
			return
		case err != nil:
			logging.Dropped(err, "renew the lease", "slot", live.Slot.N, "card", live.Card)
			trouble.Report(live.Slot.State, live.Slot.N, err)
			k.retryAt = time.Now().Add(min(q.Pace(), q.Config.Cards.Lease.Duration/6))
		}
	}
	if k.claim.Lease == live.Lease && live.PID != 0 {
		enforceBudget(live, k.claim, q.Config.Budget)
	}
	if k.claim.Lease == live.Lease && k.mayHaveNews && !live.Claiming {
		k.mayHaveNews = false // after a failure, the next check or the hand-off finds them
		logging.Dropped(live.PassOnNews(ctx, q, k.claim), "pass on what has changed on the card", "slot", live.Slot.N, "card", live.Card)
	}
}

// renew brings k.claim up to date, and writes it when a third of the lease is used or the slot's need of a person has changed.
func (k *keeper) renew(ctx context.Context, live *work.Session) error {
	q := k.slot.queue()
	now := time.Now().Round(0)
	closed, err := k.checkForge(ctx, live, now)
	if err != nil {
		return err
	}
	if changed := q.Changed(); !changed.Equal(k.changed) || k.claim.Lease != live.Lease {
		c, err := q.ClaimOf(ctx, live.Card)
		if err != nil {
			return err
		}
		k.claim = c
		k.changed = changed
		k.mayHaveNews = k.mayHaveNews || !q.Forge.Info().Remote // where reading the card costs no request
	}
	if closed != "" {
		return exit.Describe(card.ErrClaimLost, "card #%d needs no more work: %s", live.Card, closed)
	}
	if err := live.Proof().Check(k.claim); err != nil {
		return err
	}
	// Other machines see that this slot waits, but not for a dialog that is answered at once.
	need := attention.Of(live.Slot)
	if t, stands := k.slot.findTrouble(func(t trouble.Trouble) bool { return t.Certain() && t.Concerns(live.Slot.N) }); stands {
		need = attention.Attention{State: attention.NeedsYou, Since: t.Since}
	}
	waiting := q.Shared.Remote != "" && need.State == attention.NeedsYou && (k.claim.Waiting || now.Sub(need.Since) > 2*q.Pace())
	if waiting == k.claim.Waiting && k.claim.Expires.Sub(now) > q.Config.Cards.Lease.Duration*2/3 {
		return nil
	}
	c, err := q.SetWaiting(ctx, live.Proof(), waiting)
	if err == nil || errors.Is(err, card.ErrClaimLost) {
		k.claim = c
	}
	return err
}

// checkForge fetches the claims now and then, and returns why the card needs no more work, or "".
func (k *keeper) checkForge(ctx context.Context, live *work.Session, now time.Time) (closed string, err error) {
	q := k.slot.queue()
	if now.Sub(k.checked) <= slowPolls*q.Pace() || k.claim.Lease != live.Lease {
		return "", nil
	}
	if err := q.Shared.Sync(ctx); err != nil {
		return "", err
	}
	k.checked = now
	k.changed = time.Time{}
	closed, _, err = q.FinishIfClosed(ctx, k.claim)
	if err != nil { // git renews the lease, also while the forge's API fails
		logging.Dropped(err, "ask the forge whether the card was closed", "slot", live.Slot.N, "card", live.Card)
		trouble.Report(live.Slot.State, live.Slot.N, err)
		return "", nil
	}
	k.mayHaveNews = true
	return closed, nil
}
