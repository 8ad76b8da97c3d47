package landing

import (
	"context"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/text"
)

// The ways in which the lander gives a pull request a new head.

const notRebasable = "it could not be rebased, and was made one commit on "

func (t *turn) prepare(ctx context.Context) error {
	switch s := t.seen; {
	case s.status.Blocked != "": // a new head would only wait for its checks, to be refused again
		t.awaitPerson(forRule, s.status.Blocked)
		return t.withdraw(ctx)
	case t.preparation() == byFlattening:
		return t.flatten(ctx, s.Tree, t.base.commit, t.base.commit, notRebasable+t.base.name)
	}
	commit, err := t.mergeOfBase(ctx)
	if err != nil {
		return err
	}
	return t.replaceHead(ctx, commit, "it was brought up to date with "+t.base.name)
}

// mergeOfBase returns a commit that merges the base into the branch. It is a new one even if the branch has the base.
func (t *turn) mergeOfBase(ctx context.Context) (string, error) {
	repo, err := t.Queue.Repo.AuthoredLike(ctx, t.seen.tip)
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, t.seen.Tree, fmt.Sprintf("Merge %s into %s", t.base.name, t.claim.Branch), t.seen.tip, t.base.commit)
}

// flatten replaces the branch with one commit of tree on parent. It has the messages of the commits that since lacks.
func (t *turn) flatten(ctx context.Context, tree, parent, since, why string) error {
	message, err := FlatMessage(ctx, t.Queue.Repo, since, t.seen.tip)
	if err != nil {
		return err
	}
	repo, err := t.Queue.Repo.AuthoredLike(ctx, t.seen.tip)
	if err != nil {
		return err
	}
	commit, err := repo.Commit(ctx, tree, strings.TrimSpace(message), parent)
	if err != nil {
		return err
	}
	return t.replaceHead(ctx, commit, why)
}

// leaveOutRemoved puts the card's own change on a base that was force-pushed.
func (t *turn) leaveOutRemoved(ctx context.Context) error {
	q, s := t.Queue, t.seen
	removed := fmt.Sprintf("%s that a force-push removed from %s", text.Count(s.removed.Count, "commit"), t.base.name)
	without, err := q.Repo.Without(ctx, t.base.commit, s.removed.Tips...)
	if err != nil {
		return err
	}
	tree, conflicting, err := q.Repo.Merge(ctx, without, s.tip)
	if err != nil {
		return err
	}
	checkedOut := ""
	if !s.hasRemote { // the branch is then a person's own
		if checkedOut, err = q.Repo.CheckedOut(ctx, t.claim.Branch); err != nil {
			return err
		}
	}
	switch {
	case tree == t.base.tree:
		return t.park(ctx, fmt.Sprintf("it holds %s, and changes nothing without them", removed))
	case len(conflicting) > 0, checkedOut != "":
		reason := fmt.Sprintf("It holds %s, and only its own may land. %s", removed, standing.DescribeConflict(t.base.name, conflicting))
		return t.returnForConflict(ctx, strings.TrimSpace(reason)+"\n\nRun "+card.RebaseAdvice(t.base.commit, s.removed)+", and do not merge the base first.")
	}
	if err := t.unschedule(ctx); err != nil { // a merge queue would land the old head
		return err
	}
	return t.flatten(ctx, tree, t.base.commit, without, "it was rebased to leave out "+removed)
}

// replaceHead moves the branch to commit, atomically with the claim, and waits for the checks that the old head had.
func (t *turn) replaceHead(ctx context.Context, commit, why string) error {
	if moved, err := t.moveBranch(ctx, commit); !moved {
		return err
	}
	if !t.Queue.Forge.Info().HasChecks {
		return t.look(ctx)
	}
	return t.await(ctx, t.waitForChecks(commit), standing.Pending{Note: why, Checks: t.expectedChecks()})
}

// moveBranch reports false with no error for a pull request that was retargeted since the look. A push cannot be made to
// depend on that.
func (t *turn) moveBranch(ctx context.Context, commit string) (moved bool, err error) {
	q := t.Queue
	now, err := q.Forge.Status(ctx, t.PR)
	if err != nil {
		return false, err
	}
	if now.Base != t.base.name {
		return false, t.leaveRetargeted(ctx, now.Pull)
	}
	updated, err := q.UpdateBranch(ctx, t.claim, t.seen.tip, commit)
	if err == nil {
		t.claim = updated
		t.memory.expect(commit, t.seen.Checks.CIJobs())
	}
	return err == nil, err
}

func (t *turn) expectedChecks() string {
	if expected := standing.Count(t.seen.status.Checks, t.Queue.Config.Land); expected.HasCI() {
		return standing.Names(expected.All)
	}
	return ""
}

// leaveRetargeted ends the turn of a pull request that targets another branch, and takes back a merge that slotkit has
// scheduled for it.
func (t *turn) leaveRetargeted(ctx context.Context, pull forge.Pull) error {
	t.awaitPerson(forPerson, standing.Retargeted(pull, t.base.name))
	return t.unschedule(ctx)
}

// sightMerges finds the merge commits that the forge would leave out of a rebase. A merge queue has a method of its own.
func (t *turn) sightMerges(ctx context.Context) error {
	q, s := t.Queue, &t.seen
	if q.Config.Land.Method != "rebase" || !q.Forge.Info().MakesMerges || s.usesQueue() {
		return nil
	}
	listed, err := q.Repo.Run(ctx, "rev-list", "--merges", "--parents", t.base.commit+".."+s.tip, "--")
	if err != nil {
		return err
	}
	for line := range strings.Lines(listed) {
		s.hasMerges = true
		if s.holdsWork, err = t.holdsWork(ctx, strings.Fields(line)); err != nil || s.holdsWork {
			return err
		}
	}
	return nil
}

// holdsWork reports whether a merge, given with its parents, resolves a conflict or makes a change of its own. A rebase
// would then fail, or land another tree than the one that was checked.
func (t *turn) holdsWork(ctx context.Context, merge []string) (bool, error) {
	if len(merge) != 3 {
		return true, nil
	}
	plain, _, err := t.Queue.Repo.Merge(ctx, merge[1], merge[2])
	if err != nil {
		return false, err
	}
	tree, err := t.Queue.Repo.Resolve(ctx, merge[0]+"^{tree}")
	return tree != plain, err
}

// isFlat reports whether the branch is one commit on the base already.
func (t *turn) isFlat(ctx context.Context) (bool, error) {
	parents, err := t.Queue.Repo.Run(ctx, "rev-parse", t.seen.tip+"^@")
	return parents == t.base.commit, err
}
