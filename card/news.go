package card

import (
	"context"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/news"
)

// What people write on a card in progress must reach its holder before the hand-off.

func textItem(card forge.Card) news.Item { return news.Edit(Name(card), Visible(card.Body)) }

// additions are the comments and people's notes. They count only for a slot: a person who holds a card writes them too.
func (c Claim) additions(comments []forge.Comment) (items []news.Item) {
	if c.Owner.Slot == 0 {
		return nil
	}
	for _, comment := range comments {
		items = append(items, news.Addition("Comment by "+visibleRunes(comment.Author), comment.Body, comment.Created.UTC().String()))
	}
	for _, note := range c.Notes {
		if strings.HasPrefix(note.By, personPrefix) {
			items = append(items, news.Addition("Note by "+visibleRunes(note.By), visibleRunes(note.Text), note.At.UTC().String()))
		}
	}
	return items
}

// briefMarks are the marks of all that a brief of this card holds.
func (c Claim) briefMarks(card forge.Card, comments []forge.Comment) news.Marks {
	return news.Since(nil, append(c.additions(comments), textItem(card))).Marks
}

// News returns what trusted people have written on a card that neither its claim nor told has a mark of.
func (q *Queue) News(ctx context.Context, c Claim, told news.Marks) (news.Bulletin, error) {
	if len(c.Given) == 0 { // an older release has written the claim, so nothing is known to be new
		return news.Bulletin{}, nil
	}
	card, err := q.readIssue(ctx, c.Card)
	if err != nil {
		return news.Bulletin{}, err
	}
	given := c.Given.With(told...)
	var items []news.Item
	if edit := textItem(card); !slices.Contains(given, edit.Mark) {
		trusted, err := (&vetting{q: q}).trustsCard(ctx, Entry{Card: card, Claim: c})
		if err != nil {
			return news.Bulletin{}, err
		}
		if trusted {
			items = append(items, edit)
		}
	}
	comments, err := q.holdersComments(ctx, c)
	if err != nil {
		return news.Bulletin{}, err
	}
	return news.Since(given, append(items, c.additions(comments)...)), nil
}

func (q *Queue) holdersComments(ctx context.Context, c Claim) ([]forge.Comment, error) {
	if c.Owner.Slot == 0 {
		return nil, nil
	}
	return q.trustedComments(ctx, c.Card)
}

// RecordGiven records that the holder has been given the items with these marks.
func (q *Queue) RecordGiven(ctx context.Context, l Lease, marks news.Marks) (Claim, error) {
	return q.amend(ctx, l, "", infallible(func(c *Claim) { c.Given = c.Given.With(marks...) }))
}
