package card

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/logging"
)

// writer is a remembered answer of the forge.
type writer struct {
	can bool
	at  time.Time
}

// accessChecker is a forge on which people without write access can write text too.
type accessChecker interface {
	CanWrite(ctx context.Context, login string) (bool, error)
}

// Trusts reports whether a user's text may reach an agent that has a shell. An error means that it cannot be told.
func (q *Queue) Trusts(ctx context.Context, login string) (bool, error) {
	access, ok := q.Forge.(accessChecker)
	if !ok || slices.ContainsFunc(q.Config.Forge.Trusted, func(listed string) bool { return login != "" && strings.EqualFold(listed, login) }) {
		return true, nil
	}
	if known, ok := q.writers.Load(login); ok && now().Sub(known.(writer).at) < 10*time.Minute {
		return known.(writer).can, nil
	}
	can, err := access.CanWrite(ctx, login)
	if err == nil {
		q.writers.Store(login, writer{can, now()})
	}
	return can && err == nil, err
}

// isTrusted counts a user as untrusted when the forge cannot tell.
func (q *Queue) isTrusted(ctx context.Context, login string) bool {
	trusted, err := q.Trusts(ctx, login)
	logging.Dropped(err, "tell whether a user has write access", "login", login)
	return trusted
}

// whyUntrusted says why an author's cards must not reach an agent, or returns "".
func (q *Queue) whyUntrusted(ctx context.Context, author string) string {
	trusted, err := q.Trusts(ctx, author)
	switch {
	case err != nil:
		return fmt.Sprintf("cannot tell whether its author %s has write access (%v)", author, err)
	case !trusted:
		return fmt.Sprintf("its author %s has no write access", author)
	}
	return ""
}

// Trusted returns those of the comments that may reach an agent, without their hidden text.
func (q *Queue) Trusted(ctx context.Context, comments []forge.Comment) (kept []forge.Comment) {
	for _, comment := range comments {
		if strings.HasPrefix(comment.Body, displayMarker) {
			continue
		}
		if q.isTrusted(ctx, comment.Author) {
			comment.Body = Visible(comment.Body)
			kept = append(kept, comment)
		}
	}
	return kept
}

// Screen leaves of the entries' text what may reach an agent: none that is hidden, and none that is not trusted.
func (q *Queue) Screen(ctx context.Context, entries []Entry) {
	known := facts{survey: newSurvey()}
	for i := range entries {
		e := &entries[i]
		e.Links = e.Blockers()
		if _, asked := known.distrust(*e); !asked {
			known.Distrust[e.Author] = q.whyUntrusted(ctx, e.Author)
		}
		if why, _ := known.distrust(*e); why != "" {
			e.Title, e.Body = "(withheld: its author is not trusted)", ""
		}
		e.Title, e.Body = Name(e.Card), Visible(e.Body)
	}
}
