package card

import (
	"context"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/forge"
)

// commentLister is a forge whose cards have comments.
type commentLister interface {
	Comments(ctx context.Context, number int) ([]forge.Comment, error)
}

func (q *Queue) trustedComments(ctx context.Context, number int) ([]forge.Comment, error) {
	lister, ok := q.Forge.(commentLister)
	if !ok {
		return nil, nil
	}
	comments, err := lister.Comments(ctx, number)
	return q.Trusted(ctx, comments), err
}

// Request is what people have asked for, for an agent that checks a session's work: the card, its trusted comments and
// the operator's answers.
func (q *Queue) Request(ctx context.Context, e Entry) (string, error) {
	comments, err := q.trustedComments(ctx, e.Number)
	if err != nil {
		return "", err
	}
	c := q.Quotable(ctx, e)
	parts := []string{fmt.Sprintf("# Card #%d: %s\n\n%s", e.Number, c.Title, c.Body)}
	for _, comment := range comments {
		parts = append(parts, fmt.Sprintf("## Comment by %s\n\n%s", comment.Author, comment.Body))
	}
	for _, answer := range e.Claim.Answers {
		if answer.Ask != "" {
			parts = append(parts, fmt.Sprintf("## An answer from the operator\n\nAsked: %s\n\nAnswer: %s", answer.Asked, answer.Text))
		}
	}
	return visibleRunes(strings.TrimSpace(strings.Join(parts, "\n\n"))), nil
}
