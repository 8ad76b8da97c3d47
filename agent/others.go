package agent

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/agent/worktree"
	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/clock"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/pr"
)

// Lander lands pull requests, with a lasting worktree of its own for the gate.
func Lander(q *card.Queue, tell func(pr.Item)) pr.Lander {
	l := pr.Lander{Queue: q, Tell: tell, Env: ports(q.Workspace, MaxSlot+1)}
	l.Checkout = func(ctx context.Context, commit string, log io.Writer) (*git.Repo, error) {
		tree := worktree.At(q.Workspace, "land")
		tree.Env = l.Env
		if err := tree.Reset(ctx, commit, log); err != nil {
			return nil, err
		}
		return q.Repo.At(ctx, tree.Dir)
	}
	return l
}

func (s *slot) lander() pr.Lander {
	return Lander(s.queue(), func(item pr.Item) {
		if item.Outcome != pr.Pending {
			s.console.say("%s", item)
		}
	})
}

// land lands in the background, also while the slot's session runs.
func (s *slot) land(ctx context.Context) {
	var seen, due time.Time
	for ctx.Err() == nil {
		q := s.queue()
		if changed := q.Changed(); !changed.Equal(seen) || time.Now().After(due) {
			next, err := s.lander().PassIfDue(ctx, s.started)
			// Without a remote, nothing changes unannounced. With one, the slots' polls bring other machines' hand-offs.
			if seen, due = changed, time.Now().Add(q.Pace()); err == nil && q.Shared.Remote == "" {
				due = time.Now().Add(time.Minute)
			}
			if err == nil && !next.IsZero() && next.Before(due) {
				due = next
			}
		}
		_ = clock.Sleep(ctx, s.pulse())
	}
}

// lookAfterOthers announces asks, and rescues the work of this clone's dead slots.
func (s *slot) lookAfterOthers(ctx context.Context) {
	var claims []card.Claim
	var seen, read, swept time.Time
	dead := map[int]time.Time{}
	for clock.Sleep(ctx, s.untilNext(time.Second)) == nil {
		q := s.queue()
		if changed := q.Changed(); !changed.Equal(seen) || time.Since(read) > checkPace*q.Pace() {
			if all, err := q.Claims(ctx); err == nil {
				claims, seen, read = all, changed, time.Now()
			}
		}
		inbox.Notify(ctx, s.Slot, q.Config, claims, s.console.bell())
		if time.Since(swept) < restartGrace(q)/6 {
			continue
		}
		swept = time.Now()
		for _, other := range session.All(q.State) {
			switch {
			case other.N == s.N || other.Running() || !abandoned(q, other, claims):
				delete(dead, other.N)
			case dead[other.N].IsZero():
				dead[other.N] = swept
			case swept.Sub(dead[other.N]) >= restartGrace(q):
				delete(dead, other.N) // a failure is tried again after the same wait
				if err := rescue(ctx, q, other); err != nil && ctx.Err() == nil {
					s.console.say("Cannot yet rescue the work of slot %d: %v", other.N, err)
				}
			}
		}
	}
}

// abandoned reports whether a slot that is not running has left a session, work or a claim behind. A card that the
// person kept stays until its lease runs out.
func abandoned(q *card.Queue, dead session.Slot, claims []card.Claim) bool {
	rec, _ := dead.Record().Read()
	at := slices.IndexFunc(claims, func(c card.Claim) bool { return c.State == card.Working && c.Owner == q.Slot(dead.N) })
	if at >= 0 {
		return !rec.Kept || claims[at].Expired(time.Now())
	}
	return rec.Card != 0 || rec.PID != 0
}
