package landing

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/slotkit/slotkit/card"
	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/journal"
	"github.com/slotkit/slotkit/internal/landing/planner"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/trouble"
)

const (
	maxLog = 8 << 10 // of a failure, in columns
	// setupStep stands for all that prepares the checkout.
	setupStep = "worktree.setup"
)

// Checker runs the gate in a clean checkout, and keeps the results of all checks by tree.
type Checker struct {
	Queue    *card.Queue
	Checkout Checkout
	Env      []string  // for the gate
	Progress io.Writer // for the gate; may be nil
}

// CleanState holds the gate's cache and logs for clean checkouts. It is apart from the slots', whose passes may rest on
// files that git ignores.
func CleanState(dir state.Dir) state.Dir { return state.Dir(dir.Path("clean")) }

// steps is the gate as one commit defines it.
type steps struct {
	gate.Definition
	broken error // why it cannot be read; it then fails on every tree
}

func (c Checker) stepsOf(ctx context.Context, commit string) (steps, error) {
	def, err := gate.Define(ctx, c.Queue.Workspace, commit)
	if errors.Is(err, exit.ErrUsage) {
		return steps{broken: err}, nil
	}
	return steps{Definition: def}, err
}

func (s steps) key(tree string) string { return fmt.Sprint("gate ", s.broken != nil, " ", s.Key(tree)) }

func ciKey(tree string) string { return "ci " + tree }

// gateJob is one run of the gate.
type gateJob struct {
	steps
	commit, tree string
	what         string // is checked, for those who wait for a pool
	card         int    // for the journal; 0 for the base
	noCache      bool
}

// check runs the gate and records the result. An error means that nothing was learnt about the tree.
func (c Checker) check(ctx context.Context, job gateJob) (planner.Run, error) {
	result, err := c.runGate(ctx, job)
	if err == nil && !result.Passed {
		err = trouble.CheckRoom(string(c.Queue.State))
	}
	if err != nil {
		return planner.Run{}, err
	}
	run := planner.Run{ID: rand.Text(), Passed: result.Passed, Log: text.Fit(result.Failure(), maxLog)}
	if at := slices.IndexFunc(result.Steps, func(s gate.StepResult) bool { return s.Outcome == gate.Failed }); at >= 0 {
		run.Failed = failedStep(result.Steps[at].Name)
	}
	return run, c.record(job.key(job.tree), job.tree, job.card, run)
}

func (c Checker) runGate(ctx context.Context, job gateJob) (gate.Result, error) {
	if job.broken != nil {
		return failedAt("slotkit.toml", job.broken), nil //nolint:nilerr // the commit is at fault, and not this run
	}
	repo, err := c.Checkout(ctx, job.commit, cmp.Or(c.Progress, io.Discard))
	switch {
	case ctx.Err() != nil:
		return gate.Result{}, ctx.Err()
	case card.IsTransient(err), trouble.CauseOf(err) != "":
		return gate.Result{}, err
	case err != nil:
		return failedAt(setupStep, err), nil
	}
	return gate.Run(ctx, gate.Options{Repo: repo, State: CleanState(c.Queue.State), Definition: job.Definition, Env: c.Env,
		NoCache: job.noCache, Progress: c.Progress, Who: job.what})
}

func failedStep(name string) string { return fmt.Sprintf("the gate's step %q", name) }

func failedAt(step string, cause error) gate.Result {
	return gate.Result{Steps: []gate.StepResult{{Name: step, Outcome: gate.Failed, Reason: cause.Error()}}}
}

func (c Checker) historyFile() state.File[planner.History] {
	return state.File[planner.History]{Path: CleanState(c.Queue.State).Path("runs.json"), Version: 1}
}

// record adds a run to the history, and journals a flake.
func (c Checker) record(key, tree string, card int, run planner.Run) error {
	run.At = time.Now()
	flaky := ""
	err := c.historyFile().Update(func(h *planner.History) error {
		if *h == nil {
			*h = planner.History{}
		}
		flaky = h.Add(key, run)
		return nil
	})
	if err == nil && flaky != "" {
		said := fmt.Sprintf("%s failed and then passed on tree %s", flaky, git.Short(tree))
		journal.Append(c.Queue.State, journal.Event{Kind: journal.Flaky, Card: card, Text: said})
	}
	return err
}
