package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/slotkit/slotkit/internal/config"
)

// step takes step i from the cache, or else runs it and records a pass.
func (r *run) step(ctx context.Context, i int) (StepResult, error) {
	step, passes := r.Definition.Steps[i], passesIn(r.State)
	key, err := r.key(ctx, step, r.job.exports)
	if err != nil {
		return StepResult{}, err
	}
	earlier, err := r.cachedPass(ctx, i, key)
	if err != nil {
		return StepResult{}, err
	}
	if earlier != nil {
		r.job.exports += earlier.Left
		if earlier.NotRun != "" {
			return StepResult{Name: step.Name, Outcome: Skipped, Reason: earlier.NotRun}, nil
		}
		return StepResult{Name: step.Name, Outcome: Cached, Took: earlier.Took}, nil
	}
	var ended StepResult
	var left string
	if step.job == nil {
		ended, err = r.executeConfigStep(ctx, step)
	} else {
		ended, left, err = r.executeInJob(ctx, step, key)
	}
	r.job.exports += left
	if err != nil || r.uncacheable != "" {
		return ended, err
	}
	if ended.Outcome != Failed {
		if err := r.detectChanges(ctx, step); err != nil || r.uncacheable != "" {
			return ended, err
		}
	}
	if ended.Flaky, err = r.trackFailure(key, ended.Outcome); err != nil {
		return ended, err
	}
	if ended.Outcome == Failed || ended.Outcome == Tolerated {
		// A failure invalidates an earlier pass on the same inputs.
		return ended, errors.Join(passes.remove(key), receiptsIn(r.State).remove(r.receiptKey()))
	}
	// Skip the disk write if only the duration would change.
	if stored, err := passes.get(key); err != nil || stored != nil && stored.Left == left && stored.NotRun == ended.Reason {
		return ended, err
	}
	return ended, passes.put(key, pass{Took: ended.Took, Left: left, NotRun: ended.Reason})
}

// trackFailure marks the inputs on which a step fails, and reports a pass on inputs that are marked.
func (r *run) trackFailure(key string, outcome Outcome) (flaky bool, err error) {
	failures := failuresIn(r.State)
	if outcome == Failed {
		prune(failures.dir, failures.keep, nil)
		return false, failures.put(key, struct{}{})
	}
	failed, err := failures.get(key)
	if failed == nil || outcome != Passed {
		return false, err
	}
	return true, failures.remove(key)
}

// cachedPass returns the cached pass that can replace step i, if any. What a step exports to later steps is gone when
// the gate ends, so its pass is usable only if no later step of the job has to run.
func (r *run) cachedPass(ctx context.Context, i int, key string) (*pass, error) {
	if r.NoCache || r.uncacheable != "" {
		return nil, nil
	}
	passes := passesIn(r.State)
	earlier, err := passes.get(key)
	if earlier == nil || earlier.Left == "" {
		return earlier, err
	}
	handedOn := r.job.exports + earlier.Left
	for j := i + 1; j < len(r.Definition.Steps) && r.Definition.Steps[j].job != nil; j++ {
		if r.skipReason(j) != "" {
			continue
		}
		key, err := r.key(ctx, r.Definition.Steps[j], handedOn)
		if err != nil {
			return nil, err
		}
		next, err := passes.get(key)
		if next == nil {
			return nil, err
		}
		handedOn += next.Left
	}
	return earlier, nil
}

// key hashes everything that a step's outcome is assumed to depend on: its definition, its files and, for a step of the
// job, what earlier steps exported.
func (r *run) key(ctx context.Context, step Step, handedOn string) (key string, err error) {
	if step.job == nil {
		handedOn = ""
	}
	files := ""
	if len(step.Paths) > 0 {
		if r.entries == nil {
			if r.entries, err = r.Repo.Paths(ctx, "ls-tree", "-r", "-z", r.start.tree); err != nil {
				return "", err
			}
		}
		files = digestSelected(r.entries, step.Paths)
		if files == "" {
			r.warn(fmt.Sprintf("the paths of the step %q match no file, so it runs on every change: correct them in %s", step.Name, config.File))
		}
	}
	return digest(step.identity(), seen(cmp.Or(files, r.start.tree), r.start.absent), handedOn), nil
}
