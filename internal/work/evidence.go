package work

import (
	"context"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/review"
)

// RecordReviews writes to the claim the reviews that their hooks could not write.
func (s *Session) RecordReviews(ctx context.Context, q *card.Queue) error {
	rounds := s.unwrittenReviews()
	if len(rounds) == 0 || !s.Holds() {
		return nil
	}
	for _, round := range rounds {
		if _, err := q.RecordRound(ctx, s.Proof(), round); err != nil {
			return err
		}
	}
	_, err := s.Apply(lifecycle.ReviewsRecorded{Rounds: rounds})
	return err
}

func (s *Session) unwrittenReviews() review.Rounds {
	if s.Passed == "" {
		return s.Unwritten
	}
	return append(review.Rounds{{Diff: s.Passed, Verdict: review.Pass}}, s.Unwritten...)
}

// RecordEvidence writes to the claim what the session's hooks could not.
func (s *Session) RecordEvidence(ctx context.Context, q *card.Queue) error {
	logging.Dropped(s.RecordPlan(ctx, q), "record an approved plan", "card", s.Card) // where it matters, it is reported as missing
	return s.RecordReviews(ctx, q)
}

// HasUnrecorded reports whether the session has an approved plan or a review that the claim lacks.
func (s *Session) HasUnrecorded() bool {
	return s.Holds() && (s.Plan != "" || len(s.unwrittenReviews()) > 0)
}
