package doctor

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
)

// cards names the cards with the ready label that slots will pass over or park.
func (e exam) cards(ctx context.Context) {
	q, err := card.Open(ctx, e.Workspace)
	if err != nil || !q.Forge.Info().Remote { // the forge's check has reported an error
		return
	}
	entries, err := q.List(ctx, forge.Query{Label: e.Config.Cards.ReadyLabel})
	logging.Dropped(err, "list the cards") // as have the checks of the forge and the remote
	for _, entry := range entries {
		switch {
		case entry.Undecided() != nil:
			e.warn("cards", entry.Undecided().Error(), "let the token read who has write access, or list the user in forge.trusted")
		case entry.IsFaulty():
			e.warn("cards", fmt.Sprintf("card #%d is blocked: %s", entry.Number, entry.Why), "repair that on the forge, or close the card")
		case entry.State == card.Ready:
			e.cardsPull(ctx, q, entry)
		}
	}
}

func (e exam) cardsPull(ctx context.Context, q *card.Queue, entry card.Entry) {
	switch why, status, err := q.ReadEnding(ctx, entry.Card, entry.Claim); {
	case err != nil:
		e.warn("cards", fmt.Sprintf("card #%d: %v", entry.Number, err), "repair that on the forge, or delete the pull request")
	case status.State == forge.PullClosed:
		e.warn("cards", fmt.Sprintf("card #%d will be parked: %s", entry.Number, why), fmt.Sprintf("`%s card ready %d` has it land through a new one",
			invoked.Name(), entry.Number))
	}
}
