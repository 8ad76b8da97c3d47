package gate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/gate/process"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/redirect"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

// Options says what to run, and where.
type Options struct {
	Repo       *git.Repo // the worktree to check
	State      state.Dir
	Definition Definition
	Env        []string // more variables for every step; like inherited ones, they are not part of the cache key
	NoCache    bool
	Only       []string  // the names of the steps to run; default: all
	Progress   io.Writer // default: none
	Who        string    // the name shown to others who wait for a pool; default: the slot and the repository
}

// run is one run of the gate.
type run struct {
	Options
	show        progress
	start       snapshot
	uncacheable string   // if set, why this run may neither read nor write the cache
	entries     []string // of the tree, once a step's paths need them
	logs        string
	job         job
	target      *redirect.Target  // once a step runs
	watchdog    *process.Watchdog // of the steps outside a pool
	cleanup     []func()
	result      Result
}

// Run runs the steps in order, up to the first failure. A red gate is a Result; an error means that the gate could
// not run or was interrupted.
func Run(ctx context.Context, o Options) (Result, error) {
	began := time.Now()
	if err := o.Definition.checkNames(o.Only); err != nil {
		return Result{}, err
	}
	o.Progress = cmp.Or(o.Progress, io.Discard)
	o.Who = cmp.Or(o.Who, who(o.Repo))
	r := &run{Options: o, show: progress{w: o.Progress, terminal: text.TerminalOf(o.Progress)}}
	err := r.runSteps(ctx)
	r.show.clear()
	r.job.stopBackground()
	for _, undo := range slices.Backward(r.cleanup) {
		undo()
	}
	if ctx.Err() != nil {
		return Result{}, fmt.Errorf("the gate was interrupted; `%s gate` resumes after the steps that passed (%w)", invoked.Name(), ctx.Err())
	} else if err != nil {
		return Result{}, err
	}
	r.result.Took = time.Since(began)
	err = r.finish()
	return r.result, err
}

func (d Definition) checkNames(only []string) error {
	var names []string
	for _, step := range d.Steps {
		if step.NotRun == "" {
			names = append(names, step.Name)
		}
	}
	for _, name := range only {
		if !slices.Contains(names, name) {
			return exit.Usagef("the gate runs no step %q%s: `%s gate --list` shows them", name, text.DidYouMean(name, names), invoked.Name())
		}
	}
	return nil
}

func who(repo *git.Repo) string {
	name := strings.TrimSuffix(filepath.Base(strings.TrimSuffix(repo.Common, "/.git")), ".git")
	if slot := os.Getenv("SLOTKIT_SLOT"); slot != "" {
		return "slot " + slot + " of " + name
	}
	return fmt.Sprintf("process %d in %s", os.Getpid(), name)
}

func (r *run) runSteps(ctx context.Context) (err error) {
	if r.start, err = firstSnapshot(ctx, r.Repo); err != nil {
		return err
	}
	r.uncacheable = r.start.unhashable
	r.result = Result{Passed: true, Tree: r.start.tree, Steps: []StepResult{}, Absent: len(r.start.absent)}
	if absent := r.start.absent; len(absent) > 0 {
		r.warn(fmt.Sprintf("this checkout is sparse, so the steps do not see %s, such as %s. Landing checks the whole tree, "+
			"and `git sparse-checkout disable` brings it here", text.Count(len(absent), "file"), text.Line(absent[0])))
	}
	if len(r.Definition.Commands()) == 0 {
		r.warn("the gate has no steps, so it checks nothing: add a [[gate.step]] or gate.workflow to " + config.File)
	}
	for _, note := range r.Definition.Notes {
		r.warn(note)
	}
	for i, step := range r.Definition.Steps {
		ended := StepResult{Name: step.Name, Outcome: Skipped, Reason: r.skipReason(i)}
		if ended.Reason == "" {
			if ended, err = r.step(ctx, i); err != nil {
				return err
			}
		}
		r.result.Steps = append(r.result.Steps, ended)
		r.result.Passed = r.result.Passed && ended.Outcome != Failed
		r.show.ended(ended)
	}
	return nil
}

func (r *run) skipReason(i int) string {
	switch step := r.Definition.Steps[i]; {
	case step.NotRun != "":
		return step.NotRun
	case len(r.Only) > 0 && !slices.Contains(r.Only, step.Name) && !r.exportsToSelected(i):
		return "--only"
	case !r.result.Passed:
		return "an earlier step failed"
	}
	return ""
}

func (r *run) warn(warning string) {
	if !slices.Contains(r.result.Warnings, warning) {
		r.result.Warnings = append(r.result.Warnings, warning)
		r.show.warn(warning)
	}
}

func (r *run) receiptKey() string { return r.Definition.Key(seen(r.start.tree, r.start.absent)) }

// detectChanges disables the cache and the receipt if files changed while a step ran.
func (r *run) detectChanges(ctx context.Context, step Step) error {
	now, err := takeSnapshot(ctx, r.Repo, r.start)
	r.uncacheable = now.unhashable
	if err != nil || now.tree == r.start.tree {
		return err
	}
	files, err := r.Repo.Paths(ctx, "diff-tree", "-r", "-z", "--name-only", r.start.tree, now.tree)
	if len(files) > 3 {
		files = append(files[:3], fmt.Sprintf("%d more", len(files)-3))
	}
	r.uncacheable = fmt.Sprintf("files changed during the step %q (%s): commit them or add them to .gitignore, then run `%s gate` again",
		step.Name, strings.Join(files, ", "), invoked.Name())
	return err
}

// finish prunes the cache, and writes the receipt if every step passed.
func (r *run) finish() error {
	passes, receipts := passesIn(r.State), receiptsIn(r.State)
	if r.logs != "" {
		prune(passes.dir, passes.keep, nil)
	}
	switch {
	case !r.result.Passed:
		return nil
	case len(r.Only) > 0:
		r.result.NoReceipt = "--only was given: run `" + invoked.Name() + " gate` for the other steps"
		return nil
	case r.uncacheable != "":
		r.result.NoReceipt = r.uncacheable
		return nil
	}
	r.result.Receipt = true
	if earlier, err := receipts.get(r.receiptKey()); err != nil || earlier != nil && r.logs == "" {
		return err
	}
	prune(receipts.dir, receipts.keep, nil)
	return receipts.put(r.receiptKey(), r.result)
}
