package card

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
)

// accountHolder is a forge whose token belongs to an account.
type accountHolder interface {
	Self(ctx context.Context) (forge.Account, error)
}

func (q *Queue) isAssignedAndQueued(card forge.Card) bool {
	return len(card.Assignees) > 0 && !card.Closed && card.HasLabel(q.Config.Cards.ReadyLabel)
}

// isForOthers reports whether a card has assignees, of whom none is known to be the token's account.
func (s *survey) isForOthers(card forge.Card) bool {
	return len(card.Assignees) > 0 && !slices.ContainsFunc(card.Assignees, func(login string) bool { return strings.EqualFold(login, s.Login) })
}

// learnLogin adds the token's account to a survey. A token may be allowed the issues but not its own account, so a
// lasting failure holds up only the cards that have assignees.
func (q *Queue) learnLogin(ctx context.Context, s *survey) error {
	login, err := q.login(ctx)
	if err != nil && (IsTransient(err) || ctx.Err() != nil) {
		return err
	}
	if err != nil {
		s.LoginFault = newFault(unreadable, "it has an assignee, and the token's own account cannot be read: %v", err)
	}
	s.Login = login
	return nil
}

func (q *Queue) login(ctx context.Context) (string, error) {
	holder, ok := q.Forge.(accountHolder)
	if !ok {
		return "", errors.New("this forge has no accounts")
	}
	self, err := holder.Self(ctx)
	if err == nil && self.Login == "" {
		err = errors.New("the forge gave no login")
	}
	return self.Login, err
}
