package landing

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/trouble"
)

// Publishing a trial, and taking it away.

// startTrial has CI check a batch. Where it cannot, cards land one at a time.
func (p *pass) startTrial(ctx context.Context, batch []layer) error {
	var members strings.Builder
	for _, member := range batch {
		fmt.Fprintf(&members, memberLine, member.Card, member.seen.tip)
	}
	err := p.pushTrial(ctx, batch[len(batch)-1].tree, members.String(), jobsOf(batch), headsOf(batch))
	if isRefusal(err) {
		p.landSolo("a batch's pull request could not be opened: "+err.Error(), faultLasts)
		return nil
	}
	return err
}

// isRefusal reports whether an error is neither transient nor a trouble.
func isRefusal(err error) bool {
	return err != nil && !card.IsTransient(err) && !errors.Is(err, git.ErrStale) && trouble.CauseOf(err) == ""
}

// probeBase has CI check the base's files once more. A probe that cannot start is one on which CI is silent.
func (p *pass) probeBase(ctx context.Context) error {
	parent, err := p.Queue.Repo.Resolve(ctx, p.base.commit+"^")
	if err == nil {
		err = p.pushTrial(ctx, p.base.tree, "", p.suspectJobs(), []string{parent})
	}
	if !isRefusal(err) {
		return err
	}
	logging.Dropped(err, "have CI check the base again")
	return p.recordCI(p.base.silenceKey(p.suspectJobs()), p.base.tree, 0, planner.Run{ID: rand.Text()})
}

// pushTrial publishes a merge commit, which the usual checks of messages and sign-offs pass over.
func (p *pass) pushTrial(ctx context.Context, tree, members string, jobs, heads []string) error {
	q := p.Queue
	repo, err := q.Repo.AuthoredLike(ctx, p.base.commit)
	if err != nil {
		return err
	}
	message := fmt.Sprintf("Merge a batch into %s\n\n%s", p.base.name, members)
	for _, job := range jobs {
		message += jobPrefix + job + "\n"
	}
	commit, err := repo.Commit(ctx, tree, message+"Nonce: "+rand.Text(), append([]string{p.base.commit}, heads...)...)
	if err != nil {
		return err
	}
	if err := q.Shared.Swap(ctx, git.Update{Ref: "refs/heads/" + trialBranch, Old: p.trial.commit, New: commit}); err != nil {
		return err
	}
	_, err = q.Forge.OpenPull(ctx, forge.NewPull{Title: trialTitle, Body: trialBody, Branch: trialBranch, Base: p.base.name})
	return err
}

// dropTrialUnlessRunning closes the batch's pull request and deletes its branch, in that order: the branch is how a later
// pass knows that there is something to tidy.
func (p *pass) dropTrialUnlessRunning(ctx context.Context, view planner.View) error {
	q := p.Queue
	if p.trial.commit == "" || len(view.Running) > 0 || view.Base.Probing {
		return nil
	}
	if closer, ok := q.Forge.(pullCloser); ok && p.trial.pull != 0 {
		logging.Dropped(closer.ClosePull(ctx, p.trial.pull), "close a batch's pull request") // deleting its branch does that too
	}
	err := q.Shared.Swap(ctx, git.Update{Ref: "refs/heads/" + trialBranch, Old: p.trial.commit})
	if err == nil {
		p.trial = trial{}
	}
	logging.Dropped(err, "delete a batch's branch")
	return ctx.Err()
}
