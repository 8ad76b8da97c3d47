package inbox

import (
	"context"
	"testing"

	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/testrig"
)

func TestTakingACardWithdrawsItsSessionsAsks(t *testing.T) {
	t.Parallel()
	for reason, take := range map[string]func(context.Context, *card.Queue) error{
		"its card was closed": func(ctx context.Context, q *card.Queue) error { return q.Close(ctx, 1) },
		"its card was parked": func(ctx context.Context, q *card.Queue) error { return q.SetAside(ctx, 1, "Not this week") },
		"its card was taken from its session": func(ctx context.Context, q *card.Queue) error {
			_, err := q.Revoke(ctx, 1, 0)
			return err
		},
	} {
		t.Run(reason, func(t *testing.T) {
			r := holding(t)
			hook := r.request(r.event("PermissionRequest.Bash"))
			testrig.Equal(t, r.only().ID, hook.ID)
			testrig.Must(t, take(t.Context(), r.q))
			isWithdrawn := func() {
				for _, ask := range r.list() {
					testrig.Equal(t, ask.Kind, Parked)
				}
				r.late(hook.ID, Allow)
				fails(t, r.answer(hook.ID, Allow), reason)
			}
			isWithdrawn()

			r.Change(func(rec *session.Record) { rec.Settled = string(lifecycle.Lost) })
			testrig.Contains(t, hook.output(), `"deny"`, "Stop here")
			isWithdrawn()
		})
	}
}

func TestASessionThatHasHandedOffKeepsItsAsks(t *testing.T) {
	t.Parallel()
	rec := session.Record{Work: session.Work{Card: 1, Lease: "mine"}}
	testrig.Equal(t, withdrawal(rec, card.Claim{State: card.HandedOff, Lease: "mine"}), "")
	rec.Settled = string(lifecycle.HandedOff)
	testrig.Equal(t, withdrawal(rec, card.Claim{}), "") // it has landed
}
