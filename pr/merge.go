package pr

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
)

// land merges a pull request that nothing is known to stand against.
func (t *turn) land(ctx context.Context, s standing) error {
	q, head := t.Queue, t.status.Head
	if err := q.HoldLanding(ctx); err != nil {
		return err
	}
	// Where the forge makes the merge, only a head that contains the base is known to give the checked tree.
	// A merge queue ensures that on its own.
	if q.Forge.Info().MakesMerges && t.status.Schedule != forge.MergeQueue {
		if current, err := q.Repo.Contains(ctx, head, t.base); err != nil {
			return err
		} else if !current {
			return t.update(ctx, s.tree)
		}
	}
	m := t.request(s)
	byGate := landsByGate(q.Forge.Info(), q.Config.Land)
	if s.pending != "" {
		if t.status.Schedule == forge.AutoMerge && !byGate {
			// Refused, it is merged here once it is green.
			if err := t.schedule(ctx, m); err != nil && !errors.As(err, new(*forge.Refusal)) {
				return err
			}
		}
		return t.await(ctx, wait{forChecks, head}, s.pending)
	}
	if byGate {
		if passed, err := t.gateOrReturn(ctx, s.tree); !passed {
			return err
		}
	}
	if base, err := q.FetchBase(ctx); err != nil || base != t.base {
		return cmp.Or(err, git.ErrStale)
	}
	if err := errors.Join(t.reload(ctx), q.LandingFree(ctx)); err != nil {
		return err
	}
	return t.merge(ctx, m)
}

func (t *turn) request(s standing) forge.Merge {
	return forge.Merge{Number: t.PR, Head: t.status.Head, Method: t.Queue.Config.Land.Method, Onto: t.base, Tree: s.tree}
}

// mergedByHand reports whether the base already holds all of a local pull request, which then only needs recording.
func (t *turn) mergedByHand(ctx context.Context, merged string) bool {
	if t.Queue.Forge.Info().MakesMerges {
		return false
	}
	tree, err := t.Queue.Repo.Resolve(ctx, t.base+"^{tree}")
	logging.Dropped(err, "read the base's tree", "card", t.Card)
	return tree == merged
}

func (t *turn) mergeCommit(ctx context.Context, tree string) (string, error) {
	repo, err := t.Queue.Repo.AuthoredLike(ctx, t.status.Head)
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, tree, fmt.Sprintf("Merge %s into %s", t.status.Base, t.claim.Branch), t.status.Head, t.base)
}

// update merges the base into the branch, atomically with the claim.
func (t *turn) update(ctx context.Context, tree string) error {
	commit, err := t.mergeCommit(ctx, tree)
	if err != nil {
		return err
	}
	if t.claim, err = t.Queue.UpdateBranch(ctx, t.claim, t.status.Head, commit); err != nil {
		return err
	}
	return t.await(ctx, wait{forChecks, commit}, "it was brought up to date with "+t.status.Base)
}

func (t *turn) merge(ctx context.Context, m forge.Merge) (err error) {
	if t.status.Schedule == forge.MergeQueue {
		err = t.schedule(ctx, m)
	} else {
		err = t.Queue.Forge.Merge(ctx, m)
	}
	if refusal, ok := errors.AsType[*forge.Refusal](err); ok {
		return t.handleRefusal(ctx, refusal)
	} else if err != nil {
		return err
	}
	if done, err := t.finishIfClosed(ctx); done || err != nil {
		return err
	}
	if t.status.Schedule == forge.MergeQueue {
		return t.await(ctx, wait{forMerge, m.Head}, queued)
	}
	return t.await(ctx, wait{forMerge, m.Head}, "the forge is merging it")
}

func (t *turn) handleRefusal(ctx context.Context, refusal *forge.Refusal) error {
	if refusal.NeedsPerson {
		t.set(Person, refusal.Reason)
		return t.withdraw(ctx)
	}
	if t.Queue.Forge.Info().MakesMerges {
		return t.await(ctx, wait{forMerge, t.status.Head}, refusal.Reason)
	}
	if base, err := t.Queue.BaseTip(ctx); err != nil || base != t.base {
		return cmp.Or(err, git.ErrStale)
	}
	t.leads = true
	t.set(Held, refusal.Reason)
	return nil
}
