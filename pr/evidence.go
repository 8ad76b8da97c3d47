package pr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/proof"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/plan"
	"github.com/slotkit/slotkit/spec"
)

// evidence is what the worktree's HEAD has to show for each step of a card's way.
type evidence struct {
	card       forge.Card
	claim      card.Claim
	base, head string
	inspection
	gate    gate.Result
	cited   *spec.Citations // nil for a card with no spec
	proof   *proof.Result   // nil unless plan.prove is set
	missing []gap
}

// gap is a step that is not done.
type gap struct {
	step string
	why  error // with what does it
}

func (e *evidence) lacks(step string, why error) {
	if why != nil {
		e.missing = append(e.missing, gap{step, why})
	}
}

func (e *evidence) isMissing(steps ...string) bool {
	return slices.ContainsFunc(e.missing, func(g gap) bool { return slices.Contains(steps, g.step) })
}

// refusal lists all the missing steps at once, so that a session needs one more try and not five.
func (e *evidence) refusal(what string) error {
	if len(e.missing) == 0 {
		return nil
	}
	var lines []string
	for _, g := range e.missing {
		lines = append(lines, "  "+g.step+": "+strings.ReplaceAll(g.why.Error(), "\n", "\n    "))
	}
	return fmt.Errorf("card #%d is not ready for %s:\n%s", e.claim.Card, what, strings.Join(lines, "\n"))
}

func gather(ctx context.Context, q *card.Queue, number int) (e *evidence, err error) {
	e = &evidence{}
	if e.base, err = q.FetchBase(ctx); err != nil {
		return nil, err
	}
	if e.claim, err = q.ClaimOf(ctx, number); err != nil {
		return nil, err
	}
	if e.card, err = q.Forge.Card(ctx, number); errors.Is(err, forge.ErrNotFound) && e.claim.State != "" {
		e.card = forge.Card{Number: number, Closed: true} // its issue was deleted or transferred
	} else if err != nil {
		return nil, fmt.Errorf("card #%d: %w", number, err)
	}
	if e.head, err = q.Repo.Resolve(ctx, "HEAD"); err != nil {
		return nil, err
	}
	if e.inspection, err = inspect(ctx, q, e.claim, e.base, e.head); err != nil {
		return nil, err
	}
	e.lacks("commit", e.committed(ctx, q))
	e.planned(ctx, q)
	e.lacks("gate", e.gated(ctx, q))
	e.lacks("review", e.reviewed(q))
	return e, ctx.Err()
}

func (e *evidence) committed(ctx context.Context, q *card.Queue) error {
	if err := clean(ctx, q.Repo); err != nil {
		return err
	}
	if e.claim.Owner.Slot != 0 {
		if branch, err := q.Repo.Branch(ctx); err != nil || branch != e.claim.Branch {
			return errors.Join(err, fmt.Errorf("the card's branch is not checked out: finish any rebase, and run `git checkout %s`", e.claim.Branch))
		}
	}
	landed, err := q.Repo.Contains(ctx, e.base, e.head)
	if landed {
		return errors.New("there is no commit that the base lacks: commit your work, or park a card that needs none")
	}
	return err
}

// planned holds a spec to its rules even where the card needs none.
func (e *evidence) planned(ctx context.Context, q *card.Queue) {
	needed := card.NeedsPlan(e.card, q.Config.Plan)
	s, err := spec.Find(ctx, q.Repo, e.head, e.claim.Card)
	if errors.Is(err, spec.ErrNone) {
		if !needed {
			return
		}
		if loose, unread := spec.Find(ctx, q.Repo, "", e.claim.Card); unread == nil {
			err = fmt.Errorf("the spec is not committed: commit %s", loose.Path)
		}
	}
	if err != nil {
		e.lacks("plan", err)
		return
	}
	if needed {
		e.lacks("plan", plan.Holds(ctx, q, e.claim, s))
	}
	cited, err := spec.Cite(ctx, q.Repo, e.head, s, q.Config.Plan.Tests)
	if err == nil {
		e.cited = &cited
		err = cited.Err()
	}
	e.lacks("rules", err)
}

func (e *evidence) gated(ctx context.Context, q *card.Queue) error {
	def, err := gate.Define(ctx, q.Workspace, e.head)
	if err != nil {
		return err
	}
	var passed bool
	if e.gate, passed, err = gate.Receipt(ctx, q.Repo, q.State, def, e.head); err == nil && !passed {
		err = fmt.Errorf("this tree has no receipt: run `%s gate`", invoked.Name())
	}
	return err
}

// prove runs the tests without the change, once they have passed with it. With no prover, only an earlier run counts.
func (e *evidence) prove(ctx context.Context, q *card.Queue, prover *proof.Prover) error {
	if !q.Config.Plan.Prove || e.isMissing("commit", "rules", "gate") || e.cited == nil && e.isMissing("plan") {
		return nil
	}
	run := proof.New(q.Workspace, proof.Scratch{}, nil).Recorded
	if prover != nil {
		run = prover.Prove
	}
	result, err := run(ctx, proof.Request{Repo: q.Repo, Base: e.fork, Head: e.head, Citations: e.cited, Tests: q.Config.Plan.Tests})
	if err != nil {
		return err
	}
	e.proof = &result
	e.lacks("proof", result.Err())
	return nil
}

// clean returns an error that names the uncommitted changes, if there are any.
func clean(ctx context.Context, repo *git.Repo) error {
	files, err := repo.Changes(ctx)
	if err != nil || len(files) == 0 {
		return err
	}
	return fmt.Errorf("there are uncommitted changes to %s, such as %s: commit, remove or ignore them", text.Count(len(files), "file"), text.Line(files[0]))
}
