package work

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

// RecordPlan turns a plan that a person approved in this session into the approval of the card's spec, once the spec
// has that plan's rules. A session may be unable to edit files while it plans, so the spec may catch up afterwards.
func (s *Session) RecordPlan(ctx context.Context, q *card.Queue) error {
	if s.Plan == "" || !s.Holds() {
		return nil
	}
	found, err := spec.Find(ctx, q.Repo, "", s.Card)
	if err == nil {
		err = found.Matches(s.Plan)
	}
	if err != nil {
		return fmt.Errorf("the approved plan does not yet count for the spec: %w", err)
	}
	if err := plan.Approve(ctx, q, found, "a person, through "+q.Slot(s.Slot.N).String(), s.Proof().Check); err != nil {
		return err
	}
	_, err = s.Apply(lifecycle.PlanRecorded{})
	return err
}

// CommitSpec puts the card's spec on its branch, where a session on any machine finds it, and commits nothing else.
func (s *Session) CommitSpec(ctx context.Context) error {
	repo := (&git.Repo{Root: s.Worktree}).Internal()
	found, err := spec.Find(ctx, repo, "", s.Card)
	if err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "add", "--", found.Path); err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "diff", "--cached", "--quiet", "--", found.Path); !git.ExitedWith(err, 1) {
		return err
	}
	_, err = repo.Run(ctx, "commit", "--no-gpg-sign", "-m", fmt.Sprintf("Plan card %d", s.Card), "--", found.Path)
	return err
}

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
