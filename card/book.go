package card

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
)

// Book raises the usage of a lease's tenure and sets its session, whatever has become of the card since, and shares its
// highlights. It writes nothing when the claim has all that already.
func (q *Queue) Book(ctx context.Context, l Lease) error {
	_, err := q.transact(ctx, l.Card, func(c *Claim) ([]git.Update, error) {
		if q.hasTenure(c, l) {
			if !q.bookSession(c, l) {
				return nil, errUnchanged
			}
			return nil, nil
		}
		return q.bookInArchive(ctx, l, c.commit)
	})
	return ignoreUnchanged(err)
}

// bookSession books a lease whose tenure the claim has, with its highlights, and reports whether that changed anything.
func (q *Queue) bookSession(c *Claim, l Lease) bool {
	booked := c.book(l)
	return c.highlight(q.eventsSince(c.tenureOf(l.Token).Started), *c.tenureOf(l.Token)) || booked
}

// bookInArchive stages the booking for a tenure that the live claim, at commit, lacks.
func (q *Queue) bookInArchive(ctx context.Context, l Lease, commit string) ([]git.Update, error) {
	archive, err := q.archive(ctx, only(l.Card))
	if err != nil {
		return nil, err
	}
	last, _ := archived(archive, l.Card)
	if last.err != nil {
		return nil, last.err
	}
	if q.hasTenure(&last, l) && q.bookSession(&last, l) {
		return stageArchive(ctx, archive, last, fmt.Sprintf("Card %d's cost", l.Card))
	}
	// `card ready` may have moved the history out of the archive between the two reads.
	live, err := q.ClaimOf(ctx, l.Card)
	switch {
	case err != nil:
		return nil, err
	case live.commit != commit:
		return nil, git.ErrStale
	}
	return nil, errUnchanged
}

// hasTenure reports whether a claim has the lease's tenure. It restores leases that an older slotkit dropped.
func (q *Queue) hasTenure(c *Claim, l Lease) bool {
	if len(c.History) > 0 && c.tenureOf(l.Token) == nil {
		events, err := q.journalOf(l.Card)
		logging.Dropped(err, "read the journal", "card", l.Card)
		c.restoreLeases(events)
	}
	return c.tenureOf(l.Token) != nil
}
