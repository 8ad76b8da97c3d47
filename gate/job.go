package gate

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/slotkit/slotkit/gate/process"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/workflow"
)

// job is the state that the steps of a workflow share within one run.
type job struct {
	runner     *workflow.Runner
	exports    string   // the digests of what the steps so far have exported to later ones
	background []func() // each stops a process that a step left running
}

func (j *job) stopBackground() {
	for _, stop := range j.background {
		stop()
	}
	j.background = nil
}

// exportsToSelected reports whether step i sets variables or outputs, and comes before a step of the job that --only
// names.
func (r *run) exportsToSelected(i int) bool {
	steps := r.Definition.Steps
	return steps[i].job != nil && steps[i].job.Exports() &&
		slices.ContainsFunc(steps[i+1:], func(later Step) bool { return later.job != nil && slices.Contains(r.Only, later.Name) })
}

func (r *run) startJob() error {
	dir, err := r.logDir()
	if err != nil {
		return err
	}
	var steps []workflow.Step
	for _, step := range r.Definition.Steps {
		if step.job != nil {
			steps = append(steps, *step.job)
		}
	}
	scratch := filepath.Join(dir, "job")
	r.cleanup = append(r.cleanup, func() { logging.Dropped(os.RemoveAll(scratch), "remove the job's scratch folder") })
	r.job.runner, err = workflow.NewRunner(r.Repo.Root, scratch, steps)
	return err
}

// executeInJob runs a step of the workflow. It also returns a digest of the step's effect on later steps, or "".
func (r *run) executeInJob(ctx context.Context, step Step, key string) (ended StepResult, seen string, err error) {
	if r.job.runner == nil {
		if err := r.startJob(); err != nil {
			return StepResult{}, "", err
		}
	}
	command, err := r.job.runner.Prepare(*step.job)
	if err != nil {
		return StepResult{}, "", exit.Usagef("the workflow's step %q: %w", step.Name, err)
	}
	if command.NotRun != "" {
		return StepResult{Name: step.Name, Outcome: Skipped, Reason: command.NotRun}, digest(step.Name, Skipped), nil
	}
	running := len(r.job.background)
	if ended, err = r.execute(ctx, step, process.Command{Script: `exec "$@"`, Args: command.Args, Env: command.Env, Dir: command.Dir}); err != nil {
		return StepResult{}, "", err
	}
	left, err := r.job.runner.Finish(*step.job, ended.Outcome == Passed)
	if err != nil && ended.Outcome == Passed {
		ended.Outcome, ended.Reason = Failed, err.Error()
	}
	if ended.Outcome == Failed && step.job.Tolerant {
		ended.Outcome = Tolerated
	}
	switch {
	case left.Files || len(r.job.background) > running: // these cannot be hashed, so hash the step's inputs instead
		seen = digest(key, ended.Outcome, left.Values)
	case left.Values != "" || ended.Outcome != Passed:
		seen = digest(step.Name, ended.Outcome, left.Values)
	}
	return ended, seen, nil
}
