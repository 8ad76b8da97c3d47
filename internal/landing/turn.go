package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/trouble"
)

const (
	// maxWhy is the limit on an Item's Why, in columns.
	maxWhy = 300
	// maxQuoted is the limit on the remarks in a card's reason, in bytes. A claim keeps 16 KiB of that.
	maxQuoted = 10 << 10
)

// turn is one card's part of a pass.
type turn struct {
	*pass
	Item
	claim  card.Claim
	before Item // as the previous pass left it
	told   Item

	lookedIn int // the round
	seen     sighting
	settled  bool // the pass has done all that it can for the card
	leads    bool // those behind must wait, since its merge will move the base under them
}

func (p *pass) newTurn(c card.Claim) *turn {
	before := p.last.Of(c.Card)
	t := &turn{pass: p, claim: c, before: before, told: before, Item: before}
	if before.Final() || before.Seen.Before(c.Since) { // of an earlier hand-off
		t.Item = Item{}
		t.told = Item{}
	}
	if before.IsPaused() { // which says nothing of the card
		t.Item = Item{}
	}
	t.Card = c.Card
	t.PR = c.PR
	return t
}

// mayLook reports whether a look could tell anything new. None can on a base whose config cannot be read.
func (t *turn) mayLook() bool { return !t.settled && t.lookedIn != t.round && !t.base.isUnreadable }

// isNew reports whether the card has yet to get its first look.
func (t *turn) isNew() bool { return t.mayLook() && t.lookedIn == 0 && t.Outcome == "" }

// isDue reports whether a card that is not about to land needs a look all the same.
func (t *turn) isDue() bool {
	return t.lookedIn == 0 && (t.thorough || t.claim.Scheduled || t.Outcome == "" || slices.Contains(t.touched, t.Card)) ||
		time.Since(t.Seen) >= behindPace*t.Queue.Pace()
}

// isCandidate reports whether this round has found nothing but checks against the card.
func (t *turn) isCandidate() bool { return t.lookedIn == t.round && !t.settled }

func (t *turn) set(outcome Outcome, why string) {
	if t.Wait == WaitTrouble && outcome != Held {
		t.Wait = ""
	}
	t.Outcome = outcome
	t.Why = text.Fit(text.Line(why), maxWhy)
	t.InBatch = false
}

// settle ends the card's part in this pass.
func (t *turn) settle(outcome Outcome, why string) {
	t.set(outcome, why)
	t.settled = true
}

func (t *turn) begin(w wait) { t.startWait(w, t.claim.Since, time.Now()) }

// resume begins a wait, or goes on with it if the last pass ended in it, whatever this one has begun since.
func (t *turn) resume(kind waitKind) {
	t.Wait = t.before.Wait
	t.Since = t.before.Since
	t.begin(wait{kind: kind})
}

func (t *turn) isStill(kind waitKind) bool { return t.waitsFor(kind, t.claim.Since) }

// wasRefused reports whether a rule has blocked the merge since the hand-off. Not every forge tells when that ends, so
// the card is tried again, but holds up no other.
func (t *turn) wasRefused() bool { return t.isStill(forRule) || t.isStill(forRetry) }

// awaitPerson leaves the card to a person.
func (t *turn) awaitPerson(kind waitKind, why string) {
	t.begin(wait{kind: kind})
	t.settle(Person, why)
}

// await holds the line until land.timeout.
func (t *turn) await(ctx context.Context, w wait, pending standing.Pending) error {
	if t.wasRefused() {
		w.kind = forRetry
	}
	if pending.Checks == "" && t.Wait == w.id() { // until a check reports, those of the last pass are awaited
		pending.Checks = t.Awaits
	}
	t.begin(w)
	t.Awaits = pending.Checks
	if limit := t.Queue.Config.Land.Timeout.Duration; t.timedOut(limit, time.Now()) {
		return t.park(ctx, fmt.Sprintf("pull request #%d did not land within %s: %s%s", t.PR, text.Exact(limit), pending, pending.Advice()))
	}
	t.leads = !t.seen.usesQueue() && w.kind != forRetry && w.kind != forRerun
	t.settle(Pending, pending.String())
	return nil
}

// awaitMerge is await for a merge that the forge has yet to make.
func (t *turn) awaitMerge(ctx context.Context, why string) error {
	return t.await(ctx, wait{forMerge, t.seen.status.Head}, standing.Pending{Note: why})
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
	t.seen.status = status
	switch {
	case why == "" || err != nil:
	case status.State != forge.PullMerged:
		t.settle(Stopped, why)
	case status.Base == t.base.name:
		t.settle(Landed, "")
	default:
		t.settle(Stopped, fmt.Sprintf("%s into %s, so %s does not have it", why, status.Base, t.base.name))
	}
	return why != "", err
}

// returnCard sends the card back for a fault of its own.
func (t *turn) returnCard(ctx context.Context, reason string) error {
	c, err := t.Queue.Return(ctx, t.claim, reason, nil)
	t.settleReturned(c, reason, "parked after its last attempt. ")
	return err
}

// returnForConflict sends the card back at no cost.
func (t *turn) returnForConflict(ctx context.Context, reason string) error {
	c, err := t.Queue.ReturnForConflict(ctx, t.claim, reason)
	t.settleReturned(c, reason, "parked after too many conflicts. ")
	if at := indexOfClaim(t.claims, t.Card); at >= 0 && err == nil { // it may now go before the cards behind it
		t.claims[at] = c
	}
	return err
}

// returnForReview sends the card back at no cost, with as many remarks as its reason has room for.
func (t *turn) returnForReview(ctx context.Context) error {
	all := t.seen.Requests
	quoted := all.Within(maxQuoted)
	parts := quoted.Texts()
	if rest := len(all) - len(quoted); rest > 0 {
		parts = append(parts, fmt.Sprintf("There is no room here for %s by reviewers: first run `%s pr wait`, which prints that.",
			text.Count(rest, "remark"), invoked.Agent()))
	}
	reason := strings.TrimSpace(strings.Join(append(parts, standing.ReplyAdvice(), t.faults(ctx)), "\n\n"))
	c, err := t.Queue.ReturnForReview(ctx, t.claim, reason, quoted.Refs(), t.seen.tip)
	t.settleReturned(c, reason, "parked after too many rounds of review. ")
	return err
}

func (t *turn) settleReturned(c card.Claim, reason, ifParked string) {
	summary, _, _ := strings.Cut(reason, "\n")
	t.settle(Returned, summary)
	if c.State == card.Parked {
		t.settle(Stopped, ifParked+summary)
	}
}

func (t *turn) park(ctx context.Context, why string) error {
	t.settle(Stopped, why)
	_, err := t.Queue.Shelve(ctx, t.claim, why)
	return err
}

// fail turns an error into a standing, so that one card's error holds up no other.
func (t *turn) fail(ctx context.Context, cause error) {
	t.leads = false
	t.Seen = time.Now()
	t.Error = text.Fit(text.Line(cause.Error()), maxWhy)
	switch {
	case trouble.Report(t.Queue.State, trouble.Landing, cause): // with no time limit, since the fault is not the card's
		t.leads = true
		t.resume(WaitTrouble)
		t.settle(Held, t.Error)
	case errors.Is(cause, card.ErrMovedOn):
		t.settle(Pending, "it has just changed")
	case t.failsAlone(cause):
		t.resume(forFix)
		t.settle(Held, t.Error)
	case card.IsTransient(cause), errors.Is(cause, card.ErrLandingHeld):
		t.leads = true
		t.settle(Pending, t.Error)
	default:
		t.holdOrPark(ctx, cause)
	}
}

// failsAlone reports whether the forge answers about the pull request, and yet fails on it just as in the last pass. The
// card then gives up its place in line, unless the forge may still merge it onto a base that others have moved.
func (t *turn) failsAlone(cause error) bool {
	answers := t.seen.status.Number != 0
	return errors.Is(cause, forge.ErrUnavailable) && answers && !t.claim.Scheduled && t.before.Error == t.Error
}

// holdOrPark holds a card that met an error, and parks it once errors have lasted for land.timeout.
func (t *turn) holdOrPark(ctx context.Context, cause error) {
	t.resume(forFix)
	if t.timedOut(t.Queue.Config.Land.Timeout.Duration, time.Now()) {
		err := t.park(ctx, "it could not be landed: "+cause.Error())
		if err == nil {
			return
		}
		logging.Dropped(err, "park a card that cannot be landed", "card", t.Card)
	}
	t.settle(Held, t.Error)
}
