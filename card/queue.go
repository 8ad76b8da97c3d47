package card

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// Queue is a repository's cards, as seen from one clone.
type Queue struct {
	*workspace.Workspace
	Forge  forge.Forge
	Shared *git.Shared
	Me     Owner // a person in this clone; see Slot

	// Only narrows the cards that ClaimNext and Look take to those that have all these labels.
	Only []string
	// Agent is the kind of agent that ClaimNext claims for, which the card's history names.
	Agent string

	identity cloneIdentity
	writers  sync.Map // login to writer
}

// Open connects to the workspace's forge. It uses no network.
func Open(ctx context.Context, ws *workspace.Workspace) (*Queue, error) {
	q, err := OpenClaims(ctx, ws)
	if err == nil {
		q.Forge, err = connect.Open(ctx, ws)
	}
	return q, err
}

// OpenClaims opens the claims alone, and so needs no token. Only Claims and ClaimOf work.
func OpenClaims(ctx context.Context, ws *workspace.Workspace) (*Queue, error) {
	shared, err := ws.Shared(ctx)
	if err != nil {
		return nil, err
	}
	me, err := identify(ws.State)
	return &Queue{Workspace: ws, Shared: shared, Me: Owner{Clone: me.Clone, Host: me.Site.Host}, identity: me}, err
}

// Slot is the owner that stands for one of this clone's slots.
func (q *Queue) Slot(n int) Owner { return Owner{q.Me.Clone, q.Me.Host, n} }

func hash(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// now has no monotonic reading, which stands still while a laptop sleeps.
func now() time.Time { return time.Now().UTC() }

// read returns a card from the forge, with an error that tells a person what to do when it does not exist.
func (q *Queue) read(ctx context.Context, number int) (forge.Card, error) {
	card, err := q.Forge.Card(ctx, number)
	if errors.Is(err, forge.ErrNotFound) {
		err = fmt.Errorf("card #%d was %w: `%s card list --all` shows the cards", number, forge.ErrNotFound, invoked.Name())
	}
	return card, err
}

func branchOf(card forge.Card) string {
	return fmt.Sprintf("%s%d-%s", git.CardBranches, card.Number, text.Slug(card.Title))
}

// OfBranch returns the card that a branch is named after, or 0.
func OfBranch(branch string) int {
	rest, ok := strings.CutPrefix(branch, git.CardBranches)
	number, _, _ := strings.Cut(rest, "-")
	if card, err := strconv.Atoi(number); ok && err == nil {
		return card
	}
	return 0
}

// ParseNumber reads a card's number as people give it: 12, #12, or the URL.
func (q *Queue) ParseNumber(arg string) (int, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(arg), "#")
	if repo, rest, ok := strings.Cut(digits, "/issues/"); ok {
		if home := q.Forge.Info().URL; home != "" && !strings.EqualFold(repo, home) {
			return 0, exit.Usagef("%s is not an issue of %s: give one of this repository's cards", arg, home)
		}
		digits = rest[:strings.IndexAny(rest+"/", "/?#")]
	}
	number, err := strconv.Atoi(digits)
	if err != nil || number < 1 {
		return 0, exit.Usagef("%q is not a card: give its number, like 12 or '#12', or its URL", arg)
	}
	return number, nil
}
