package card

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// The archive is a shared folder with the last claim of each finished card. It keeps their history, and is why merged
// work is never claimed again while its issue stays open.
const archiveRef = "archive"

func mergedFile(card int) string { return fmt.Sprintf("%d.merged.json", card) }
func closedFile(card int) string { return fmt.Sprintf("%d.closed.json", card) }

// archive loads the archive's listing, and the claims of the cards that want accepts.
func (q *Queue) archive(ctx context.Context, want func(card int) bool) (*git.Folder, error) {
	return q.Shared.Load(ctx, archiveRef, func(file string) bool {
		number, _, _ := strings.Cut(file, ".")
		card, _ := strconv.Atoi(number)
		return want(card)
	})
}

func only(cards ...int) func(int) bool {
	return func(card int) bool { return slices.Contains(cards, card) }
}

// archived returns a card's archived claim. An older slotkit leaves two files for a card that was closed, reopened
// and merged, and they are joined.
func archived(archive *git.Folder, card int) (last Claim, found bool) {
	last.Card = card
	for _, file := range []string{mergedFile(card), closedFile(card)} {
		stored, ok := archive.Files[file]
		if !ok {
			continue
		}
		c := decodeClaim(card, file+" in slotkit's archive", string(stored), Done)
		switch {
		case errors.Is(c.err, state.ErrDamaged): // the archive's own history keeps the file
			logging.Dropped(c.err, "read an archived claim", "card", card)
			continue
		case c.err != nil:
			return c, true
		case found:
			last.inherit(c)
		default:
			last = c
		}
		found = true
	}
	last.merged = archive.Has(mergedFile(card))
	return last, found
}

// stageArchive returns the update that makes c the card's one file in the archive.
func stageArchive(ctx context.Context, archive *git.Folder, c Claim, message string) ([]git.Update, error) {
	stored, err := c.encode()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{closedFile(c.Card): stored}
	if c.merged {
		files = map[string][]byte{mergedFile(c.Card): stored, closedFile(c.Card): nil}
	}
	update, err := archive.Stage(ctx, message, files)
	return []git.Update{update}, err
}

// inheritArchived adds the card's archived history to c, and returns the archive that it came from.
func (q *Queue) inheritArchived(ctx context.Context, c *Claim) (*git.Folder, error) {
	archive, err := q.archive(ctx, only(c.Card))
	if err != nil {
		return nil, err
	}
	earlier, _ := archived(archive, c.Card)
	c.inherit(earlier)
	return archive, earlier.err
}

// retire moves a card's claim to the archive, in one step, and reports whether there was one. how is endMerged or
// endClosed, and merged is the pull request for the former.
func (q *Queue) retire(ctx context.Context, card int, how Ending, merged forge.Pull) (bool, error) {
	defer q.forget()
	var last Claim
	_, err := q.transact(ctx, card, func(c *Claim) ([]git.Update, error) {
		last = *c
		if c.commit == "" {
			return nil, nil
		}
		last.finish(how, now())
		last.keepNoteOf(merged)
		if len(last.History) > 0 { // landing may have met a flake
			last.highlight(q.eventsSince(last.History[len(last.History)-1].Started), Tenure{})
		}
		archive, err := q.inheritArchived(ctx, &last)
		if err != nil {
			return nil, err
		}
		last.merged = last.merged || archive.Has(mergedFile(card))
		*c = Claim{Card: card, commit: c.commit, events: last.events}
		return stageArchive(ctx, archive, last, fmt.Sprintf("Card %d %s", card, how))
	})
	if err != nil || last.State != Done {
		return false, err
	}
	q.display(ctx, last)
	return true, nil
}

// unarchive moves a card's history back to its live claim, and returns the update that removes it from the archive.
func (q *Queue) unarchive(ctx context.Context, c *Claim) ([]git.Update, error) {
	archive, err := q.inheritArchived(ctx, c)
	if err != nil || len(archive.Files) == 0 {
		return nil, err
	}
	update, err := archive.Stage(ctx, fmt.Sprintf("Card %d reopened", c.Card), map[string][]byte{mergedFile(c.Card): nil, closedFile(c.Card): nil})
	return []git.Update{update}, err
}
