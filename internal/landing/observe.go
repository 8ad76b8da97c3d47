package landing

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/landing/standing"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/pause"
	"github.com/slotkit/slotkit/internal/trouble"
)

// observeBase starts a round.
func (p *pass) observeBase(ctx context.Context) error {
	q := p.Queue
	if err := trouble.CheckRoom(string(q.State)); err != nil { // a gate would fail, and a card would be blamed
		return err
	}
	if err := p.checkLease(ctx); err != nil {
		return err
	}
	commit, err := q.FetchBase(ctx)
	if err != nil {
		return err
	}
	if p.base, err = p.readBase(ctx, commit); err != nil {
		return err
	}
	if p.pause, err = pause.Read(ctx, q.Shared); p.pause != nil || err != nil {
		return err
	}
	if p.history, err = p.historyFile().Read(); err != nil {
		return err
	}
	if err := p.checkLease(ctx); err != nil {
		return err
	}
	p.memory.SawBase(commit, time.Now())
	logging.Dropped(p.findDropped(ctx), "search the base for the cards that have landed") // the next round tries again
	return p.observeTrial(ctx)
}

// checkLease returns card.ErrLandingHeld while another machine lands. With no card in line, or in a pause, there is
// nothing to get in the way of, and what that machine left if it died can be tidied.
func (p *pass) checkLease(ctx context.Context) error {
	held := p.Queue.LandingFree(ctx)
	if !errors.Is(held, card.ErrLandingHeld) {
		return held
	}
	if paused, err := pause.Read(ctx, p.Queue.Shared); paused != nil || err != nil {
		return err
	}
	line, err := Line(ctx, p.Queue)
	if err != nil || len(line) == 0 && p.base.health.Red == nil {
		return err
	}
	return held
}

// readLine brings the turns in step with the claims as last fetched.
func (p *pass) readLine(ctx context.Context) (err error) {
	if p.claims, err = p.Queue.Claims(ctx); err != nil {
		return err
	}
	inLine := map[int]*turn{}
	var cards []int
	for _, c := range p.claims {
		if t := p.turnOf(c); t != nil {
			t.resumeAfterSenior()
			inLine[c.Card] = t
			cards = append(cards, c.Card)
		}
	}
	p.turns = slices.DeleteFunc(p.turns, func(t *turn) bool { return !t.Final() && inLine[t.Card] != t }) // someone took it out
	p.memory.Keep(cards)
	p.line = nil
	for _, number := range p.memory.Order(cards) {
		p.line = append(p.line, inLine[number])
	}
	return nil
}

// turnOf returns the turn of a card that is in line, or nil.
func (p *pass) turnOf(c card.Claim) *turn {
	if !c.AwaitsLanding() {
		return nil
	}
	at := slices.IndexFunc(p.turns, func(t *turn) bool { return t.Card == c.Card && t.claim.Lease == c.Lease && t.claim.State == c.State })
	switch {
	case at < 0:
		p.turns = append(p.turns, p.newTurn(c))
		return p.turns[len(p.turns)-1]
	case p.turns[at].Final():
		return nil
	}
	return p.turns[at]
}

// observe returns what the planner needs. On its way it deals with each card that is no candidate for landing.
func (p *pass) observe(ctx context.Context) (view planner.View, err error) {
	if err := p.readLine(ctx); err != nil {
		return view, err
	}
	for isComplete := false; !isComplete; {
		running := p.runningBatch()
		if view, err = p.lookAlongLine(ctx, running); err != nil {
			return view, err
		}
		if err := p.readLine(ctx); err != nil { // the looks have ended some turns, and cards may have joined or left
			return view, err
		}
		anyLeft := slices.ContainsFunc(view.Line, func(c planner.Candidate) bool { return p.turnByCard(c.Card) == nil })
		isComplete = slices.Equal(running, p.runningBatch()) && !slices.ContainsFunc(p.line, (*turn).isNew) && !anyLeft
	}
	view.Suspects = p.memory.Suspects
	if view.Base, err = p.observeHealth(ctx); err != nil {
		return view, err
	}
	if view.Base.RedBy != "" || view.Base.Passes(view.Judge) && view.Base.Unverified {
		p.memory.Unverified = nil
	}
	chosen, _ := planner.Select(view)
	view.Stack, err = p.stackUp(ctx, chosen)
	return view, err
}

func (p *pass) policy() planner.Policy {
	land := p.Queue.Config.Land
	policy := planner.Policy{Batch: land.Batch, Retries: land.Retries, Judge: planner.CI, ForgeMerges: p.Queue.Forge.Info().MakesMerges}
	if standing.LandsByGate(p.Queue) {
		policy.Judge = planner.Gate
	}
	return policy
}

// lookAlongLine looks at the cards that the next batch could take, and at those others that are due a look.
func (p *pass) lookAlongLine(ctx context.Context, running []int) (planner.View, error) {
	view := planner.View{Policy: p.policy(), Running: running}
	isRed := p.base.health.Red != nil
	if isRed {
		view.Base.RedBy = planner.Gate // by whom makes no difference to Select
	}
	p.ahead = 0
	firstAccused := slices.IndexFunc(p.line, func(t *turn) bool { return t.isStill(forVerdict) })
	for i, t := range p.line {
		_, wantsMore := planner.Select(view)
		isNear := wantsMore && p.ahead == 0
		if t.isStill(forVerdict) || isRed && t.isStill(forBase) && p.Queue.Forge.Info().Remote { // many may wait for the one base
			isNear = i == firstAccused
		}
		if t.mayLook() && (isNear || t.isDue()) {
			if err := t.look(ctx); errors.Is(err, git.ErrStale) || ctx.Err() != nil {
				return view, errors.Join(err, ctx.Err())
			} else if err != nil {
				t.fail(ctx, err)
			}
		}
		switch {
		case t.isCandidate() && (p.ahead == 0 || t.isRed()):
			view.Line = append(view.Line, t.candidate())
		case t.leads && p.ahead == 0 && wantsMore:
			p.ahead = t.Card
		}
	}
	return view, nil
}

// layer is a card of the stack, and the base's tree once it has landed.
type layer struct {
	*turn
	tree string
}

// stackUp merges each card onto those before it, in the way in which they would land.
func (p *pass) stackUp(ctx context.Context, chosen []planner.Candidate) (stack []planner.Layer, err error) {
	repo := p.Queue.Repo
	p.stack = nil
	below, tree := p.base.commit, p.base.tree
	for i, c := range chosen {
		t := p.turnByCard(c.Card)
		merged := t.seen.Tree
		if i > 0 {
			if merged, _, err = repo.Merge(ctx, below, t.seen.status.Head); err != nil {
				return nil, err
			}
			if merged == "" || merged == tree { // it conflicts with them, or adds nothing to them
				continue
			}
		}
		tree = merged
		p.stack = append(p.stack, layer{t, tree})
		stack = append(stack, planner.Layer{Card: c.Card, Evidence: p.history.Evidence(p.keyOf(p.policy().Judge, tree), time.Time{})})
		if i == len(chosen)-1 {
			break
		}
		parents := []string{below}
		if p.Queue.Config.Land.Method == "merge" {
			parents = append(parents, t.seen.status.Head)
		}
		if below, err = repo.Internal().Commit(ctx, tree, "Stack a card", parents...); err != nil {
			return nil, err
		}
	}
	return stack, nil
}

func (p *pass) keyOf(judge planner.Judge, tree string) string {
	if judge == planner.CI {
		return ciKey(tree)
	}
	return p.base.steps.key(tree)
}

// turnByCard returns the turn of a card in line, or nil.
func (p *pass) turnByCard(number int) *turn {
	if at := slices.IndexFunc(p.line, func(t *turn) bool { return t.Card == number }); at >= 0 {
		return p.line[at]
	}
	return nil
}
