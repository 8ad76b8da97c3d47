// Package proof checks that a card's tests fail without its change. It runs the base's gate in a scratch worktree, on
// the base plus only the card's test files.
package proof

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/workspace"
	"github.com/slotkit/slotkit/spec"
)

// Request names a change and its rules.
type Request struct {
	Repo       *git.Repo
	Base, Head string          // commits; Base is the merge base
	Citations  *spec.Citations // nil without a spec
	Tests      []string        // plan.tests
}

// Scratch is a lasting worktree that only proofs use. It need not exist yet.
type Scratch struct {
	Dir string
	// Reset makes Dir a clean, prepared checkout of commit.
	Reset func(ctx context.Context, commit string, log io.Writer) error
	// Occupy, unless nil, is called as a run begins there, and done as it ends.
	Occupy func() (done func())
}

// Prover runs proofs and remembers them. All provers of a clone share one cache.
type Prover struct {
	ws       *workspace.Workspace
	scratch  Scratch
	progress io.Writer
	state    state.Dir // apart from the real gate's, so that no pass in the scratch worktree counts there
}

// New returns a prover. progress may be nil, and a prover that is only asked for Recorded needs no scratch.
func New(ws *workspace.Workspace, scratch Scratch, progress io.Writer) *Prover {
	return &Prover{ws: ws, scratch: scratch, progress: cmp.Or(progress, io.Discard), state: state.Dir(ws.State.Path("proof"))}
}

// Prove runs the proof, or answers from the cache. A refusal is in the Result; an error means that the proof could not
// run or was interrupted.
func (p *Prover) Prove(ctx context.Context, request Request) (Result, error) {
	t, err := p.prepare(ctx, request)
	if err != nil {
		return Result{}, err
	}
	found, err := p.lookUp(t)
	if err == nil && found.Outcome == notRun {
		found, err = p.runLocked(ctx, t)
	}
	if ctx.Err() != nil {
		return Result{}, fmt.Errorf("the run without the change was interrupted; `%s pr` starts it again (%w)", invoked.Name(), ctx.Err())
	}
	if err != nil {
		return Result{}, err
	}
	return t.judge(found), nil
}

// Recorded answers from the cache and runs nothing. If a run is needed, the Result refuses.
func (p *Prover) Recorded(ctx context.Context, request Request) (Result, error) {
	t, err := p.prepare(ctx, request)
	if err != nil {
		return Result{}, err
	}
	found, err := p.lookUp(t)
	if err != nil {
		return Result{}, err
	}
	return t.judge(found), nil
}

func (p *Prover) prepare(ctx context.Context, request Request) (trial, error) {
	changes, err := testChanges(ctx, request)
	if err != nil {
		return trial{}, err
	}
	t := newTrial(request, changes)
	if !t.needsProof() {
		return t, nil
	}
	definition, err := gate.Define(ctx, p.ws, request.Base)
	if err != nil {
		return trial{}, fmt.Errorf("read the base's gate: %w", err)
	}
	t.gate, t.hasPooledSteps = withoutPooledSteps(definition)
	if t.baseTree, err = request.Repo.Resolve(ctx, request.Base+"^{tree}"); err != nil {
		return trial{}, err
	}
	t.tree, err = treeWith(ctx, request.Repo, request.Base, changes)
	return t, err
}

// lookUp returns what is known without a run.
func (p *Prover) lookUp(t trial) (finding, error) {
	if known := t.outcomeWithoutRun(); known != notRun {
		return finding{Outcome: known}, nil
	}
	return p.cache().get(t.key())
}

// runLocked holds the scratch worktree through both runs, since Reset locks it only while it works.
func (p *Prover) runLocked(ctx context.Context, t trial) (finding, error) {
	lock, err := state.Await(ctx, p.state.Path(filepath.Base(p.scratch.Dir)+".lock"))
	if err != nil {
		return finding{}, err
	}
	defer lock.Release()
	return p.cached(t.key(), func() (finding, error) { return p.runWithControl(ctx, t) })
}

func (p *Prover) cached(key string, run func() (finding, error)) (finding, error) {
	found, err := p.cache().get(key)
	if err != nil || found.Outcome != notRun {
		return found, err
	}
	found, err = run()
	if err != nil || found.Outcome.isTransient() {
		return found, err
	}
	return found, p.cache().put(key, found)
}

func (p *Prover) cache() cache { return cacheAt(p.state.Path("results.json")) }
