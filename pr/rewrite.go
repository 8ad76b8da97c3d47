package pr

import (
	"context"
	"fmt"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
)

// pullEditor is a forge on which a pull request's title and body can be replaced.
type pullEditor interface {
	bodyEditor
	SetPullTitle(ctx context.Context, number int, title string) error
}

// rewrite gives an open pull request the title and the body of a draft.
func rewrite(ctx context.Context, q *card.Queue, pull, draft forge.Pull) (forge.Pull, error) {
	editor, ok := q.Forge.(pullEditor)
	if !ok {
		return pull, fmt.Errorf("the %s forge cannot edit a pull request: leave out --rewrite", q.Forge.Info().Kind)
	}
	if draft.Title != pull.Title {
		if err := editor.SetPullTitle(ctx, pull.Number, draft.Title); err != nil {
			return pull, err
		}
	}
	pull.Title = draft.Title
	pull.Body = draft.Body
	return pull, editor.SetPullBody(ctx, pull.Number, pull.Body)
}
