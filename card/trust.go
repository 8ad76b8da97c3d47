package card

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/forge"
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

// Trusts reports whether a user's text may reach an agent that has a shell. An error means that it cannot be told: it
// is transient, or the token's, or else ErrTrustUnknown.
func (q *Queue) Trusts(ctx context.Context, login string) (bool, error) {
	access, ok := q.Forge.(accessChecker)
	if !ok || slices.ContainsFunc(q.Config.Forge.Trusted, func(listed string) bool { return login != "" && strings.EqualFold(listed, login) }) {
		return true, nil
	}
	if known, ok := q.writers.Load(login); ok && now().Sub(known.(writer).at) < 10*time.Minute {
		return known.(writer).can, nil
	}
	can, err := access.CanWrite(ctx, login)
	if err != nil {
		return false, trustError(login, err)
	}
	q.writers.Store(login, writer{can, now()})
	return can, nil
}

func trustError(login string, cause error) error {
	err := fmt.Errorf("cannot tell whether %s has write access: %w", login, cause)
	switch {
	case affectsEveryCard(err):
		return err
	case IsTransient(err):
		return newFault(trustUnavailable, "%v", err)
	}
	return newFault(trustUnknown, "%v", err)
}

// whyUntrusted says why an author's cards must not reach an agent, or returns "".
func (q *Queue) whyUntrusted(ctx context.Context, author string) (string, error) {
	if trusted, err := q.Trusts(ctx, author); trusted || err != nil {
		return "", err
	}
	return fmt.Sprintf("its author %s has no write access", author), nil
}

// TrustedComments returns those of the comments that may reach an agent, without their hidden text. After an error,
// those that could not be vetted are missing.
func (q *Queue) TrustedComments(ctx context.Context, comments []forge.Comment) (kept []forge.Comment, err error) {
	vetting := vetting{q: q}
	for _, comment := range comments {
		if IsOwnComment(comment) {
			continue
		}
		trusted, failure := vetting.trusts(ctx, comment.Author)
		err = cmp.Or(err, failure)
		if trusted {
			comment.Body = Visible(comment.Body)
			kept = append(kept, comment)
		}
	}
	return kept, err
}

// ScreenEntries leaves of the entries' text what may reach an agent: none that is hidden, and none that is not known to
// be trusted. That also holds after an error.
func (q *Queue) ScreenEntries(ctx context.Context, entries []Entry) (err error) {
	vetting := vetting{q: q}
	for i := range entries {
		e := &entries[i]
		e.Links = e.Blockers()
		trusted, failure := vetting.trustsCard(ctx, *e)
		err = cmp.Or(err, failure)
		switch {
		case failure != nil:
			e.Title, e.Body = "(withheld: cannot tell whether its author is trusted)", ""
		case !trusted:
			e.Title, e.Body = "(withheld: its author is not trusted)", ""
		}
		e.Title, e.Body = Name(e.Card), Visible(e.Body)
	}
	return err
}

// Quote returns a card with only the text that may reach an agent. An outsider's card has none unless it is as a
// maintainer pinned it, and nor has any card after an error.
func (q *Queue) Quote(ctx context.Context, e Entry) (forge.Card, error) {
	c := e.Card
	trusted, err := (&vetting{q: q}).trustsCard(ctx, e)
	if !trusted {
		c.Title, c.Body = "Untitled", ""
	}
	c.Title, c.Body = Name(c), Visible(c.Body)
	return c, err
}

// vetting is one pass over many texts. It does not repeat a look-up that has failed, since each failure takes retries.
type vetting struct {
	q      *Queue
	failed map[string]error // by login
}

func (v *vetting) trusts(ctx context.Context, login string) (bool, error) {
	if err := v.failed[login]; err != nil {
		return false, err
	}
	trusted, err := v.q.Trusts(ctx, login)
	set(&v.failed, login, err)
	return trusted, err
}

func (v *vetting) trustsCard(ctx context.Context, e Entry) (bool, error) {
	if e.Claim.Pin == pinOf(e.Card) {
		return true, nil
	}
	return v.trusts(ctx, e.Author)
}
