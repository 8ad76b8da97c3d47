package card

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

// landing is the card number under which the landing lease is claimed.
const landing = 0

// errUnchanged is returned by an edit that finds nothing to write.
var errUnchanged = errors.New("nothing to change")

func ignoreUnchanged(err error) error {
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}

func claimName(card int) string {
	if card == landing {
		return "claims/land"
	}
	return "claims/" + strconv.Itoa(card)
}

func (q *Queue) readClaims(ctx context.Context, name string) (map[int]Claim, error) {
	refs, err := q.Shared.List(ctx, name)
	claims := make(map[int]Claim, len(refs))
	for _, ref := range refs {
		card, _ := strconv.Atoi(strings.TrimPrefix(ref.Name, "claims/"))
		if ref.Name == claimName(card) {
			c := decodeClaim(card, q.Shared.Name(ref.Name), ref.Message, free, Working, HandedOff, Parked)
			c.commit = ref.Commit
			q.recognise(ctx, &c)
			claims[card] = c
		}
	}
	return claims, err
}

// Claims returns the claims as last fetched, the longest in their state first. It uses no network.
func (q *Queue) Claims(ctx context.Context) ([]Claim, error) {
	byCard, err := q.readClaims(ctx, "claims")
	var claims []Claim
	for card, c := range byCard {
		if card != landing {
			claims = append(claims, c)
		}
	}
	slices.SortFunc(claims, func(a, b Claim) int {
		if order := a.Since.Compare(b.Since); order != 0 {
			return order
		}
		return a.Card - b.Card
	})
	return claims, err
}

// ClaimOf returns a card's claim as last fetched, which is blank when there is none. It uses no network.
func (q *Queue) ClaimOf(ctx context.Context, card int) (Claim, error) {
	claims, err := q.readClaims(ctx, claimName(card))
	c := claims[card]
	c.Card = card
	return c, errors.Join(err, c.err)
}

// stage commits a claim and returns the update that publishes it.
func (q *Queue) stage(ctx context.Context, c *Claim) (git.Update, error) {
	update := git.Update{Ref: q.Shared.Name(claimName(c.Card)), Old: c.commit}
	if c.blank() {
		c.commit = ""
		return update, nil
	}
	c.Version, c.Nonce = claimVersion, rand.Text()
	message, err := c.encode()
	if err != nil {
		return update, err
	}
	empty, err := q.Shared.Durable().Run(ctx, "mktree")
	if err != nil {
		return update, err
	}
	c.commit, err = q.Shared.Durable().Internal().Commit(ctx, empty, string(message))
	update.New = c.commit
	return update, err
}

// change applies a transition to a card's claim. edit runs again whenever another writer was first, so it must check
// what it relies on.
func (q *Queue) change(ctx context.Context, card int, edit func(*Claim) error) (Claim, error) {
	return q.transact(ctx, card, func(c *Claim) ([]git.Update, error) { return nil, edit(c) })
}

// transact writes a claim and the refs that edit returns, all or none. It then appends the transitions' events to the
// journal, and shows a new state on the forge.
func (q *Queue) transact(ctx context.Context, card int, edit func(*Claim) ([]git.Update, error)) (c Claim, err error) {
	var before Claim
	fetched := q.Shared.Remote == ""
	err = git.Retry(ctx, func() error {
		if c, err = q.ClaimOf(ctx, card); err != nil {
			return err
		}
		before = c
		updates, err := edit(&c)
		nothingToWrite := c.commit == "" && len(updates) == 0 && c.blank()
		if err == nil && !nothingToWrite {
			return q.swap(ctx, &c, updates...)
		}
		if fetched {
			return err
		}
		// Without a swap, only a fetch proves that what was read is current.
		fetched = true
		if err := q.Shared.Sync(ctx); err != nil {
			return err
		}
		return git.ErrStale
	})
	if err != nil {
		return c, err
	}
	q.emit(&c)
	retired := c.Version == 0
	parkedAnew := c.State == Parked && !c.Since.Equal(before.Since)
	if (c.State != before.State || parkedAnew) && card != landing && !retired {
		q.display(ctx, c)
	}
	return c, nil
}

func (q *Queue) swap(ctx context.Context, c *Claim, with ...git.Update) error {
	update, err := q.stage(ctx, c)
	if err != nil {
		return err
	}
	if update.Old != update.New {
		with = append([]git.Update{update}, with...)
	}
	defer q.signalChange()
	return q.Shared.Swap(ctx, with...)
}
