package work

import (
	"context"
	"fmt"
	"slices"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/news"
	"github.com/slotkit/slotkit/internal/state"
)

// maxNews is the most bytes of news that go to the model as they are. A client cuts long output short.
const maxNews = 4000

// PassOnNews gives the session, with its next tool result, what people have written on its card since it last heard.
func (s *Session) PassOnNews(ctx context.Context, q *card.Queue, c card.Claim) error {
	bulletin, err := q.News(ctx, c, s.newsMarks(len(s.News)))
	if err != nil || bulletin.Text == "" {
		return err
	}
	_, err = s.Apply(lifecycle.CardChanged{Lease: c.Lease, Bulletin: s.shortened(bulletin)})
	return err
}

// RecordReadNews writes to the claim which news the model has read, so that its hand-off is not refused for them.
func (s *Session) RecordReadNews(ctx context.Context, q *card.Queue) error {
	if s.NewsRead == 0 || !s.Holds() {
		return nil
	}
	c, err := q.ClaimOf(ctx, s.Card)
	read := s.newsMarks(s.NewsRead)
	if err != nil || len(c.Given) == 0 || slices.Equal(c.Given.With(read...), c.Given) {
		return err
	}
	_, err = q.RecordGiven(ctx, s.Proof(), read)
	return err
}

// ShowNews records the news in a refusal as told, and makes them fit a command's output.
func (s *Session) ShowNews(refusal *news.Refusal) {
	refusal.Bulletin = s.shortened(refusal.Bulletin)
	s.Try(lifecycle.NewsShown{Bulletin: refusal.Bulletin})
}

func (s *Session) newsMarks(count int) (marks news.Marks) {
	for _, bulletin := range s.News[:count] {
		marks = marks.With(bulletin.Marks...)
	}
	return marks
}

// shortened puts a long text in a file, and names that in its place.
func (s *Session) shortened(b news.Bulletin) news.Bulletin {
	if len(b.Text) <= maxNews {
		return b
	}
	path := Handouts(s.Slot, fmt.Sprintf("news-%d.md", len(s.News)+1))
	if err := state.WriteFile(path, []byte(b.Text), 0o600); err != nil {
		logging.Dropped(err, "write long news to a file", "slot", s.Slot.N, "card", s.Card)
		return b
	}
	b.Text = fmt.Sprintf("What is new is long. Read all of %s now.", path)
	return b
}
