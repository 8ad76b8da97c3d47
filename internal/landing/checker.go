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

	// What fails before any step can run.
	setupFailure  = "the checkout's setup"
	configFailure = "the gate's definition"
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
	run, err := c.runGate(ctx, job)
	if err == nil && !run.Passed {
		err = trouble.CheckRoom(string(c.Queue.State))
	}
	if err != nil {
		return planner.Run{}, err
	}
	run.ID = rand.Text()
	run.Log = text.Fit(text.Safe(run.Log), maxLog)
	return run, c.record(job.key(job.tree), job.tree, job.card, run)
}

func (c Checker) runGate(ctx context.Context, job gateJob) (planner.Run, error) {
	if job.broken != nil {
		return planner.Run{Failed: configFailure, Log: "The gate cannot be read: " + job.broken.Error()}, nil //nolint:nilerr // the commit is at fault
	}
	progress := cmp.Or(c.Progress, io.Discard)
	fmt.Fprintf(progress, "The gate runs for %s.\n", text.Line(job.what))
	repo, err := c.Checkout(ctx, job.commit, progress)
	switch {
	case ctx.Err() != nil:
		return planner.Run{}, ctx.Err()
	case card.IsTransient(err), trouble.CauseOf(err) != "":
		return planner.Run{}, err
	case err != nil:
		return planner.Run{Failed: setupFailure, Log: "The checkout cannot be prepared: " + err.Error()}, nil //nolint:nilerr // the same
	}
	result, err := gate.Run(ctx, gate.Options{Repo: repo, State: CleanState(c.Queue.State), Definition: job.Definition, Env: c.Env,
		NoCache: job.noCache, Progress: c.Progress, Who: job.what})
	run := planner.Run{Passed: result.Passed, Log: result.Failure()}
	if at := slices.IndexFunc(result.Steps, func(s gate.StepResult) bool { return s.Outcome == gate.Failed }); at >= 0 {
		run.Failed = fmt.Sprintf("the gate's step %q", result.Steps[at].Name)
	}
	return run, err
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
		journal.Append(c.Queue.State, journal.Event{Kind: journal.Flaky, Card: card, Text: said, Subject: flaky})
	}
	return err
}
