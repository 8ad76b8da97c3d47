package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
)

// state looks for what a crash has left behind.
func (e exam) state(ctx context.Context) {
	clean, report := true, e.report
	e.report = func(f driver.Finding) {
		clean = false
		report(f)
	}
	e.stateFiles()
	e.sharedRefs(ctx)
	e.workRefs(ctx)
	e.claims(ctx)
	e.recentHeals()
	if clean {
		e.ok("state", "nothing is stale")
	}
}

func (e exam) claims(ctx context.Context) {
	q, err := card.OpenClaims(ctx, e.Workspace)
	if e.failed("state", err) {
		return
	}
	claims, err := q.Claims(ctx)
	e.failed("state", err)
	for _, c := range claims {
		slot := session.Slot{N: c.Owner.Slot, State: e.State}
		revoke := fmt.Sprintf("`%s card revoke %d`", invoked.Name(), c.Card)
		switch _, err := q.ClaimOf(ctx, c.Card); {
		case e.failed("state", err), c.State != card.Working:
		case c.Owner.Clone == q.Me.Clone && slot.N != 0 && !slot.Running():
			e.warn("state", fmt.Sprintf("card #%d is held by slot %d, which is not running", c.Card, slot.N),
				fmt.Sprintf("`%s slot %d` resumes it, and %s frees it", invoked.Name(), slot.N, revoke))
		case c.Expired(time.Now()):
			e.warn("state", fmt.Sprintf("the claim of %s on card #%d has run out", c.Owner, c.Card),
				"the next free slot takes it over, or "+revoke+" frees it now")
		}
	}
}
