package card

import (
	"context"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/logging"
)

// Passing reports whether err is worth a retry.
//
// Deprecated: Use [IsTransient].
func Passing(err error) bool { return IsTransient(err) }

// Change edits a card's claim.
//
// Deprecated: Use the method that names the change, such as [Queue.Revoke]. This one records no event.
func (q *Queue) Change(ctx context.Context, card int, edit func(*Claim) error) (Claim, error) {
	return q.change(ctx, card, edit)
}

// Amend edits the claim that a lease holds.
//
// Deprecated: Use the method that names the change, such as [Queue.Renew] or [Queue.RecordPull].
func (q *Queue) Amend(ctx context.Context, l Lease, edit func(*Claim) error) (Claim, error) {
	return q.amend(ctx, l, "", edit)
}

// Annotate edits the claim of a card that is not done.
//
// Deprecated: Use the method that names the change, such as [Queue.AddNote] or [Queue.RecordApproval].
func (q *Queue) Annotate(ctx context.Context, number int, edit func(*Claim) error) (Claim, error) {
	return q.changeOpen(ctx, number, edit)
}

// Landing edits the claim of a card that is still handed off as it was seen.
//
// Deprecated: Use [Queue.UpdateBranch] or [Queue.SetScheduled].
func (q *Queue) Landing(ctx context.Context, seen Claim, from, head string, edit func(*Claim)) (Claim, error) {
	return q.updateHandedOff(ctx, seen, from, head, edit)
}

// Stopped archives or parks a card whose work was ended from outside.
//
// Deprecated: Use [Queue.FinishIfClosed].
func (q *Queue) Stopped(ctx context.Context, c Claim) (why string, status forge.Status, err error) {
	return q.FinishIfClosed(ctx, c)
}

// See records that a session is given these requests for changes.
//
// Deprecated: Use [Queue.RecordRemarks].
func (c *Claim) See(reviews []int64) { c.seeReviews(reviews) }

// Trusted returns those of the comments that may reach an agent.
//
// Deprecated: Use [Queue.TrustedComments]. This one hides a failed look-up.
func (q *Queue) Trusted(ctx context.Context, comments []forge.Comment) (kept []forge.Comment) {
	kept, err := q.TrustedComments(ctx, comments)
	logging.Dropped(err, "vet comments")
	return kept
}

// Screen leaves of the entries' text what may reach an agent.
//
// Deprecated: Use [Queue.ScreenEntries]. This one hides a failed look-up.
func (q *Queue) Screen(ctx context.Context, entries []Entry) {
	logging.Dropped(q.ScreenEntries(ctx, entries), "vet cards")
}

// Quotable returns a card with only the text that may reach an agent.
//
// Deprecated: Use [Queue.Quote]. This one hides a failed look-up.
func (q *Queue) Quotable(ctx context.Context, e Entry) forge.Card {
	card, err := q.Quote(ctx, e)
	logging.Dropped(err, "vet a card", "card", e.Number)
	return card
}
