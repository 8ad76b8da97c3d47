package landing

import (
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/landing/standing"
)

// act carries out an action. The error of one that is for cards goes to the first of them.
func (p *pass) act(ctx context.Context, action planner.Action) (next, error) {
	if len(action.Cards) == 0 {
		return p.actOnBase(ctx, action)
	}
	first := p.turnByCard(action.Cards[0])
	then, err := first.actOnCards(ctx, action)
	switch {
	case errors.Is(err, git.ErrStale), ctx.Err() != nil:
		return stop, errors.Join(err, ctx.Err())
	case err != nil:
		first.fail(ctx, err)
		return p.afterFailure(), nil
	}
	return then, nil
}

func (p *pass) afterFailure() next {
	if p.base.isCurrent {
		return planAgain
	}
	return fetchAgain
}

func (p *pass) actOnBase(ctx context.Context, action planner.Action) (next, error) {
	switch action.Step {
	case planner.MarkRed:
		return fetchAgain, p.markBaseRed(ctx, action.Judge)
	case planner.MarkGreen:
		return fetchAgain, p.markBaseGreen(ctx)
	case planner.VerifyBase:
		if err := p.Queue.HoldLanding(ctx); err != nil {
			return stop, err
		}
		return fetchAgain, p.verifyBase(ctx, action.Judge)
	}
	if p.trial.isRunning {
		return stop, p.Queue.HoldLanding(ctx)
	}
	return stop, nil
}

// actOnCards is called on the first card of the action.
func (t *turn) actOnCards(ctx context.Context, action planner.Action) (next, error) {
	switch action.Step {
	case planner.Cleared:
		t.awaitConsent()
		return planAgain, nil
	case planner.Rerun:
		t.memory.FailedAlone(t.Card)
		return planAgain, t.rerun(ctx)
	case planner.Return:
		t.memory.Blamed(t.Card)
		return planAgain, t.blame(ctx, action.Judge)
	}
	if err := t.Queue.HoldLanding(ctx); err != nil {
		return stop, err
	}
	beginsCheck := action.Step == planner.Prepare || action.Step == planner.Verify
	if beginsCheck && t.base.health.Busy != nil && t.memory.Lost > t.lostAtStart { // the next pass tries again
		t.awaitQuiet()
		return planAgain, nil
	}
	switch action.Step {
	case planner.Prepare:
		t.memory.Began(action.Cards, t.base.commit)
		return planAgain, t.prepare(ctx)
	case planner.AwaitChecks:
		return planAgain, t.awaitOwnChecks(ctx)
	case planner.Merge:
		return fetchAgain, t.mergeBatch(ctx, t.stack[:len(action.Cards)])
	case planner.Verify:
		return t.verify(ctx, action)
	}
	return stop, nil
}

// verify has the bottom of the stack checked.
func (p *pass) verify(ctx context.Context, action planner.Action) (next, error) {
	batch := p.stack[:len(action.Cards)]
	p.memory.Began(action.Cards, p.base.commit)
	p.publish(false)
	if action.Judge == planner.CI {
		return fetchAgain, p.startTrial(ctx, batch)
	}
	return fetchAgain, p.gateBatch(ctx, batch)
}

// gateBatch runs the base's steps, which no card can have weakened, on the merge result.
func (p *pass) gateBatch(ctx context.Context, batch []layer) error {
	top := batch[len(batch)-1]
	commit, err := p.Queue.Repo.Internal().Commit(ctx, top.tree, "Merge a batch into "+p.base.name, append([]string{p.base.commit}, headsOf(batch)...)...)
	if err != nil {
		return err
	}
	defer p.Queue.KeepLanding(ctx)()
	run, err := p.check(ctx, gateJob{steps: p.base.steps, commit: commit, tree: top.tree, card: top.Card, what: "landing " + nameCards(cardsOf(batch))})
	if err != nil {
		return err
	}
	if p.policy().Judge == planner.Gate {
		p.memory.Ended(cardsOf(batch), run.Passed)
	}
	if run.Failed == setupFailure { // it needs the network, which may have gone since the base passed
		if _, err := p.doubt(p.base, nil, planner.MaxDoubts); err != nil {
			return err
		}
	}
	where := "on the merge with " + p.base.name
	if len(batch) > 1 {
		where += ", in a batch of " + nameCards(cardsOf(batch))
	}
	said := "passed " + where
	if !run.Passed {
		said = fmt.Sprintf("failed %s: %s", where, run.Log)
	}
	for _, member := range batch {
		member.journal(journal.Gate, said)
	}
	return nil
}

func (t *turn) journal(kind journal.Kind, said string) {
	event := journal.Event{Kind: kind, Card: t.Card, Slot: t.claim.Owner.Slot, Lease: t.claim.Lease, Text: said}
	if last := len(t.claim.History) - 1; last >= 0 {
		event.Session = t.claim.History[last].Session
	}
	journal.Append(t.Queue.State, event)
}

func cardsOf(batch []layer) (cards []int) {
	for _, member := range batch {
		cards = append(cards, member.Card)
	}
	return cards
}

func headsOf(batch []layer) (heads []string) {
	for _, member := range batch {
		heads = append(heads, member.seen.tip)
	}
	return heads
}

// jobsOf returns the jobs of CI that have run on any card of a batch.
func jobsOf(batch []layer) []string {
	var all standing.Tally
	for _, member := range batch {
		all.All = append(all.All, member.seen.Checks.All...)
	}
	return all.CIJobs()
}
