package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/basehealth"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/kept"
)

const (
	// searchedFor is how long after its landing a card is searched for on a base that was rewritten.
	searchedFor = 30 * 24 * time.Hour
	// searchedCommits of the base are read for a card that has survived under another id.
	searchedCommits = 10000
)

// findDropped raises the ask for landed cards that a force-push took off the base, and ends it if they are back. It asks
// the forge only in a clone's first pass, after a force-push, and while the ask stands.
func (p *pass) findDropped(ctx context.Context) error {
	q := p.Queue
	if p.memory.Base == p.base.commit && (!p.thorough || p.base.health.Dropped == nil) {
		return nil
	}
	advanced, err := q.Repo.Contains(ctx, p.base.commit, p.memory.Base)
	if err == nil && (!advanced || p.base.health.Dropped != nil) {
		err = p.searchBase(ctx)
	}
	if err == nil {
		p.memory.Base = p.base.commit
	}
	return err
}

func (p *pass) searchBase(ctx context.Context) error {
	q := p.Queue
	landed, err := q.Landed(ctx, p.base.name, time.Now().Add(-searchedFor))
	if err != nil || len(landed) == 0 && p.base.health.Dropped == nil {
		return err
	}
	tip, err := q.FetchBase(ctx) // after the list, which may have a merge that the last fetch lacks
	if err != nil {
		return err
	}
	log, err := q.Repo.Run(ctx, "log", "--no-show-signature", "--format=%H %s", fmt.Sprint("--max-count=", searchedCommits), tip, "--")
	if err != nil {
		return err
	}
	var dropped []basehealth.DroppedCard
	for _, pull := range landed {
		if pull.MergeCommit == "" || slices.Contains(p.base.health.Settled, pull.MergeCommit) || isLogged(pull, log+"\n") {
			continue
		}
		lost, isLost, err := p.lostWork(ctx, pull, tip)
		if err != nil {
			return err
		}
		if isLost {
			dropped = append(dropped, lost)
		}
	}
	return p.recordDropped(ctx, dropped)
}

// isLogged reports whether a log of ids and subjects has the pull request, if only as a rewritten commit.
func isLogged(pull forge.Pull, log string) bool {
	return strings.Contains(log, pull.MergeCommit) || strings.Contains(log, fmt.Sprintf(" (#%d)\n", pull.Number))
}

// lostWork tells whether the base lacks a pull request's change, and if so keeps its commit in this clone. It is not
// pushed anywhere, since the force-push may have removed a secret that it holds.
func (p *pass) lostWork(ctx context.Context, pull forge.Pull, base string) (lost basehealth.DroppedCard, isLost bool, err error) {
	q := p.Queue
	lost = basehealth.DroppedCard{Card: card.OfBranch(pull.Branch), PR: pull.Number, Commit: pull.MergeCommit}
	if inBase, err := q.Repo.Contains(ctx, base, lost.Commit); inBase || err != nil {
		return lost, false, err
	}
	if lost.Parent, err = parentOfDropped(ctx, q, pull); err != nil || lost.Parent == "" {
		return lost, !q.Repo.Shallow() || p.base.health.IsDropped(lost), err // a shallow clone lacks old commits that the base still has
	}
	tree, err := replay(ctx, q.Repo, lost, base)
	if err != nil {
		return lost, false, err
	}
	if baseTree, err := q.Repo.Resolve(ctx, base+"^{tree}"); err != nil || tree == baseTree {
		return lost, false, err
	}
	lost.Host = q.Me.Host
	_, err = q.Repo.Internal().Run(ctx, "update-ref", kept.Ref(lost.Card, lost.Commit), lost.Commit)
	return lost, true, err
}

// parentOfDropped is BaseBefore for a card that a force-push has dropped. The forge may have purged the pull request's
// commits along with a secret. The merge then counts as one commit, which never takes in anyone else's.
func parentOfDropped(ctx context.Context, q *card.Queue, pull forge.Pull) (string, error) {
	e, err := q.Get(ctx, card.OfBranch(pull.Branch))
	if err != nil {
		return "", err
	}
	parent, err := BaseBefore(ctx, q, pull, e.Claim)
	if errors.Is(err, errPullUnfetched) {
		return q.Repo.Resolve(ctx, pull.MergeCommit+"~1^{commit}")
	}
	return parent, err
}

// replay returns the tree of base with a dropped card's own change, or "" if they conflict.
func replay(ctx context.Context, repo *git.Repo, lost basehealth.DroppedCard, base string) (string, error) {
	without, err := repo.Without(ctx, base, lost.Parent)
	if err != nil {
		return "", err
	}
	tree, _, err := repo.Merge(ctx, without, lost.Commit)
	return tree, err
}

func (p *pass) recordDropped(ctx context.Context, dropped []basehealth.DroppedCard) error {
	var added []basehealth.DroppedCard
	health, err := p.Queue.UpdateBaseHealth(ctx, "Note the cards that "+p.base.name+" has lost", func(r *basehealth.Record) {
		added = r.SetDropped(p.base.name, dropped, time.Now().UTC())
	})
	if err != nil {
		return err
	}
	p.base.health = health
	for _, lost := range added {
		said := fmt.Sprintf("a force-push took its commit %s off %s", git.Short(lost.Commit), p.base.name)
		journal.Append(p.Queue.State, journal.Event{Kind: journal.Base, Card: lost.Card, Text: said})
	}
	return nil
}
