package card

import (
	"context"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/internal/feedback"
	"github.com/slotkit/slotkit/internal/text"
)

// People's remarks on a pull request go to a session, at no cost in attempts, and the session answers them.

// maxReviewRounds ends the exchange with a trusted program that comments on every push.
const maxReviewRounds = 20

// giveRemarks records that a session is given remarks on the commit head.
func (c *Claim) giveRemarks(remarks []feedback.Ref, head string) {
	c.Feedback.Give(remarks, head)
	for _, remark := range remarks {
		if remark.Request != 0 { // an older release goes by this
			c.seeReviews([]int64{remark.Request})
		}
	}
}

// returnForReview puts a handed-off card ahead of new ones. remarks are those that reason quotes.
func (c *Claim) returnForReview(reason string, remarks []feedback.Ref, head string, at time.Time) {
	c.Feedback.Rounds++
	if c.Feedback.Rounds > maxReviewRounds {
		c.returnAtNoCost(endReviewed, reason, fmt.Sprintf("stopped after %s of review", text.Count(maxReviewRounds, "round")), at)
		return
	}
	c.returnAtNoCost(endReviewed, reason, "", at)
	c.giveRemarks(remarks, head)
}

// ReturnForReview is Return at no cost in attempts, for remarks on the commit head.
func (q *Queue) ReturnForReview(ctx context.Context, seen Claim, reason string, remarks []feedback.Ref, head string) (Claim, error) {
	if err := q.StopLanding(ctx, seen); err != nil {
		return seen, err
	}
	return q.updateHandedOff(ctx, seen, "", "", func(c *Claim) { c.returnForReview(reason, remarks, head, now()) })
}

// RecordRemarks records that the holder was given remarks on the commit head.
func (q *Queue) RecordRemarks(ctx context.Context, l Lease, remarks []feedback.Ref, head string) (Claim, error) {
	return q.amend(ctx, l, "", infallible(func(c *Claim) { c.giveRemarks(remarks, head) }))
}

// RecordReply records that the holder has answered the remarks that it was given, and fixed those with these ids.
func (q *Queue) RecordReply(ctx context.Context, l Lease, fixed []string) (Claim, error) {
	return q.amend(ctx, l, "", infallible(func(c *Claim) { c.Feedback.Answer(fixed) }))
}
