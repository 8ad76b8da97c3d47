package hook

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/lifecycle"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/work"
)

const briefFile = "brief.md"

// started gives the brief again to a conversation that was resumed, or that has lost its context.
func (h *Hook) started(ctx context.Context) driver.Reply {
	effects := h.Try(lifecycle.Started{Conversation: h.Event.Conversation, Origin: h.Event.Origin})
	brief, ok := lifecycle.Find[lifecycle.Brief](effects)
	if !ok {
		return driver.Reply{}
	}
	lead := ""
	if brief.Reminder {
		lead = fmt.Sprintf("You are working on this card by the steps in %s.\n\n", h.Driver.Files(h.Slot.Path()).Skill)
	}
	return driver.Reply{Verb: driver.Inform, Text: h.briefing(ctx, lead)}
}

// briefing is the brief with the card's notes as they are now. It uses no network.
func (h *Hook) briefing(ctx context.Context, lead string) string {
	brief, err := os.ReadFile(work.Handouts(h.Slot, briefFile))
	if err != nil {
		logging.Dropped(err, "read the brief", "slot", h.Slot.N, "card", h.Card)
		brief = fmt.Appendf(nil, "# Card #%d: %s\n\nIts branch is `%s`. `%s card show %[1]d` has the rest.\n", h.Card, h.Title, h.Branch, invoked.Name())
	}
	notes, err := h.notes(ctx)
	logging.Dropped(err, "add the card's notes to its brief", "slot", h.Slot.N, "card", h.Card)
	whole := lead + string(brief) + card.Ledger(notes) + h.toldNews()
	limit := h.Driver.Profile().MaxContext
	if len(whole) <= limit {
		return whole
	}
	path := work.Handouts(h.Slot, "briefing.md")
	if err := state.WriteFile(path, []byte(whole), 0o600); err != nil {
		logging.Dropped(err, "write a long brief to a file", "slot", h.Slot.N, "card", h.Card)
		return whole
	}
	head, _, _ := strings.Cut(whole, "\n## ")
	return fmt.Sprintf("%s\nThe rest of the brief is long. Read all of %s before you do anything else.", text.Fit(head, limit/2), path)
}

// toldNews repeats what has changed on the card, since a model that gets the brief again may have lost that too.
func (h *Hook) toldNews() (section string) {
	if h.NewsTold > 0 {
		section = "\n## Changes since the card was claimed\n\nThey count over all that is above.\n"
	}
	for _, bulletin := range h.News[:h.NewsTold] {
		section += "\n" + bulletin.Text + "\n"
	}
	return section
}

func (h *Hook) notes(ctx context.Context) ([]card.Note, error) {
	q, err := h.Queue(ctx)
	if err != nil {
		return nil, err
	}
	c, err := q.ClaimOf(ctx, h.Card)
	return c.Notes, err
}
