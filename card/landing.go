package card

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/logging"
)

// ErrLandingHeld is a landing lease that another machine holds.
var ErrLandingHeld = errors.New("another machine is landing")

// landingTerm is short, since a machine that dies with the lease holds up everyone. Landing stays correct when the
// lease runs out all the same: each of its writes is a compare-and-swap.
func (q *Queue) landingTerm() time.Duration { return min(q.Config.Cards.Lease.Duration, 5*time.Minute) }

// LandingFree returns ErrLandingHeld when, as last fetched, another machine holds the landing lease.
func (q *Queue) LandingFree(ctx context.Context) error {
	c, err := q.ClaimOf(ctx, landing)
	if err != nil {
		return err
	}
	return c.checkLandingFree(q.Me, now())
}

// checkLandingFree returns ErrLandingHeld while a clone other than who's holds the landing lease.
func (c Claim) checkLandingFree(who Owner, at time.Time) error {
	if c.State == Working && c.Owner.Clone != who.Clone && !c.Expired(at) {
		return fmt.Errorf("%w (%s)", ErrLandingHeld, c.Owner.Host)
	}
	return nil
}

// HoldLanding takes or renews the landing lease for this clone. Within the clone, a kernel lock picks the lander.
func (q *Queue) HoldLanding(ctx context.Context) error {
	c, err := q.ClaimOf(ctx, landing)
	renewedLately := c.State == Working && c.Owner == q.Me && c.Expires.Sub(now()) > q.landingTerm()/2
	if err != nil || renewedLately {
		return err
	}
	_, err = q.change(ctx, landing, func(c *Claim) error { return c.holdLanding(q.Me, q.landingTerm(), now()) })
	return err
}

// KeepLanding renews the landing lease in the background until stop is called.
func (q *Queue) KeepLanding(ctx context.Context) (stop func()) {
	waiting, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for clock.Sleep(waiting, q.landingTerm()/8) == nil {
			logging.Dropped(q.HoldLanding(ctx), "renew the landing lease")
		}
	})
	return func() {
		cancel()
		renewing.Wait()
	}
}

// DropLanding gives up this clone's landing lease, and clears one that has run out.
func (q *Queue) DropLanding(ctx context.Context) error {
	c, err := q.ClaimOf(ctx, landing)
	if err != nil || c.State == free || c.checkLandingFree(q.Me, now()) != nil {
		return err
	}
	_, err = q.change(ctx, landing, infallible(func(c *Claim) { c.dropLanding(q.Me, now()) }))
	return err
}
