package landing

import (
	"context"
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/change"
)

// seniorAfter is the number of conflicts after which other cards on the same files wait for a card.
const seniorAfter = 2

// precedes reports whether senior must land before c, should they change the same file. It keeps that right for limit
// after each conflict, and not while it waits for a person.
func precedes(senior, c card.Claim, limit time.Duration, now time.Time) bool {
	if len(senior.Conflicts) < seniorAfter || senior.Card == c.Card || senior.State == card.Parked || senior.Head == "" {
		return false
	}
	if now.Sub(senior.Conflicts[len(senior.Conflicts)-1]) > limit {
		return false
	}
	return len(c.Conflicts) < seniorAfter || senior.Conflicts[seniorAfter-1].Before(c.Conflicts[seniorAfter-1])
}

// sightSenior finds a card that this one waits for. One that conflicts waits too: fixed now, it would conflict again.
func (t *turn) sightSenior(ctx context.Context) error {
	var own []string
	for _, other := range t.claims {
		if !precedes(other, t.claim, t.Queue.Config.Land.Timeout.Duration, time.Now()) || t.seen.isInBase || t.isOutOfLine(other) {
			continue
		}
		if own == nil {
			own = t.changedFiles(ctx, t.seen.tip)
		}
		if slices.ContainsFunc(t.changedFiles(ctx, other.Head), func(file string) bool { return slices.Contains(own, file) }) {
			t.seen.senior = other.Card
			return nil
		}
	}
	return ctx.Err()
}

// resumeAfterSenior takes the card up again in the pass in which the card that it waits for has landed.
func (t *turn) resumeAfterSenior() {
	if t.settled && t.isStill(forSenior) && t.seen.senior != 0 && indexOfClaim(t.claims, t.seen.senior) < 0 {
		t.settled = false
		t.lookedIn = 0
		t.Outcome = ""
		t.Wait = ""
	}
}

// isOutOfLine reports whether a card has just landed or stopped, or is handed off and waits for a person.
func (p *pass) isOutOfLine(c card.Claim) bool {
	t := p.turnByCard(c.Card)
	return t != nil && t.Outcome != Returned && (t.Final() || t.Outcome == Person && !t.isStill(forBase))
}

// changedFiles returns none for a head that cannot be read, which is then waited for by no card.
func (p *pass) changedFiles(ctx context.Context, head string) []string {
	fork, err := change.Fork(ctx, p.Queue.Repo, p.base.commit, head)
	if err != nil {
		return nil
	}
	files, _ := change.Names(ctx, p.Queue.Repo, fork, head)
	return files
}

func indexOfClaim(claims []card.Claim, number int) int {
	return slices.IndexFunc(claims, func(c card.Claim) bool { return c.Card == number })
}
