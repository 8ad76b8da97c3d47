package card

import (
	"context"

	"github.com/slotkit/slotkit/forge"
)

// Quotable returns a card with only the text that may reach an agent. An outsider's card has none unless it is as a
// maintainer pinned it.
func (q *Queue) Quotable(ctx context.Context, e Entry) forge.Card {
	c := e.Card
	if !q.isTrusted(ctx, c.Author) && e.Claim.Pin != pinOf(c) {
		c.Title, c.Body = "Untitled", ""
	}
	c.Title, c.Body = Name(c), Visible(c.Body)
	return c
}
