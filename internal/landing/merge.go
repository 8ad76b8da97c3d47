package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/logging"
)

// ruleLasts is how long a rule against batches is taken to stand, where the forge shows it only by a refusal.
const ruleLasts = 24 * time.Hour

// batchMerger is a forge that can move the base once for several pull requests.
type batchMerger interface {
	MergeAll(ctx context.Context, merges []forge.Merge) error
}

// mergeBatch merges cards whose last tree has passed. It is called on the first of them.
func (t *turn) mergeBatch(ctx context.Context, batch []layer) error {
	q := t.Queue
	if base, err := q.FetchBase(ctx); err != nil || base != t.base.commit {
		return cmp.Or(err, git.ErrStale)
	}
	if err := cmp.Or(t.restartIfPaused(ctx), q.LandingFree(ctx)); err != nil {
		return err
	}
	for _, member := range batch {
		if unchanged, err := member.isUnchanged(ctx); !unchanged {
			member.failUnlessStale(ctx, err)
			return git.ErrStale
		}
	}
	t.base.isCurrent = false
	if merger, ok := q.Forge.(batchMerger); ok {
		return t.mergeAtOnce(ctx, merger, batch)
	}
	t.mergeInTurn(ctx, batch)
	return nil
}

// isUnchanged reports whether the claim and the branch are still those that were checked.
func (t *turn) isUnchanged(ctx context.Context) (bool, error) {
	if err := t.reload(ctx); err != nil {
		return false, err
	}
	tip, err := t.Queue.Shared.Tip(ctx, t.claim.Branch)
	return err == nil && tip == t.seen.tip, err
}

func (t *turn) failUnlessStale(ctx context.Context, err error) {
	if err != nil && !errors.Is(err, git.ErrStale) {
		t.fail(ctx, err)
	}
}

func (t *turn) mergeAtOnce(ctx context.Context, merger batchMerger, batch []layer) error {
	var merges []forge.Merge
	for _, member := range batch {
		m, err := member.request(ctx, member.tree)
		if err != nil {
			member.fail(ctx, err)
			return nil
		}
		merges = append(merges, m)
	}
	err := merger.MergeAll(ctx, merges)
	switch refusal, isRefused := errors.AsType[*forge.Refusal](err); {
	case isRefused && refusal.NeedsPerson && len(batch) > 1: // any of the cards may be the cause
		t.landSolo("a batch was refused: "+refusal.Reason, faultLasts)
		return nil
	case isRefused:
		return t.handleRefusal(ctx, batch[0].tree, refusal)
	case err != nil:
		return err
	}
	for _, member := range batch {
		member.failUnlessStale(ctx, member.finishMerged(ctx))
	}
	return nil
}

// mergeInTurn has the forge merge each pull request, and stops as soon as the base is not what was checked. The next
// round then stacks the rest anew, and finds their pass if they still lead to the same tree.
func (p *pass) mergeInTurn(ctx context.Context, batch []layer) {
	defer p.Queue.KeepLanding(ctx)()
	earlier := p.memory.Unverified
	p.memory.Unverified = &expectation{Jobs: jobsOf(batch)}
	for i, member := range batch {
		p.publish(false)
		unchanged, err := member.isUnchanged(ctx)
		if unchanged {
			err = member.mergeOne(ctx, member.tree)
		}
		member.failUnlessStale(ctx, err)
		if member.Outcome != Landed && i == 0 && err == nil { // the base has not moved
			p.memory.Unverified = earlier
		}
		if member.Outcome != Landed || !member.gaveItsTree(ctx) {
			return
		}
		if i == len(batch)-1 {
			p.memory.Unverified = nil
		}
		if tip, _ := p.Queue.BaseTip(ctx); tip != member.seen.status.MergeCommit { // someone has pushed since
			return
		}
		if p.restartIfPaused(ctx) != nil { // the next round says why
			return
		}
	}
}

// gaveItsTree fetches the base, and reports whether the forge's merge has the tree that was expected.
func (l layer) gaveItsTree(ctx context.Context) bool {
	q := l.Queue
	_, err := q.FetchBase(ctx)
	made, unread := q.Repo.Resolve(ctx, l.seen.status.MergeCommit+"^{tree}")
	logging.Dropped(errors.Join(err, unread), "read the tree of a merge", "card", l.Card)
	if made != "" && made != l.tree {
		l.journal(journal.Base, fmt.Sprintf("its merge gave %s the tree %s, and not %s as was checked", l.base.name, git.Short(made), git.Short(l.tree)))
	}
	return made == l.tree
}

func (t *turn) request(ctx context.Context, tree string) (m forge.Merge, err error) {
	m = forge.Merge{Number: t.PR, Head: t.seen.tip, Method: t.Queue.Config.Land.Method, Base: t.base.name, Onto: t.base.commit, Tree: tree}
	var trailers []string
	switch m.Method {
	case "rebase": // each commit keeps its message
		return m, nil
	case "squash":
		trailers, err = SquashedTrailers(ctx, t.Queue.Repo, t.base.commit, m.Head)
	}
	m.Subject, m.Body = t.Message(t.seen.status.Pull, t.Card, trailers)
	return m, err
}

// mergeOne merges the pull request, or puts it in the forge's merge queue.
func (t *turn) mergeOne(ctx context.Context, tree string) error {
	m, err := t.request(ctx, tree)
	switch {
	case err != nil:
	case t.seen.usesQueue():
		err = t.schedule(ctx, m)
	default:
		err = t.Queue.Forge.Merge(ctx, m)
	}
	if refusal, ok := errors.AsType[*forge.Refusal](err); ok {
		return t.handleRefusal(ctx, tree, refusal)
	} else if err != nil {
		return err
	}
	return t.finishMerged(ctx)
}

// finishMerged ends the turn of a pull request that the forge has taken.
func (t *turn) finishMerged(ctx context.Context) error {
	switch done, err := t.finishIfClosed(ctx); {
	case done, err != nil:
		return err
	case t.seen.usesQueue():
		return t.awaitMerge(ctx, queued)
	}
	return t.awaitMerge(ctx, "the forge is merging it")
}

func (t *turn) handleRefusal(ctx context.Context, tree string, refusal *forge.Refusal) error {
	q := t.Queue
	if refusal.NotRebasable {
		if flat, err := t.isFlat(ctx); err != nil {
			return err
		} else if !flat {
			return t.flattenOnFreshBase(ctx, tree)
		}
	}
	switch {
	case refusal.NeedsPerson:
		t.awaitPerson(forRule, refusal.Reason)
		return t.withdraw(ctx)
	case refusal.Behind && !t.seen.isCurrent && t.whyAlone() == "":
		t.landSolo(fmt.Sprintf("%s (%s)", upToDateRule(t.base.name), refusal.Reason), ruleLasts)
		return nil
	case q.Forge.Info().MakesMerges:
		return t.awaitMerge(ctx, refusal.Reason)
	}
	if base, err := q.BaseTip(ctx); err != nil || base != t.base.commit {
		return cmp.Or(err, git.ErrStale)
	}
	t.leads = true
	t.resume(forFix)
	t.settle(Held, refusal.Reason)
	return nil
}

// flattenOnFreshBase flattens a head whose tree is that of its merge with the base as it is now, which earlier cards of
// its batch may have moved.
func (t *turn) flattenOnFreshBase(ctx context.Context, tree string) error {
	base, err := t.Queue.BaseTip(ctx)
	if err != nil {
		return err
	}
	if fresh, _, err := t.Queue.Repo.Merge(ctx, base, t.seen.tip); err != nil || fresh != tree {
		return cmp.Or(err, git.ErrStale)
	}
	return t.flatten(ctx, tree, base, base, notRebasable+t.base.name)
}
