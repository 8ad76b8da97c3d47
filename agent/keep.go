package agent

import (
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/agent/attention"
	"github.com/slotkit/slotkit/agent/claude/socket"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/exit"
)

// checkPace is how many times less often than the queue a working slot asks whether its card was closed or revoked.
const checkPace = 8

// keeper holds on to the slot's card for as long as the slot lives: in a session, in a pause, and while the person
// is asked. It goes by the wall clock, so that a laptop that has slept renews at once.
type keeper struct {
	*slot
	claim   card.Claim
	changed time.Time // the queue's, when claim was read
	checked time.Time
	retry   time.Time
	lease   string // the tenure that all this is about
	doubt   error  // the claim seemed lost at the last look
}

func (s *slot) keep(ctx context.Context) {
	k := keeper{slot: s}
	for clock.Sleep(ctx, k.gap()) == nil {
		if rec, _ := s.Record().Read(); rec.Holds() {
			k.tend(ctx, Held{s.Slot, rec})
		}
	}
}

// gap is the wait for the next look. A doubt gets a whole period, in which a hand-off can reach the record.
func (k *keeper) gap() time.Duration {
	period := max(time.Millisecond, min(time.Second, k.queue().Config.Cards.Lease.Duration/6))
	if k.doubt != nil {
		return period
	}
	return k.untilNext(period)
}

func (k *keeper) tend(ctx context.Context, h Held) {
	if k.lease != h.Lease {
		*k = keeper{slot: k.slot, lease: h.Lease, checked: time.Now().Round(0)}
	}
	// A hand-off changes the claim a moment before the record, so a loss must be seen twice.
	if k.doubt != nil && h.Proof().Check(k.claim) != nil {
		h.lose(k.claim, k.doubt)
		k.doubt = nil
		return
	}
	if k.doubt = nil; time.Now().After(k.retry) {
		if err := k.refresh(ctx, h); exit.Code(err) == exit.NoClaim {
			k.doubt = err
			return
		} else if err != nil {
			k.retry = time.Now().Add(min(k.queue().Pace(), k.queue().Config.Cards.Lease.Duration/6))
		}
	}
	if k.claim.Lease == h.Lease && h.PID != 0 {
		k.budget(h)
	}
}

func (k *keeper) refresh(ctx context.Context, h Held) error {
	q, now := k.queue(), time.Now().Round(0)
	stopped := ""
	if now.Sub(k.checked) > checkPace*q.Pace() && k.claim.Lease == h.Lease {
		if err := q.Shared.Sync(ctx); err != nil {
			return err
		}
		if why, _, err := q.Stopped(ctx, k.claim); err == nil { // the lease is renewed by git, also while the forge's API fails
			stopped = why
		}
		k.checked, k.changed = now, time.Time{}
	}
	if changed := q.Changed(); !changed.Equal(k.changed) || k.claim.Lease != h.Lease {
		c, err := q.ClaimOf(ctx, h.Card)
		if err != nil {
			return err
		}
		k.claim, k.changed = c, changed
	}
	if stopped != "" {
		return exit.Describe(card.ErrClaimLost, "card #%d needs no more work: %s", h.Card, stopped)
	}
	if err := h.Proof().Check(k.claim); err != nil {
		return err
	}
	// Other machines see that this slot waits, but not for a dialog that is answered at once.
	need := attention.Of(h.Slot)
	waiting := q.Shared.Remote != "" && need.State == attention.NeedsYou && (k.claim.Waiting || now.Sub(need.Since) > 2*q.Pace())
	if waiting == k.claim.Waiting && k.claim.Expires.Sub(now) > q.Config.Cards.Lease.Duration*2/3 {
		return nil
	}
	c, err := q.Amend(ctx, h.Proof(), func(c *card.Claim) error { c.Waiting = waiting; return nil })
	if err == nil || exit.Code(err) == exit.NoClaim {
		k.claim = c
	}
	return err
}

func (k *keeper) budget(h Held) {
	b, spent := k.queue().Config.Budget, h.spent(k.claim)
	today, _ := spentToday(h.Slot.State) // an error stops the next session
	news, halt := weigh(b, k.claim.Allowance(b), spent, today, h.Warned)
	if news == "" && (halt.Why == "" || h.Halt.Why != "") {
		return
	}
	_ = h.Update(func(r *session.Record) { // tried again at the next look
		if news != "" {
			r.Mail, r.Warned = append(r.Mail, news), spent.Time()
		} else {
			r.Reach(halt)
		}
	})
}

// lose tells the session that its card is gone. A claim that still names this lease was let go by the session itself.
func (h Held) lose(c card.Claim, why error) {
	message := fmt.Sprintf("slotkit: %v. Stop now: your work is saved, and this session is about to end.", why)
	_ = h.Update(func(r *session.Record) {
		switch {
		case r.Lease != h.Lease || !r.Holds():
		case c.Lease == h.Lease && c.State == card.HandedOff:
			r.Settled = handedOff
		case r.Socket == "" || socket.Send(r.Socket, message) != nil:
			r.Settled, r.Mail = lost, append(r.Mail, message)
		default:
			r.Settled = lost
		}
	})
}
