package pr

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/text"
)

// turn is one card's part of a pass.
type turn struct {
	Lander
	Item
	claim  card.Claim
	ahead  int  // the card that holds the line, or 0
	leads  bool // those behind must wait, since its merge will move the base under them
	status forge.Status
	base   string
}

func (t *turn) set(outcome Outcome, why string) { t.Outcome, t.Why = outcome, why }

func (t *turn) queueBehind() {
	t.Wait = ""
	t.set(Pending, fmt.Sprintf("#%d is ahead of it", t.ahead))
}

// take returns git.ErrStale when the base moved meanwhile, and so all must be looked at again.
func (t *turn) take(ctx context.Context) (err error) {
	q := t.Queue
	if err := q.LandingFree(ctx); err != nil {
		return err
	}
	if t.base, err = q.FetchBase(ctx); err != nil {
		return err
	}
	if err := t.reload(ctx); err != nil {
		return err
	}
	if done, err := t.finishIfClosed(ctx); done || err != nil {
		return err
	}
	switch tip, err := q.Shared.Tip(ctx, t.claim.Branch); {
	case err != nil:
		return err
	case tip == "":
		return t.returnCard(ctx, "Its branch was deleted after the hand-off.", nil)
	case tip != t.status.Head:
		return t.await(ctx, wait{forChecks, tip}, "the forge has not seen the last push yet")
	case q.Shared.Remote == "" && tip != t.claim.Head: // with a remote, only a push by someone with write access moves it
		return t.returnCard(ctx, "Its branch got commits after the hand-off.", nil)
	}
	s, err := assess(ctx, q, t.claim, t.status, t.base)
	if err != nil {
		return err
	}
	waits, err := t.awaitConsent(ctx, s)
	switch {
	case waits || err != nil:
		return err
	case len(s.faults) > 0:
		return t.returnCard(ctx, t.withGateAdviceIfRed(ctx, strings.Join(s.faults, "\n\n"), t.status.Checks), s.reviews)
	case t.claim.Scheduled && !t.status.Scheduled:
		return t.handleUnscheduled(ctx)
	case t.status.Scheduled && t.status.Schedule == forge.MergeQueue:
		t.set(Pending, queued)
	case t.mergedByHand(ctx, s.tree):
		return t.merge(ctx, t.request(s))
	case q.Config.Land.Mode == "manual":
		t.set(Person, "land.mode is manual, so a person merges it")
	case t.status.Draft:
		t.set(Person, "it is a draft")
	case len(s.objectors) > 0:
		t.set(Person, s.objectors[0]+" asked for changes, and has not approved since")
	case t.status.AwaitsReview:
		t.set(Person, "it needs an approving review")
	case t.ahead != 0:
		t.queueBehind()
	default:
		return t.land(ctx, s)
	}
	return t.withdraw(ctx)
}

// reload reads the claim again. It returns card.ErrMovedOn unless the card awaits landing as it did.
func (t *turn) reload(ctx context.Context) error {
	now, err := t.Queue.ClaimOf(ctx, t.Card)
	if err != nil {
		return err
	}
	if !now.AwaitsLanding() || now.State != t.claim.State || now.Lease != t.claim.Lease {
		return card.ErrMovedOn
	}
	t.claim = now
	return nil
}

// finishIfClosed reads the pull request's status, and ends the turn of a card that was merged or closed.
func (t *turn) finishIfClosed(ctx context.Context) (done bool, err error) {
	why, status, err := t.Queue.FinishIfClosed(ctx, t.claim)
	t.status = status
	t.set(Stopped, why)
	if status.State == forge.PullMerged {
		t.set(Landed, "")
	}
	return why != "", err
}

func (t *turn) returnCard(ctx context.Context, reason string, reviews []int64) error {
	c, err := t.Queue.Return(ctx, t.claim, reason, reviews)
	summary, _, _ := strings.Cut(reason, "\n")
	t.set(Returned, summary)
	if c.State == card.Parked {
		t.set(Stopped, "parked after its last attempt. "+summary)
	}
	return err
}

func (t *turn) park(ctx context.Context, why string) error {
	t.set(Stopped, why)
	_, err := t.Queue.Shelve(ctx, t.claim, why)
	return err
}

// await holds the line until land.timeout.
func (t *turn) await(ctx context.Context, w wait, why string) error {
	t.startWait(w, t.claim.Since, time.Now())
	if limit := t.Queue.Config.Land.Timeout.Duration; t.timedOut(limit, time.Now()) {
		return t.park(ctx, fmt.Sprintf("pull request #%d did not land within %s: %s. A repository with no CI sets land.checks = \"gate\"",
			t.PR, text.Exact(limit), why))
	}
	t.leads = t.status.Schedule != forge.MergeQueue
	t.set(Pending, why)
	return nil
}
